use expect_test::expect;

use crate::{after, vars};

#[test]
fn a_chain_of_copies_is_one_variable() {
    let processes = "(process comb (assign c#2 b#1)) (process comb (assign b#1 a#0))
        (process (clocked (rise c#2)) (update a#0 b#1))
        (process comb (assign d#3 e#4)) (process comb (assign e#4 d#3))";
    expect![[r#"
        (process (clocked (rise a#0)) (update a#0 a#0))
        (process comb (assign e#4 e#4))
    "#]]
    .assert_eq(&after("copies", false, &(vars("a b c d e", 1) + processes)));
}

#[test]
fn a_copy_stays_where_merging_would_show() {
    let processes = "(process comb (assign merged#5 a#0))
        (process comb (assign glitch#1 1'h0) (eval steady#2) (assign glitch#1 1'h1))
        (process comb (assign steady#2 glitch#1))
        (process thread (hold force forced#3 1'h1) (await (change awaited#4)))
        (process comb (assign forced#3 merged#5)) (process comb (assign awaited#4 a#0))";
    let text = vars("a glitch steady forced awaited merged", 1) + processes;
    expect![[r#"
        (process comb (assign glitch#1 1'h0) (eval steady#2) (assign glitch#1 1'h1))
        (process comb (assign steady#2 glitch#1))
        (process thread (hold force forced#3 1'h1) (await (change awaited#4)))
        (process comb (assign forced#3 a#0))
        (process comb (assign awaited#4 a#0))
    "#]]
    .assert_eq(&after("copies", false, &text));
}
