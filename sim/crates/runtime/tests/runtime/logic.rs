//! Combinational and clocked processes, and the order of a time step.

use crate::harness::{check, start};

#[test]
fn logic_runs_once_in_the_order_of_its_data() {
    let text = r#"(var a#0 "a" 8) (var b#1 "b" 8) (var c#2 "c" 8)
        (process comb (assign c#2 (add a#0 b#1)) (show c#2))
        (process comb (assign b#1 (add a#0 8'd1)))
        (process thread (delay 64'd1) (assign a#0 8'd5))"#;
    check(text, "1 11");
}

#[test]
fn only_the_bits_and_elements_that_are_read_wake_a_process() {
    let text = r#"(var v#0 "v" 100) (var m#1 "m" (array 8 4))
        (process comb (show (slice 4 v#0 70)))
        (process comb (show (element m#1 2'd2)))
        (process thread
          (delay 64'd1) (assign (slice 1 v#0 69) 1'd1) (assign (element m#1 2'd1) 8'd9)
          (delay 64'd1) (assign (slice 1 v#0 71) 1'd1) (assign (element m#1 2'd2) 8'd7))"#;
    check(text, "0 0 2 7");
}

#[test]
fn a_shared_scratch_variable_wakes_nobody() {
    let text = r#"(var i#0 "i" 8) (var go#1 "go" 1)
        (process comb (if (when go#1 (assign i#0 8'd1)) (else (assign i#0 8'd2))) (show i#0))
        (process comb (assign i#0 8'd0) (while (lt i#0 8'd4) (assign i#0 (add i#0 8'd1))) (show i#0))
        (process thread (delay 64'd1) (assign go#1 1'd1))"#;
    check(text, "2 4 1");
}

#[test]
fn a_write_that_its_process_undoes_is_no_change() {
    let text = r#"(var a#0 "a" 8) (var y#1 "y" 1)
        (process comb (assign y#1 1'd0) (if (when (any a#0) (assign y#1 1'd1))))
        (process comb (show y#1))
        (process thread (delay 64'd1) (assign a#0 8'd1) (delay 64'd1) (assign a#0 8'd2))"#;
    check(text, "0 1");
}

#[test]
fn the_bits_of_a_vector_may_feed_each_other() {
    let text = r#"(var v#0 "v" 70)
        (process comb (assign (slice 69 v#0 1) (slice 69 v#0 0)))
        (process thread (assign (slice 1 v#0 0) 1'd1) (delay 64'd1) (show (ones v#0)))"#;
    check(text, "70");
}

#[test]
fn a_time_step_keeps_its_order() {
    let text = r#"(var clk#0 "clk" 1) (var q#1 "q" 8)
        (process thread (await (rise clk#0)) (strobe (add q#1 8'd1)) (show 8'd3) (delay 64'd0) (show (add q#1 8'd4)))
        (process (clocked (rise clk#0)) (update q#1 8'd9) (update q#1 8'd5) (show 8'd2))
        (process (clocked (change q#1)) (if (when (any q#1) (show q#1))))
        (process thread (delay 64'd1) (assign clk#0 1'd1) (show 8'd1))"#;
    check(text, "1 2 3 4 5 6");
}

#[test]
fn logic_settles_before_a_zero_delay_ends_at_time_0() {
    let text = r#"(var a#0 "a" 8) (var b#1 "b" 8)
        (process comb (assign b#1 a#0)) (process thread (assign a#0 8'd3) (delay 64'd0) (show b#1))"#;
    check(text, "3");
}

#[test]
fn a_pulse_within_one_thread_is_an_edge() {
    let text = r#"(var r#0 "r" 1 (init 1'd0))
        (process (clocked (rise r#0)) (show NOW))
        (process thread (delay 64'd3) (assign r#0 1'd1) (assign r#0 1'd0))"#;
    check(text, "3");
}

#[test]
fn a_first_value_is_an_edge_for_the_processes_that_have_started() {
    let text = r#"(var r#0 "r" (logic 1)) (var known#1 "known" 1 (init 1'd0)) (var copy#2 "copy" (logic 1))
        (var tied#3 "tied" 1)
        (process comb (assign copy#2 r#0))
        (process comb (assign tied#3 1'd1))
        (process (clocked (fall r#0)) (show 8'd1))
        (process (clocked (fall known#1) (rise tied#3)) (show 8'd2))
        (process thread (assign r#0 (four-state 1'd0)) (assign known#1 1'd0))
        (process (clocked (fall r#0)) (show 8'd3))
        (process (clocked (fall copy#2)) (show 8'd4))"#;
    check(text, "1 4");
}

#[test]
fn a_failure_counts_only_if_it_lasts_to_the_end_of_the_step() {
    let text = r#"(var a#0 "a" 1)
        (process comb (if (when a#0 (eval (builtin unit (report fatal "bad") @0:4)))))
        (process thread
          (delay 64'd1) (assign a#0 1'd1) (update a#0 1'd0)
          (delay 64'd1) (assign a#0 1'd1) (delay 64'd1) (show NOW))"#;
    let (mut simulation, output) = start(text, |_| {});
    simulation.run().unwrap();
    assert_eq!(output.take(), "FATAL: t.sv:4: bad Time: 2 Scope:");
    assert_eq!(simulation.failures()[0].to_string(), "t.sv:4: bad");
}

#[test]
fn finish_ends_its_process_but_not_the_step() {
    let text = r#"(var q#0 "q" 8)
        (process thread (update q#0 8'd7) (eval (builtin unit Finish)) (show 8'd1))
        (process thread (show 8'd2) (delay 64'd1) (show 8'd3))
        (process final (show q#0))"#;
    check(text, "2 7");
}

#[test]
fn an_inertial_assignment_swallows_short_pulses() {
    let text = r#"(var a#0 "a" 1 (init 1'd0)) (var y#1 "y" 1 (init 1'd0))
        (process comb (inertial y#1 a#0 64'd5))
        (process (clocked (change y#1)) (show NOW))
        (process thread
          (delay 64'd10) (assign a#0 1'd1) (delay 64'd2) (assign a#0 1'd0) (delay 64'd8) (assign a#0 1'd1))"#;
    check(text, "25");
}

#[test]
fn a_force_holds_its_bits_over_an_assign_and_over_logic() {
    let text = r#"(var a#0 "a" 8) (var w#1 "w" 8) (var r#2 "r" 8)
        (process comb (assign w#1 a#0))
        (process thread
          (hold force (slice 4 w#1 0) 4'd1) (assign a#0 8'd32) (delay 64'd1) (show w#1)
          (release force (slice 4 w#1 0)) (show w#1)
          (hold force r#2 8'd3) (hold assign r#2 a#0) (assign r#2 8'd9) (show r#2)
          (release force r#2) (assign a#0 8'd4) (delay 64'd1) (show r#2)
          (release assign r#2) (assign a#0 8'd5) (delay 64'd1) (show r#2))"#;
    check(text, "33 32 3 4 4");
}

#[test]
fn writes_outside_a_place_are_dropped() {
    let text = r#"(var v#0 "v" 8) (var w#1 "w" 70)
        (process thread
          (assign (select 4 (slice 4 v#0 2) 8'hfe) 4'hf) (show v#0)
          (assign (select 8 (concat v#0 w#1) 8'd66) 8'h1f) (show v#0) (show (shr w#1 8'd64))
          (assign (select 8 w#1 70'h200000000000000000) 8'hff) (show (ones w#1)))"#;
    check(text, "12 1 60 4");
}
