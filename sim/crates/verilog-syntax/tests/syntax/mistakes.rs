//! What a mistake looks like, and what is refused by name.

use expect_test::expect;
use fud3_sim_verilog_syntax::Options;

use crate::{Folder, refused};

#[test]
fn a_mistake_is_traced_through_macros_and_includes() {
    let folder = Folder::of(&[
        ("t.sv", "module t;\n`include \"body.svh\"\nendmodule\n"),
        ("body.svh", "`define SET(x) assign x = ;\n`SET(w)\n"),
    ]);
    let drawn = folder.parse(Options::default()).unwrap_err();
    expect![[r#"
        error: expected an expression, found `;`
           ╭─[ body.svh:2:1 ]
           │
         2 │ `SET(w)
           │ ──┬─
           │   ╰─── here
           │
           ├─[ `SET (macro level 1):1:12 ]
           │
         1 │ assign w = ;
           │            ┬
           │            ╰── in this expansion
           │
           ├─[ t.sv:2:1 ]
           │
         2 │ `include "body.svh"
           │ ─────────┬─────────
           │          ╰─────────── included from here
        ───╯
    "#]]
    .assert_eq(&drawn.lines().map(|line| line.trim_end().to_owned() + "\n").collect::<String>());
}

#[test]
fn a_missing_semicolon_is_shown_on_its_own_line() {
    refused("module t;\nwire a\n\n\nwire b;\nendmodule", &["t.sv:2", "add `;`"]);
}

#[test]
fn a_very_long_line_is_named_and_not_drawn() {
    let drawn = crate::parsed(&format!("\nwire a = {} ;", "b | ".repeat(2000))).unwrap_err();
    assert!(drawn.contains("t.sv:2") && drawn.len() < 200, "{drawn}");
}

#[test]
fn common_slips_are_explained() {
    for (line, wanted) in [
        ("wire a = ;", "expected an expression, found `;`"),
        ("wire input;", "found the keyword `input`"),
        ("a = 1;", "needs `assign`"),
        ("initial begin : a end : b", "`b` does not match the name `a`"),
        ("m u (.a(1), 2);", "cannot be mixed"),
        ("initial case (a) default: ; default: ; endcase", "already has a default"),
        ("wire \u{201c}a\u{201d};", "U+201C"),
        ("/* open", "never closed"),
        ("`include \"absent.svh\"", "cannot find the included file absent.svh"),
    ] {
        refused(&format!("module t;\n{line}\nendmodule"), &["t.sv:2", wanted]);
    }
}

#[test]
fn unsupported_features_are_refused_by_name() {
    for (line, feature) in [
        ("checker c; rand bit free; endchecker", "free variables"),
        ("checker c; endchecker initial c inner();", "checkers in procedures"),
        ("covergroup g @@(begin f); endgroup", "cover groups"),
        ("clocking cb @(posedge clk); output negedge #1 a; endclocking", "both an edge and a delay"),
    ] {
        refused(&format!("module t;\n{line}\nendmodule"), &["t.sv:2", feature, "not supported"]);
    }
}
