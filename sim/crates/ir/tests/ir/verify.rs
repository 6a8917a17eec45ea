//! What the verifier refuses.

use fud3_sim_ir::{Expr, Stmt, Type, VarId};

use crate::parse;

const VARS: &str = r#"(var a#0 "a" 1) (var b#1 "b" 8) (routine #0 "pause" (delay 64'h1))"#;

#[test]
fn each_broken_rule_is_named() {
    let cases = [
        ("comb (assign a#0 b#1)", "the assigned value has type 8, where 1 is needed"),
        ("comb (eval (add a#0 b#1))", "the operands of Add have 1 and 8 bits"),
        ("comb (eval (slice 4 b#1 5))", "a slice reaches past its vector"),
        ("comb (eval (zext 4 b#1))", "an extension makes its operand narrower"),
        ("comb (eval (repeat 12 b#1))", "copies do not fill a repeat"),
        ("comb (eval (element b#1 a#0))", "8 has no elements"),
        ("comb (eval (items (array 8 2) b#1))", "the items do not make up (array 8 2)"),
        ("comb (if (when b#1))", "a condition has type 8, where 1 is needed"),
        ("comb (case b#1 (when (is 1'h0)))", "a pattern is not as wide as its subject"),
        ("comb (update a#0 a#0)", "combinational logic has a non-blocking assignment"),
        ("comb (wait a#0)", "what is not a thread waits or forks"),
        ("final (run 0)", "what is not a thread calls a task that waits"),
        ("thread (eval (after (do (delay 64'h1)) a#0))", "what is not a thread waits or forks"),
        ("thread (run 1)", "there is no routine 1"),
        ("thread (run 0 a#0)", "a call has too many arguments"),
        ("thread (block 0) (exit 0)", "an exit is outside its block"),
        ("thread (block 0 (fork all (branch (exit 0))))", "an exit is outside its block"),
        ("thread (block 0) (block 0)", "two blocks have one label"),
        ("(clocked (rise b#1))", "an edge is taken of more than a bit"),
        ("thread (eval (builtin 32 Open b#1))", "Open is called as (8) -> 32"),
    ];
    for (process, problem) in cases {
        let error = parse(&format!("{VARS}\n(process {process})")).unwrap_err();
        assert_eq!((error.line, &*error.message), (2, problem), "in {process}");
    }
}

#[test]
fn a_scope_may_not_be_inside_itself() {
    let error = parse(r#"(scope #0 "a" block (in 1)) (scope #1 "b" block (in 0))"#).unwrap_err();
    assert_eq!(error.message, "it is inside itself");
}

#[test]
fn a_built_design_is_blamed_at_its_source() {
    let mut design = parse(r#"(file "t.sv") (process @0:3 thread)"#).unwrap();
    design.processes[0].body.push(Stmt::Eval(Expr::var(VarId(7), Type::BIT)));
    let error = design.verify().unwrap_err();
    assert_eq!(error.to_string(), "t.sv:3: process 0 of the design is malformed: there is no variable 7");
}
