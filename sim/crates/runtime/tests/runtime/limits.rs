//! What would never end, or never fit, is an error that names its cause.

use std::sync::Arc;

use fud3_sim_ir::{Design, Stmt};
use fud3_sim_runtime::{Program, evaluate_constant};

use crate::harness::{program, start};

fn error(text: &str) -> String {
    start(text, |options| options.step_limit = 200_000).0.run().unwrap_err().to_string()
}

#[test]
fn a_ring_of_logic() {
    let text = r#"(var after#0 "after" 1) (var ring#1 "ring" 1)
        (process @0:2 comb (assign after#0 ring#1)) (process @0:3 comb (assign ring#1 (not ring#1)))"#;
    assert_eq!(error(text), "t.sv:3: `ring` is in a combinational loop that never settles, at time 0");
}

#[test]
fn a_register_that_triggers_itself() {
    let text = r#"(var a#0 "a" 1 @0:2)
        (process (clocked (change a#0)) (update a#0 (not a#0))) (process thread (delay 64'd3) (assign a#0 1'd1))"#;
    assert_eq!(error(text), "t.sv:2: `a` keeps changing at time 3, so time never passes");
}

#[test]
fn a_loop_without_a_delay() {
    let expected = "t.sv:5: this loop never lets time pass: it is still running after 200000 steps at time 0";
    assert_eq!(error("(process thread (while @0:5 1'd1))"), expected);
    assert!(error("(process @0:5 thread (while @0:5 1'd1 (delay 64'd0)))").starts_with("t.sv:5: this"));
}

#[test]
fn endless_recursion() {
    let text = r#"(routine #0 "again" (run 0 @0:6)) (process thread (run 0))"#;
    assert_eq!(error(text), "t.sv:6: calls of `again` nest more than 20000 deep");
}

#[test]
fn a_memory_that_is_too_large() {
    let design: Design = r#"(fud3-ir 1) (file "t.sv")
        (var l#0 "l" (array 64 350000000) @0:1) (var m#1 "m" (array 64 400000000) @0:2)
        (var n#2 "n" (array 64 350000000) @0:3)"#
        .parse()
        .unwrap();
    let error = Program::new(Arc::new(design)).err().unwrap();
    assert_eq!(error.to_string(), "t.sv:2: `m` is too large to simulate: a design's variables may take 8 GiB in all");
}

#[test]
fn a_constant_may_call_but_not_read_variables_or_the_time() {
    let text = r#"(var a#0 "a" 8)
        (routine #0 "factorial" (locals 32 32) (result 1)
          (show %0)
          (assign %1 (choose (when (any %0) (mul %0 (call 32 0 (sub %0 32'd1)))) 32'd1)))
        (process thread (eval (call 32 0 32'd5)) (eval a#0) (eval NOW))"#;
    let design = program(text).design().clone();
    let results = design.processes[0].body.iter().map(|stmt| {
        let Stmt::Eval(expr) = stmt else { unreachable!() };
        evaluate_constant(expr, &[], &design.routines)
            .map_or_else(|error| error.message, |value| value.as_bits().unwrap().to_radix(10))
    });
    let expected = ["120", "a constant may not use a variable", "a constant may not call this system function"];
    assert_eq!(results.collect::<Vec<_>>(), expected);
}
