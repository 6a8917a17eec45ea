//! Tasks, forks and disabling.

use crate::harness::check;

#[test]
fn each_join_waits_for_its_share_of_branches() {
    let text = r#"(process thread
        (fork all (branch (delay 64'd2)) (branch (delay 64'd5))) (show NOW)
        (fork any (branch (delay 64'd1)) (branch (delay 64'd3))) (show NOW)
        (fork all (branch (delay 64'd4))) (show NOW)
        (fork none (branch (delay 64'd7))) (show NOW)
        (wait-fork) (show NOW))"#;
    check(text, "5 6 10 10 17");
}

#[test]
fn branches_keep_their_own_locals_and_share_the_rest() {
    let text = r#"(process thread (locals 8 8)
        (while (lt %0 8'd3)
          (fork none (own 0) (branch (delay 64'd1) (assign %1 (add %1 8'd10)) (show (add %0 %1))))
          (assign %0 (add %0 8'd1))))"#;
    check(text, "10 21 32");
}

#[test]
fn a_branch_wakes_another_through_a_local() {
    let text = r#"(process thread (locals 1)
        (fork all (branch (wait %0) (show NOW)) (branch (delay 64'd4) (assign %0 1'd1))))"#;
    check(text, "4");
}

#[test]
fn a_task_copies_outputs_back_and_works_on_references() {
    let text = r#"(var a#0 "a" 8) (var b#1 "b" 8)
        (routine #0 "set" (locals 8 8) (assign %0 8'd1) (assign %1 8'd2) (delay 64'd2))
        (process thread (run 0 (out a#0) (ref b#1)) (show a#0))
        (process thread (delay 64'd1) (show a#0) (show b#1))"#;
    check(text, "0 2 1");
}

#[test]
fn disabling_a_block_ends_its_calls_and_its_forks() {
    let text = r#"(var never#0 "never" 1)
        (routine #0 "hang" (fork none (branch (delay 64'd9) (show 8'd0))) (await (rise never#0)) (show 8'd0))
        (process thread (fork none (branch (delay 64'd8) (show NOW))) (block 1 (run 0) (show 8'd0)) (show NOW))
        (process thread (delay 64'd3) (disable 1) (delay 64'd1) (assign never#0 1'd1))"#;
    check(text, "3 8");
}

#[test]
fn a_branch_may_disable_the_block_around_its_fork() {
    let text = r#"(process thread
        (block 0 (fork all (branch (delay 64'd2) (disable 0) (show 8'd0)) (branch (delay 64'd5) (show 8'd0))))
        (show NOW))"#;
    check(text, "2");
}

#[test]
fn disable_fork_reaches_the_children_of_ended_children() {
    let text = r#"(process thread
        (fork all (branch (fork none (branch (delay 64'd5) (show 8'd0)))))
        (delay 64'd1) (disable-fork) (wait-fork) (show NOW))"#;
    check(text, "1");
}
