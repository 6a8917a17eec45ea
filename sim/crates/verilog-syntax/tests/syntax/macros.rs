//! Macros and conditional text.

use crate::{refused, value};

#[test]
fn arguments_keep_their_nested_commas() {
    let prelude = "`define SECOND(a, b) b";
    assert_eq!(value(prelude, "`SECOND(f(1, 2), {x, y})"), "{x y}");
    assert_eq!(value(prelude, "`SECOND (\"a,)\", // one, two\n \"b)\")"), "<b)>");
    assert_eq!(value(prelude, "`SECOND(1, `SECOND(2, 3))"), "3");
}

#[test]
fn defaults_fill_in_missing_and_empty_arguments() {
    let prelude = "`define PAIR(a = 1, b = 2) {a, b}\n`define NONE() 7";
    assert_eq!(value(prelude, "{`PAIR(), `PAIR(, 4), `PAIR(3), `NONE()}"), "{{1 2} {1 4} {3 2} 7}");
}

#[test]
fn names_and_numbers_are_built_from_pieces() {
    let prelude = "`define W 8\n`define V ff\n`define REG(n) r_``n``_q\n`define A_1 one\n`define PICK(n) `A_``n";
    assert_eq!(value(prelude, "{`W'h`V, `REG(x), `PICK(1), bus_`W}"), "{8'255 r_x_q one bus_8}");
    assert_eq!(value("`define P pre\n`define AFTER(x) `P``x", "`AFTER(fix)"), "prefix");
}

#[test]
fn strings_are_made_only_on_request() {
    let prelude = "`define N 3\n`define PLAIN(x) \"x `N\"\n`define MADE(x) `\"x: `\\`\"`N`\\`\" // kept`\"";
    assert_eq!(value(prelude, "{`PLAIN(a), `MADE(a)}"), r#"{<x `N> <a: \"3\" // kept>}"#);
}

#[test]
fn definitions_go_on_over_lines_and_drop_comments() {
    for newline in ["\n", "\r\n"] {
        let prelude = "`define SUM(a, \\\n b) a /* ` */ + // why \\\n b // end".replace('\n', newline);
        assert_eq!(value(&prelude, "`SUM(1, 2) * 3"), "(Add 1 (Mul 2 3))");
    }
}

#[test]
fn a_macro_may_define_or_name_another() {
    assert_eq!(value("`define MAKE(n, v) `define n``_X v\n`MAKE(A, 5)", "`A_X"), "5");
    assert_eq!(value("`define NEG(x) -x\n`define ALIAS `NEG", "`ALIAS(2)"), "(Minus 2)");
}

#[test]
fn one_branch_of_a_conditional_is_kept() {
    let choice = "`ifdef A 1 `elsif B `ifndef C 2 `else 3 `endif `else 4 `endif";
    let chosen = ["`define A\n`define B", "`define B", "`define B\n`define C", "`define A\n`undef A"];
    assert_eq!(chosen.map(|prelude| value(prelude, choice)), ["1", "2", "3", "4"]);
}

#[test]
fn text_that_is_left_out_may_be_anything() {
    let prelude = "`ifdef NO\n`UNDEFINED class ' \n`define HALF `else\n// `endif\n\"`endif\"\n`endif";
    assert_eq!(value(prelude, "1"), "1");
}

#[test]
fn line_and_file_are_those_of_the_use() {
    assert_eq!(value("`define HERE {`__FILE__, `__LINE__}\n\n", "`HERE"), "{<t.sv> 4}");
}

#[test]
fn mistakes_name_the_macro() {
    refused("\nwire w = `NOPE;", &["t.sv:2", "`NOPE is not defined"]);
    refused("`define M(a, b) a\nwire w = `M(1);", &["t.sv:2", "takes 2 argument(s), but is given 1"]);
    refused("`define M(a) a\nwire w = `M;", &["needs arguments"]);
    refused("`define M(a) a\nwire w = `M(1;", &["never closed"]);
    refused("\n`ifdef A\n", &["t.sv:2", "no `endif"]);
    refused("`ifdef A\n`else\n`else\n`endif", &["t.sv:3", "after an `else"]);
    refused("`endif", &["no `ifdef"]);
    refused("`define A `B\n`define B `A\n`A", &["t.sv:3", "never ends"]);
}
