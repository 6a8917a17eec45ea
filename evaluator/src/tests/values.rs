//! Expressions, their failures and their limits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Project, assert_mentions};
use crate::{ErrorKind, Format};

fn failure(project: &Project, expression: &str) -> String {
    project.workspace.eval(expression, Format::Text).expect_err(expression).to_string()
}

#[test]
fn expressions_have_the_values_that_nix_gives() {
    let project = Project::new("");
    for (expression, value) in [
        ("[7 / 2, -7 / 2, -7 % 3]", "[3, -3, -1]"),
        ("1 + 0.5", "1.5"),
        (r#""${1.0} ${true} ${"a" + "b"}""#, r#""1.0 true ab""#),
        (r#"{ keep = 1; skip = throw "no"; }.keep"#, "1"),
        (r#"length [throw "no"]"#, "1"),
        (r#"[false && throw "no", true || throw "no", false -> throw "no"]"#, "[false, true, true]"),
        ("let even = n: n == 0 || odd (n - 1); odd = n: n != 0 && even (n - 1); in even 10", "true"),
        ("rec { b = a + 1; a = 1; } // { a = 0; c.d = 3; }", "{ a = 0; b = 2; c = { d = 3; }; }"),
        ("(all @ { a, b ? a + 1, ... }: [a, b, all.c]) { a = 1; c = 3; }", "[1, 2, 3]"),
        ("{ a = 1; }.b or 2", "2"),
        ("[{ a.b = 1; } ? a.b, { a = 1; } ? c]", "[true, false]"),
        ("[[1, 2] < [1, 3], [1] < [1, 0], { a = [1]; } == { a = [1]; }, 0.0 == -0.0]", "[true, true, true, true]"),
        (r#"[./a/../b, ./d + "/e", ./x${1}.sv]"#, "[./b, ./d/e, ./x1.sv]"),
        (r#""a\"\${b}\n""#, r#""a\"\${b}\n""#),
        (r#"{ "a b" = 1; }"#, r#"{ "a b" = 1; }"#),
        ("`echo ${[1, 2]}`", "`echo ${[1, 2]}`"),
    ] {
        assert_eq!(project.eval(expression), value, "{expression}");
    }
}

#[test]
fn json_is_escaped_and_refuses_functions() {
    let project = Project::new("");
    let json = |expression| project.workspace.eval(expression, Format::Json);
    assert_eq!(json(r#"{ s = "é\n\""; p = ./x; l = [1.5]; }"#).unwrap(), r#"{"l":[1.5],"p":"x","s":"é\n\""}"#);
    assert_mentions(&json("[x: x]").unwrap_err().to_string(), &["JSON", "function"]);
}

#[test]
fn a_failure_shows_its_place_and_the_chain_of_calls() {
    let project = Project::new("let inner = n: 1 / n;\nlet outer = n: 1 + inner (n - 1);\n");
    let shown = failure(&project, "outer 1");
    assert_mentions(
        &shown,
        &["division by zero", "build.fud:1:16", "call of `inner`, at build.fud:2:20", "call of `outer`"],
    );
}

#[test]
fn runaway_evaluation_is_an_error() {
    let project = Project::new("let ping = pong; let pong : Int = ping; let own : Int = own + 1;");
    for (expression, word) in [
        ("let f = n: 1 + f n; in f 0", "endless recursion"),
        ("let f = n: f (n + 1); in f 0 + 1", "in a call of `f`, at <input>:1:12 ("),
        ("let f = n: g n; g = n: 1 + f n; in f 0", "more calls"),
        ("let x = x + 1; in x", "depends on itself"),
        ("ping", "depends on itself"),
        ("own", "depends on itself"),
        ("9223372036854775807 + 1", "overflow"),
        ("(-9223372036854775807 - 1) / -1", "overflow"),
        ("abs (-9223372036854775807 - 1)", "overflow"),
        ("pow 3 4294967296", "overflow"),
        ("1.0e308 * 10", "overflow"),
        ("range 0 9223372036854775807", "elements"),
        (r#"padLeft 99999999999 " " 1"#, "MiB"),
        ("assert 1 > 2; 1", "assertion failed"),
    ] {
        assert_mentions(&failure(&project, expression), &[word]);
    }
}

#[test]
fn honest_recursion_and_long_chains_are_safe() {
    let project = Project::new("");
    assert_eq!(project.eval("let down = n: if n == 0 then 0 else 1 + down (n - 1); in down 10000"), "10000");
    assert_eq!(project.eval("seq (foldl (f: n: x: f x) id (range 0 200000)) 1"), "1");
    assert_eq!(project.eval("length (foldl (list: n: map id list) [0] (range 0 200000))"), "1");
}

#[test]
fn a_long_chain_of_declarations_is_safe_to_check_and_to_check_again() {
    let chain: String = (1..3000).map(|n| format!("let n{n} = n{} + 1;\n", n - 1)).collect();
    let mut project = Project::new(&format!("let n0 = 0;\n{chain}"));
    assert_eq!(project.eval("n2999"), "2999");
    project.write("build.fud", &format!("let n0 = 1;\n{chain}"));
    assert_eq!(project.eval("n2999"), "3000");
}

#[test]
fn text_is_read_as_editors_save_it() {
    let project = Project::new("");
    for (name, bytes) in [("a", &b"\xef\xbb\xbf\xc3\xa9\r\n"[..]), ("b", b"\xff\xfe\xe9\0\n\0"), ("c", b"\x7fELF\0")] {
        std::fs::write(project.folder.path().join(name), bytes).unwrap();
    }
    assert_eq!(project.eval("map readFile [./a, ./b]"), r#"["é\n", "é\n"]"#);
    assert_mentions(&failure(&project, "readFile ./c"), &["`c`", "not text"]);
}

#[test]
fn a_throw_is_caught_across_declarations() {
    assert_eq!(Project::new(r#"let fails : Int = throw "no";"#).eval("tryOr 1 fails"), "1");
}

#[test]
fn an_interrupt_ends_evaluation_and_is_not_remembered() {
    let mut project = Project::new("let slow = foldl (a: b: a + b) 0 (range 0 5000);");
    let flag = Arc::new(AtomicBool::new(true));
    project.workspace.set_interrupt(flag.clone());
    assert_eq!(*project.workspace.eval("slow", Format::Text).unwrap_err().kind(), ErrorKind::Interrupted);
    flag.store(false, Ordering::Relaxed);
    assert_eq!(project.eval("slow"), "12497500");
}

#[test]
fn a_glob_skips_hidden_files_and_survives_a_cycle_of_links() {
    let mut project = Project::new("");
    for name in ["b.sv", "a.sv", ".c.sv", "d/e.sv", "d/f.v", ".git/g.sv"] {
        project.write(name, "");
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", project.folder.path().join("d/up")).unwrap();
    assert_eq!(project.eval(r#"glob (./. + "/**/*.sv")"#), "[./a.sv, ./b.sv, ./d/e.sv]");
    assert_eq!(project.eval(r#"glob (./d + "/*.{sv,v}")"#), "[./d/e.sv, ./d/f.v]");
    assert_eq!(project.eval(r#"glob (./none + "/*")"#), "[]");
}
