//! Programs on which a pass could assume too much, each with its right result.

use super::bench::{IMPORTS, SYNTHESIS, simulate};
use crate::calyx::tests::compiled;

/// A top component with the registers `a` and `b`, groups that set them, and groups that store them in `m0`.
fn program(callees: &str, cells: &str, wires: &str, control: &str) -> String {
    format!(
        "{IMPORTS}{callees}
component main() -> () {{
  cells {{
    @external m0 = comb_mem_d1(8, 4, 2); @external m1 = comb_mem_d1(8, 4, 2);
    a = std_reg(8); b = std_reg(8); {cells}
  }}
  wires {{
    group set {{ a.in = 8'd6; a.write_en = 1'd1; b.in = 8'd7; b.write_en = 1'd1; set[done] = b.done; }}
    group store_a {{ m0.addr0 = 2'd0; m0.write_data = a.out; m0.write_en = 1'd1; store_a[done] = m0.done; }}
    group store_b {{ m0.addr0 = 2'd1; m0.write_data = b.out; m0.write_en = 1'd1; store_b[done] = m0.done; }}
    {wires}
  }}
  control {{ seq {{ set; {control} store_a; store_b; }} }}
}}"
    )
}

/// A group that adds 1 to a register, through the adder `NAME_add`.
fn increment(name: &str, register: &str) -> String {
    format!(
        "group {name} {{ {name}_add.left = {register}.out; {name}_add.right = 8'd1;
           {register}.in = {name}_add.out; {register}.write_en = 1'd1; {name}[done] = {register}.done; }}"
    )
}

#[track_caller]
fn check(program: &str, expected: [u8; 4]) {
    for args in ["", "-p no-opt", SYNTHESIS, "-x cell-share", "-x inline:always"] {
        // Without optimizations, barriers need a primitive that these programs do not import.
        if !(args.contains("no-opt") && program.contains("@sync")) {
            assert_eq!(simulate(program, args).map(|memories| memories[0]), Ok(expected), "with `{args}`");
        }
    }
}

#[test]
fn a_word_is_updated_in_place() {
    let wires = "
        group fill { m0.addr0 = 2'd3; m0.write_data = b.out; m0.write_en = 1'd1; fill[done] = m0.done; }
        group scale { m0.addr0 = 2'd3; mul.left = m0.read_data; mul.right = a.out; mul.go = !mul.done ? 1'd1;
                      m0.write_data = mul.out; m0.write_en = mul.done; scale[done] = m0.done; }";
    check(&program("", "mul = std_mult_pipe(8);", wires, "fill; scale;"), [6, 7, 0, 42]);
}

#[test]
fn a_guarded_wire_reaches_every_reader() {
    let cells = "less = std_lt(8); w = std_wire(8); p = std_add(8); q = std_add(8); r = std_add(8);";
    let wires = "
        less.left = a.out; less.right = b.out; w.in = less.out ? 8'd50; w.in = !less.out ? 8'd60;
        p.left = w.out; p.right = 8'd1; q.left = w.out; q.right = p.out; r.left = w.out; r.right = q.out;
        group take { a.in = r.out; a.write_en = 1'd1; take[done] = a.done; }";
    check(&program("", cells, wires, "take;"), [151, 7, 0, 0]);
}

#[test]
fn a_wire_with_no_active_driver_is_zero() {
    let wires = "group take { w.in = a.out > b.out ? 8'd9; a.in = w.out; a.write_en = 1'd1; take[done] = a.done; }";
    check(&program("", "w = std_wire(8);", wires, "take;"), [0, 7, 0, 0]);
}

#[test]
fn a_cell_has_one_operand_from_a_group_and_one_that_is_continuous() {
    let wires = "
        twice.left = a.out; twice.right = a.out; sum.left = twice.out;
        group take { gap.left = b.out; gap.right = 8'd2; sum.right = gap.out;
                     b.in = sum.out; b.write_en = 1'd1; take[done] = b.done; }";
    check(&program("", "twice = std_add(8); sum = std_add(8); gap = std_sub(8);", wires, "take;"), [6, 17, 0, 0]);
}

#[test]
fn a_group_lasts_until_its_own_done() {
    let wires = "
        group both { mul.left = b.out; mul.right = 8'd5; mul.go = 1'd1; a.in = 8'd1; a.write_en = 1'd1;
                     both[done] = mul.done; }
        group take { b.in = mul.out; b.write_en = 1'd1; take[done] = b.done; }";
    check(&program("", "mul = std_mult_pipe(8);", wires, "both; take;"), [1, 35, 0, 0]);
}

#[test]
fn a_done_from_the_group_before_starts_nothing() {
    let wires = "
        group first { c.in = 8'd1; c.write_en = 1'd1; first[done] = c.done; }
        group chain { c.in = 8'd2; c.write_en = 1'd1; sum.left = a.out; sum.right = c.out;
                      a.in = sum.out; a.write_en = c.done; b.in = c.out; b.write_en = c.done; chain[done] = a.done; }";
    check(&program("", "c = std_reg(8); sum = std_add(8);", wires, "first; chain;"), [8, 2, 0, 0]);
}

#[test]
fn a_loop_goes_round_when_its_last_branch_is_skipped() {
    let cells =
        "up_add = std_add(8); never_add = std_add(8); more = std_lt(8); no = std_reg(1); div = std_div_pipe(8);";
    let wires = format!(
        "more.left = a.out; more.right = 8'd9; {} {}
         group slow {{ div.left = 8'd4; div.right = 8'd2; div.go = 1'd1; slow[done] = div.done; }}",
        increment("up", "a"),
        increment("never", "b")
    );
    check(
        &program("", cells, &wires, "while more.out { seq { up; slow; if no.out { seq { slow; never; } } } }"),
        [9, 7, 0, 0],
    );
}

#[test]
fn a_branch_reads_what_its_comb_group_computes() {
    let wires = "
        comb group test { sum.left = a.out; sum.right = b.out; big.left = sum.out; big.right = 8'd10; }
        group take { a.in = sum.out; a.write_en = 1'd1; take[done] = a.done; }";
    check(&program("", "sum = std_add(8); big = std_gt(8);", wires, "if big.out with test { take; }"), [13, 7, 0, 0]);
}

#[test]
fn two_threads_test_one_comb_group() {
    let cells = "less = std_lt(8); c = std_reg(8); p_add = std_add(8); q_add = std_add(8); div = std_div_pipe(8);";
    let wires = format!(
        "comb group test {{ less.left = c.out; less.right = 8'd1; }} {} {}
         group slow {{ div.left = 8'd4; div.right = 8'd2; div.go = 1'd1; slow[done] = div.done; }}",
        increment("p", "a"),
        increment("q", "b")
    );
    let control = "par { if less.out with test { seq { slow; p; } } while less.out with test { seq { q; c_up; } } }";
    let wires = wires + &increment("c_up", "c");
    check(&program("", &format!("{cells} c_up_add = std_add(8);"), &wires, control), [7, 8, 0, 0]);
}

#[test]
fn a_barrier_holds_inside_a_repeat() {
    let cells = "up_add = std_add(8); sum = std_add(8); div = std_div_pipe(8);";
    let wires = increment("up", "a")
        + "group slow { div.left = 8'd4; div.right = 8'd2; div.go = 1'd1; slow[done] = div.done; }
           group gather { sum.left = a.out; sum.right = b.out; b.in = sum.out; b.write_en = 1'd1; gather[done] = b.done; }";
    let control =
        "par { repeat 2 { seq { slow; up; @sync(1); @sync(2); } } repeat 2 { seq { @sync(1); gather; @sync(2); } } }";
    check(&program("", cells, &wires, control), [8, 22, 0, 0]);
}

/// Calls `callee(x) -> (y)` with `a`, and keeps its result in `b`.
fn calling(callee: &str, invoke: &str) -> String {
    let wires = "group take { b.in = it.y; b.write_en = 1'd1; take[done] = b.done; }";
    program(callee, "it = callee();", wires, &format!("{invoke} it(x = a.out)(); take;"))
}

#[test]
fn a_component_with_no_control_takes_its_time() {
    let callee = "component callee(x: 8) -> (y: 8) {
        cells { r = std_reg(8); } wires { r.in = x; r.write_en = go; done = r.done; y = r.out; } control {} }";
    check(&calling(callee, "invoke"), [6, 6, 0, 0]);
}

#[test]
fn a_component_that_is_one_loop_over_its_input_runs() {
    let callee = format!(
        "component callee(x: 8) -> (y: 8) {{
           cells {{ r = std_reg(8); s = std_reg(8); more = std_lt(8); p_add = std_add(8); q_add = std_add(8); }}
           wires {{ more.left = r.out; more.right = x; y = s.out; {} {} }}
           control {{ while more.out {{ seq {{ p; q; }} }} }} }}",
        increment("p", "r"),
        increment("q", "s")
    );
    check(&calling(&callee, "invoke"), [6, 6, 0, 0]);
}

const TWO_LOOPS: &str = "static<6> component callee(x: 8) -> (y: 8) {
    cells { r = std_reg(8); s = std_reg(8); p = std_add(8); q = std_add(8); sum = std_add(8); }
    wires {
      static<2> group two { p.left = r.out; p.right = x; r.in = p.out; r.write_en = %1 ? 1'd1; }
      static<3> group three { q.left = s.out; q.right = 8'd1; s.in = q.out; s.write_en = %2 ? 1'd1; }
      sum.left = r.out; sum.right = s.out; y = sum.out;
    }
    control { static par { static repeat 3 { two; } static repeat 2 { three; } } } }";

#[test]
fn parallel_loops_of_a_static_component_count_apart() {
    check(&calling(TWO_LOOPS, "static invoke"), [6, 20, 0, 0]);
}

#[test]
fn an_inlined_instance_keeps_the_logic_of_its_arguments() {
    let callee = "component callee(x: 8) -> (y: 8) {
        cells { r = std_reg(8); }
        wires { group g { r.in = x; r.write_en = 1'd1; g[done] = r.done; } y = r.out; } control { g; } }";
    let wires = "
        group call { sum.left = a.out; sum.right = b.out; it.x = sum.out; it.go = 1'd1; call[done] = it.done; }
        group take { b.in = it.y; b.write_en = 1'd1; take[done] = b.done; }";
    check(&program(callee, "@inline it = callee(); sum = std_add(8);", wires, "call; take;"), [6, 13, 0, 0]);
}

#[test]
fn cells_are_shared_when_their_lifetimes_are_apart() {
    let square = |name: &str, register: &str| {
        format!(
            "group {name}_run {{ {name}.left = {register}.out; {name}.right = {register}.out; {name}.go = 1'd1;
                                 {name}_run[done] = {name}.done; }}
             group {name}_take {{ {register}.in = {name}.out; {register}.write_en = 1'd1;
                                  {name}_take[done] = {register}.done; }}"
        )
    };
    let wires = square("p", "a") + &square("q", "b");
    let multipliers = |control: &str| {
        let text = program("", "p = std_mult_pipe(8); q = std_mult_pipe(8);", &wires, control);
        check(&text, [36, 49, 0, 0]);
        compiled("-b verilog -x cell-share", &[("p.futil", &text)]).unwrap().1.matches("\nstd_mult_pipe #").count()
    };
    assert_eq!(multipliers("p_run; p_take; q_run; q_take;"), 1);
    assert_eq!(multipliers("p_run; q_run; p_take; q_take;"), 2);
    assert_eq!(multipliers("par { seq { p_run; p_take; } seq { q_run; q_take; } }"), 2);
}
