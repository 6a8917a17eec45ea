//! What text parses to.

use std::sync::Arc;

use fud3_lang::ast::{DeclKind, Expr, Namespace, Part};
use fud3_lang::{Diagnostic, Source, Span, parse, parse_expression, render, reparse};

use crate::harness::mistakes;

fn exprs(text: &str) -> Vec<Expr> {
    let parsed = parse_expression(text, &[]);
    assert_eq!(parsed.diagnostics, [], "in {text}");
    parsed.items[0].decl.exprs().map(|(_, expr)| expr.clone()).collect()
}

/// The text of a literal, with `@` for each `${}`.
fn text(literal: &str) -> String {
    let (Expr::String(parts) | Expr::Command(parts) | Expr::Path(parts)) = exprs(literal).pop().unwrap() else {
        panic!("{literal} is not a literal");
    };
    parts.iter().map(|part| if let Part::Text(text) = part { text } else { "@" }).collect()
}

#[test]
fn precedence() {
    for (bare, grouped) in [
        ("a + b * c - d", "(a + (b * c)) - d"),
        ("a ++ b ++ c", "a ++ (b ++ c)"),
        ("a || b && !c == d -> e -> f", "(a || (b && ((!c) == d))) -> (e -> f)"),
        ("a // b == c", "(a // b) == c"),
        ("-f a.b c", "-((f (a.b)) c)"),
        ("!a ? b", "!(a ? b)"),
        ("f a.b or c d", "f (a.b or c) d"),
        ("a + b |> f c |> g", "((a + b) |> (f c)) |> g"),
        ("n-1 - a-b", "(n - 1) - (a-b)"),
    ] {
        assert_eq!(exprs(bare), exprs(grouped), "in {bare}");
    }
}

#[test]
fn numbers() {
    assert_eq!(exprs("[0xff, 0b101, 1_000, -9223372036854775808]")[..4], [255, 5, 1000, i64::MIN].map(Expr::Int));
    assert_eq!(exprs("[1.5, 1e3, 2.5e-1]")[..3], [1.5_f64, 1e3, 0.25].map(|value| Expr::Float(value.to_bits())));
}

#[test]
fn literals() {
    assert_eq!(text(r#""a\n\"\${b} $${c} $d \u{e9}${"}"}${{ e = 1; }.e}""#), "a\n\"${b} $${c} $d é@@");
    assert_eq!(text("''\n  one\n\n    two ${a}\n  ''\\t'''''${b}\n  ''"), "one\n\n  two @\n\t''${b}\n");
    assert_eq!(text("''\r\n  ${a}\r\n   b\r\n''"), "@\n b\n");
    assert_eq!(text(r"`a \` \${b} $c \n \\${d} '${e}'`"), r"a ` ${b} $c \n \\@ '@'");
    assert_eq!(text("`\n    cat <<E\n     a\n    E\n  `"), "cat <<E\n a\nE\n");
    assert_eq!(text("./src/**/?*.sv"), "./src/**/?*.sv");
    assert_eq!(text("../é/${n}.a-b+c"), "../é/@.a-b+c");
}

#[test]
fn layout_and_comments_are_no_part_of_a_declaration() {
    let plain = parse("let f = { a, b ? 1 }: [a, b];");
    let loose = parse("\u{feff}# One.\r\nlet f = {\r\n  a, /* two */ b ? (1),\r\n}: [ a, b, ];\r\n");
    assert_eq!(plain.items[0].decl, loose.items[0].decl);
    assert_ne!(plain.items[0].spans, loose.items[0].spans);
}

#[test]
fn reparsing_shares_what_an_edit_left_alone() {
    let before: String = (0..100).map(|n| format!("## Number {n}.\nlet value{n} = {n};\n")).collect();
    let old = parse(&before);
    let after = before.replace("= 50;", "= 50 + 1;");
    let new = reparse(&before, &old, &after);
    assert_eq!(new, parse(&after));
    let shared = old.items.iter().zip(&new.items).filter(|(a, b)| Arc::ptr_eq(&a.decl, &b.decl)).count();
    assert!(shared >= 97, "only {shared} are shared");
}

#[test]
fn keywords_of_declarations_are_names_elsewhere() {
    let text = "let state = 1; let op = let tool = state; in assert true; { target = tool; option = 2; };";
    assert_eq!(mistakes(text), "");
}

#[test]
fn references_tell_signatures_from_bodies() {
    let parsed =
        parse("op o (a : c.s) -> (b : t { x = any; }) { run = f a tools.cc config.x.y; } import ./c.fud as c;");
    let found: Vec<_> =
        parsed.items[0].decl.references.iter().map(|r| (r.namespace, &*r.name, r.in_signature)).collect();
    let value = Namespace::Value;
    let tool = Namespace::Tool;
    let option = Namespace::Option;
    assert_eq!(
        found,
        [(value, "c.s", true), (value, "f", false), (value, "t", true), (tool, "cc", false), (option, "x.y", false)]
    );
}

#[test]
fn documentation() {
    let parsed = parse("## Lost.\n\n## One,\n##   two.\n# Plain.\nlet a = 1;\n### Banner\nlet b = 2;");
    assert_eq!(parsed.items.iter().map(|item| item.doc.as_deref()).collect::<Vec<_>>(), [Some("One,\n  two."), None]);
}

#[test]
fn a_mistake_stays_in_its_declaration() {
    let text =
        "let a = \"open;\nlet b = 1\n## Kept.\nstate c { extensions = [\"c\"];\nlet d = [1 +];\nlet e = [a, b];\n";
    let parsed = parse(text);
    let lines: Vec<_> =
        parsed.diagnostics.iter().map(|found| text[..found.labels[0].place.start as usize].lines().count()).collect();
    assert_eq!(lines, [1, 2, 4, 5]);
    assert_eq!(parsed.items.iter().map(|item| &*item.decl.name.text).collect::<String>(), "abcde");
    assert_eq!(parsed.items[0].decl.kind, DeclKind::Broken(Namespace::Value));
    assert_eq!(parsed.items[2].doc.as_deref(), Some("Kept."));
}

#[test]
fn a_diagnostic_is_drawn_with_its_place() {
    let source = Source::new("a b.fud", "\u{feff}# é\r\nlet é = \x1b1;\r\n");
    let diagnostic = Diagnostic::error("wrong").label(source.at(Span::new(13, 15)), "here").help("mend it");
    expect_test::expect![[r#"
        error: wrong
           ╭─[ a b.fud:2:5 ]
           │
         2 │ let é = �1;
           │     ┬
           │     ╰── here
           │
           │ Help: mend it
        ───╯
    "#]]
    .assert_eq(&render(&diagnostic, false));
}
