use expect_test::expect;

use crate::{after, vars};

fn design(processes: &str) -> String {
    vars("clk a b y q", 1) + processes
}

const LOGIC: &str = "(process always (assign y#3 (and a#1 b#2)))
    (process (always (change a#1) (change b#2)) (assign y#3 (or a#1 b#2)))
    (process always-comb (if (when a#1 (update y#3 b#2)) (else (update y#3 y#3))))";

#[test]
fn a_block_that_acts_like_logic_keeps_its_statements_and_its_list() {
    expect![[r#"
        (process comb (style waiting) (assign y#3 (and a#1 b#2)))
        (process (level (change a#1) (change b#2)) (style waiting) (assign y#3 (or a#1 b#2)))
        (process
          (level (change a#1) (change b#2) (change y#3))
          (style procedural)
          (if (when a#1 (update y#3 b#2)) (else (update y#3 y#3))))
    "#]]
    .assert_eq(&after("sensitivity", false, &design(LOGIC)));
}

#[test]
fn only_a_later_pass_makes_plain_logic_of_it() {
    expect![[r#"
        (process comb (style waiting) (assign y#3 (and a#1 b#2)))
        (process comb (style waiting) (assign y#3 (or a#1 b#2)))
        (process comb (style procedural) (if (when a#1 (assign y#3 b#2)) (else (if))))
    "#]]
    .assert_eq(&after("logic", false, &design(LOGIC)));
}

#[test]
fn a_block_whose_runs_can_be_told_apart_waits_for_its_list() {
    let processes = r#"(process (always (change a#1)) (assign y#3 (and a#1 b#2)))
        (process always (eval (builtin unit (print now %d) a#1)))
        (process always-comb (assign y#3 (xor y#3 a#1)))
        (process always (if (when clk#0 (update y#3 a#1))))
        (process (clocked (rise clk#0)) (update q#4 y#3))"#;
    expect![[r#"
        (process (clocked (change a#1)) (assign y#3 (and a#1 b#2)))
        (process (clocked (change a#1)) (eval (builtin unit (print now %d) a#1)))
        (process thread (while 1'h1 (assign y#3 (xor y#3 a#1)) (await (change a#1) (change y#3))))
        (process (clocked (change clk#0) (change a#1)) (if (when clk#0 (update y#3 a#1))))
        (process (clocked (rise clk#0)) (update q#4 y#3))
    "#]]
    .assert_eq(&after("sensitivity", false, &design(processes)));
}
