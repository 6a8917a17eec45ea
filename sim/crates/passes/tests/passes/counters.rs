use expect_test::expect;

use crate::{after, vars};

/// `i` counts in two blocks and `j` in one. A block reads `k` before it counts with it.
fn design() -> String {
    let count = |var: &str| format!("(assign {var} 4'h0) (while (lt {var} 4'h4) (assign {var} (add {var} 4'h1)))");
    let [i, j, k] = ["i#0", "j#1", "k#2"].map(count);
    format!(
        r#"(scope #0 "t" "t" (variable "i" i#0) (variable "j" j#1) (variable "k" k#2)) {}
           (process always {i}) (process always {i}) (process always {j}) (process always (eval k#2) {k})"#,
        vars("i j k", 4)
    )
}

#[test]
fn a_counter_becomes_a_local_unless_its_value_is_passed_on() {
    expect![[r#"
        (scope #0 "t" "t" (variable "i" i#0) (variable "j" j#1) (variable "k" k#2))
        (process always (locals 4) (assign %0 4'h0) (while (lt %0 4'h4) (assign %0 (add %0 4'h1))))
        (process always (locals 4) (assign %0 4'h0) (while (lt %0 4'h4) (assign %0 (add %0 4'h1))))
        (process always (locals 4) (assign %0 4'h0) (while (lt %0 4'h4) (assign %0 (add %0 4'h1))))
        (process always (eval k#2) (assign k#2 4'h0) (while (lt k#2 4'h4) (assign k#2 (add k#2 4'h1))))
    "#]]
    .assert_eq(&after("counters", false, &design()));
}

#[test]
fn a_waveform_has_the_true_value_of_a_counter_or_none() {
    expect![[r#"
        (scope #0 "t" "t" (variable "j" j#1) (variable "k" k#2))
        (process comb (style waiting) (locals 4) (assign %0 4'h0) (while (lt %0 4'h4) (assign %0 (add %0 4'h1))))
        (process comb (style waiting) (locals 4) (assign %0 4'h0) (while (lt %0 4'h4) (assign %0 (add %0 4'h1))))
        (process comb
          (style waiting)
          (locals 4)
          (if (else (assign %0 4'h0) (assign j#1 %0)))
          (while (lt %0 4'h4) (if (else (assign %0 (add %0 4'h1)) (assign j#1 %0)))))
        (process (clocked (change k#2)) (eval k#2) (assign k#2 4'h0) (while (lt k#2 4'h4) (assign k#2 (add k#2 4'h1))))
    "#]]
    .assert_eq(&after("show-counters", true, &design()));
}
