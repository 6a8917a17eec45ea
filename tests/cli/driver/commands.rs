//! The subcommands.

use super::texts;
use crate::space::{Space, assert_names};

#[test]
fn help_and_version_go_to_standard_output() {
    let space = Space::new();
    assert_eq!(space.ok("--version"), format!("fud3 {}\n", env!("CARGO_PKG_VERSION")));
    for help in ["help", "--help"] {
        assert_names(&space.ok(help), &["--through", "cmds", "doctor"]);
    }
    assert_names(&space.ok("completions bash"), &["--force-rebuild"]);
}

#[test]
fn list_shows_each_declaration_with_its_text() {
    let lines = ["States:\n  text: .txt", "Plain text.", "\nOperations:\n  sort: text", "Sorts the lines."];
    let listed = texts().ok("--no-std list");
    assert_names(&listed, &lines);
    assert_names(&listed, &["join: loud, loud -> pair", "letter.lines", "How many lines", "both", "Both texts"]);
}

#[test]
fn build_writes_the_targets() {
    let space = texts();
    space.ok("-j 1 build both");
    assert_eq!(space.read("out/both/0.loud"), "B\nA\n");
    space.refuses("build bth", &["`both`"]);
    Space::new().refuses("build", &["build.fud"]);
}

#[test]
fn eval_prints_a_value() {
    let space = Space::new();
    assert_eq!(space.ok("eval '-1 + 3'"), "2\n");
    assert_eq!(space.ok("eval --json '[\"a\"]'").replace([' ', '\n'], ""), "[\"a\"]");
    space.refuses("eval '1 + \"a\"'", &["String"]);
}

#[test]
fn check_reports_every_mistake() {
    let space = texts();
    assert_eq!(space.ok("check"), "");
    space.write("bad.fud", "let a = 1 + \"a\";\nlet b = nothing;\n");
    space.refuses("check bad.fud", &["bad.fud:1:", "bad.fud:2:"]);
    space.refuses("check absent.fud", &["absent.fud"]);
}

#[test]
fn two_declarations_of_one_name_are_both_shown() {
    let space = texts();
    space.write("more.fud", "op shout (src : text) -> (out : loud) { run = `true`; }");
    space.refuses("a.txt --to loud --load more.fud", &["more.fud", "build.fud"]);
}

#[test]
fn fmt_rewrites_files_and_streams_but_not_one_that_does_not_parse() {
    let space = Space::with("let   a=1;");
    space.write("deep/b.fud", "let b=2;");
    space.refuses("fmt --check", &["build.fud", "b.fud"]);
    space.ok("fmt");
    assert_eq!([space.read("build.fud"), space.read("deep/b.fud")], ["let a = 1;\n", "let b = 2;\n"]);
    assert_eq!(space.pipe("let c=3;", "fmt -").stdout, "let c = 3;\n");
    space.write("bad.fud", "let   a = ;");
    space.refuses("fmt bad.fud", &["bad.fud:1:"]);
    space.write("latin.fud", b"let   a = \"\xe9\";");
    space.refuses("fmt latin.fud", &["UTF-8"]);
    assert_eq!(space.read("bad.fud"), "let   a = ;");
}

#[test]
fn doctor_shows_tools_and_the_routes_that_work() {
    let space = Space::with(
        r#"state a { extensions = ["a"]; } state b { extensions = ["b"]; } state c { extensions = ["c"]; }
        tool present { exe = "echo"; version = ["version 1.2"]; }
        tool absent-tool { install = { apt = "its-package"; }; }
        op works (src : a) -> (out : b) { run = `${tools.present} ${src} > ${out}`; }
        op lacks (src : b) -> (out : c) { run = `${tools.absent-tool} ${src} > ${out}`; }"#,
    );
    assert_names(&space.ok("doctor --no-std"), &["/echo", "version 1.2", "its-package", "a -> b\n", "lacks"]);
    space.write("x.a", "");
    space.refuses("x.a --to c", &["absent-tool", "its-package"]);
}

#[test]
fn the_cache_is_shown_checked_and_cleared() {
    let space = texts();
    let stamp = || space.ok("a.txt --to loud --through stamp");
    let first = stamp();
    assert_names(&space.ok("cache stats"), &["cache/fud3"]);
    space.ok("cache verify");
    space.ok("cache gc --max-size 1G");
    assert_eq!(stamp(), first);
    space.ok("cache clear");
    assert_ne!(stamp(), first);
    space.refuses("cache gc --max-size lots", &["500M"]);
}

#[test]
fn a_built_in_file_is_written_out() {
    let space = Space::new();
    space.ok("get-rsrc tb.sv");
    assert_names(&space.read("tb.sv"), &["module toplevel"]);
    space.refuses("get-rsrc tb.v", &["`tb.sv`"]);
}
