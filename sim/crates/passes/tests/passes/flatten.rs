use expect_test::expect;
use fud3_sim_passes::flatten;

use crate::{after, parse};

const INVERTER: &str = r#"(module #0 "inverter" (precision -6)
    (scope #0 "inverter" "inverter" (input "a" a#0) (output "y" y#1)) (var a#0 "a" 1) (var y#1 "y" 1)
    (process comb (inertial y#1 (not a#0) 64'd2)))"#;

#[test]
fn instances_within_instances_join_the_design_in_its_ticks() {
    let text = format!(
        r#"{INVERTER}
        (module #1 "buffer" (precision -6)
          (scope #0 "buffer" "buffer" (input "a" a#0) (output "y" y#2))
          (scope #1 "first" "inverter" (in 0)) (scope #2 "second" "inverter" (in 0))
          (var a#0 "a" 1) (var between#1 "between" 1) (var y#2 "y" 1)
          (instance 0 (scope 0 1) (input 0 0) (stand-in 1 1))
          (instance 0 (scope 0 2) (input 0 1) (stand-in 1 2)))
        (precision -9) (scope #0 "top" "top") (scope #1 "b" "buffer" (in 0))
        (var in#0 "in" 1) (var out#1 "out" 1) (process final (eval out#1))
        (instance 1 (scope 0 1) (input 0 0) (stand-in 2 1))"#
    );
    expect![[r#"
        (precision -9)
        (scope #0 "top" "top")
        (scope #1 "b" "buffer" (in 0) (input "a" in#0) (output "y" y#8))
        (scope #2 "first" "inverter" (in 1) (input "a" in#0) (output "y" y#6))
        (scope #3 "second" "inverter" (in 1) (input "a" y#6) (output "y" y#8))
        (process final (eval y#8))
        (process comb (in 2) (inertial y#6 (not in#0) 64'h7d0))
        (process comb (in 3) (inertial y#8 (not y#6) 64'h7d0))
    "#]]
    .assert_eq(&after("flatten", false, &text));
}

#[test]
fn a_hierarchy_that_doubles_at_each_level_is_refused_before_it_is_built() {
    let level = |n: usize| {
        let instance = format!("(instance {} (scope 0 0))", n - 1);
        format!(r#"(module #{n} "m{n}" (scope #0 "m" "m") {instance} {instance})"#)
    };
    let levels: String = (1..40).map(level).collect();
    let mut design = parse(&format!(r#"(module #0 "m0" (scope #0 "m" "m")) {levels}"#));
    assert!(flatten(&mut design).unwrap_err().message.contains("past 33554432 variables and processes"));
}

#[test]
fn a_connection_of_another_type_is_malformed() {
    let text = format!(
        r#"(fud3-ir 2) {INVERTER} (precision -6) (scope #0 "t" "t") (var wide#0 "wide" 2)
           (instance 0 (scope 0 0) (input 0 0))"#
    );
    let error = text.parse::<fud3_sim_ir::Design>().unwrap_err();
    assert_eq!(error.to_string(), "line 4: `a` has type 1, and is connected to one of type 2");
}
