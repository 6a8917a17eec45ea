//! What the shell scanner says surrounds each value.

use fud3_lang::shell::Quoting::*;
use fud3_lang::shell::{Quoting, Scanner};

/// Each `@` is a value.
#[track_caller]
fn assert_quoting(command: &str, wanted: &[Quoting]) {
    let mut scanner = Scanner::default();
    let mut found: Vec<_> = command.split('@').map(|text| (scanner.text(text), scanner.argument()).1).collect();
    found.pop();
    assert_eq!(found, wanted, "in {command}");
}

#[test]
fn quotes() {
    assert_quoting(r#"a @ '@' "@" $'@\'@' \' @"#, &[Bare, Single, Double, Escaped, Escaped, Bare]);
    assert_quoting(r#""it's @ \" @ $(cat @ '@') @""#, &[Double, Double, Bare, Single, Double]);
    assert_quoting("a `b @` @", &[Backticks, Bare]);
    assert_quoting(r#""$(case @ in a) b @;; esac) @""#, &[Bare, Bare, Double]);
}

#[test]
fn arithmetic() {
    assert_quoting("$(( (@) + $(cat @) + \"@\" )) @", &[Arithmetic, Bare, Arithmetic, Bare]);
    assert_quoting("(( @ << 1 ))\n$[a[@] + @] @", &[Arithmetic, Arithmetic, Arithmetic, Bare]);
}

#[test]
fn comments_and_here_documents() {
    assert_quoting("a#@ @# $# # it's @\n@", &[Bare, Bare, Comment, Bare]);
    assert_quoting("cat <<END > @\nit's @\nEND\n@", &[Bare, HereDocument, Bare]);
    assert_quoting("cat <<-'A' <<B\n\tA\n@\nB\ncat <<< @", &[HereDocument, Bare]);
    assert_quoting("cat <<@", &[HereDocument]);
}
