//! Input that is too deep or too large gets an error, and large input within the limits does not.

use fud3_lang::{format, parse, render};

use crate::harness::{check, mistakes};

#[track_caller]
fn assert_refused(value: &str, words: &str) {
    let checked = check(&format!("let x = {value};"));
    let drawn = render(checked.diagnostics.first().expect("no mistake was found"), false);
    assert!(drawn.contains(words) && drawn.contains("test.fud:1:") && drawn.len() < 5000, "{drawn:.2000}");
}

const NESTERS: [(&str, &str); 11] = [
    ("[", "]"),
    ("(", ")"),
    ("{ a = ", "; }.a"),
    ("\"${", "}\""),
    ("x: ", ""),
    ("-", ""),
    ("1 + ", ""),
    ("if true then 1 else ", ""),
    ("let a = 1; in ", ""),
    ("{ }.a or ", ""),
    ("assert true; ", ""),
];

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in NESTERS {
        assert_refused(&format!("{}1{}", open.repeat(10_000), close.repeat(10_000)), "nested too deeply");
    }
    assert_refused(&format!("{{ a{} = 1; }}", ".a".repeat(10_000)), "nested too deeply");
    assert_refused(&format!("let y : {}Int = 1; in y", "Int -> ".repeat(10_000)), "nested too deeply");
    assert_refused(&"[".repeat(50_000), "expected");
}

#[test]
fn nesting_within_the_limit_needs_little_stack() {
    let run = || {
        for (open, close) in NESTERS {
            let text = format!("let x = length [{}1{}];", open.repeat(900), close.repeat(900));
            assert_eq!(mistakes(&text), "", "in {open}");
            assert!(format(&text).is_ok());
        }
    };
    std::thread::Builder::new().stack_size(512 * 1024).spawn(run).unwrap().join().unwrap();
}

#[test]
fn types_that_explode_are_refused() {
    let doubling: String = (1..40).map(|n| format!("f{n} = x: f{0} (f{0} x); ", n - 1)).collect();
    assert_refused(&format!("let f0 = x: {{ a = x; b = x; }}; {doubling} in f39"), "too large");
    let sharing: String = (1..80).map(|n| format!("r{n} = {{ a = r{0}; b = r{0}; }}; ", n - 1)).collect();
    assert_refused(&format!("let r0 = 1; {sharing} in r79"), "too large");
    assert_refused(&format!("let r0 = 1; {sharing} in r79 + 1"), "cannot be added");
    assert_refused(&format!("{}x{}", "{ inherit (".repeat(60), ") a b; }".repeat(60)), "nested too deeply");
}

#[test]
fn wide_code_is_accepted() {
    let fields: String = (0..5000).map(|n| format!("f{n} = {n}; ")).collect();
    let uses: String = (0..5000).map(|n| format!("(x: x) table.f{n}, ")).collect();
    let chain: String = (1..5000).map(|n| format!("v{n} = v{} + 1; ", n - 1)).collect();
    let text = format!("let table = {{ {fields} }}; let all = [{uses}]; let last = let {chain} v0 = 0; in v4999;");
    assert_eq!(mistakes(&text), "");
}

#[test]
fn a_file_of_mistakes_is_cut_short() {
    let diagnostics = parse(&"let x = (;\n".repeat(300)).diagnostics;
    assert_eq!((diagnostics.len(), &*diagnostics[100].message), (101, "too many mistakes"));
}
