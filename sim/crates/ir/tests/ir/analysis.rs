//! Usage and layout.

use fud3_sim_ir::{Design, Layout, Usage, VarId};

use crate::parse;

fn design() -> Design {
    let text = r#"
        (var mem#0 "mem" (array 65 10)) (var clk#1 "clk" 1) (var name#2 "name" text) (var q#3 "q" 130)
        (var at#4 "at" 4) (var small#5 "small" (array 1 2))
        (routine #0 "again" (update (element mem#0 at#4) 65'h0) (run 0))
        (process (clocked (rise clk#1)) (update q#3 130'h1) (run 0))"#;
    parse(text).unwrap()
}

#[test]
fn usage_follows_recursive_calls() {
    let design = design();
    let usage = Usage::of_process(&design, &design.processes[0]);
    assert_eq!(usage.reads, [VarId(1), VarId(4)]);
    assert_eq!(usage.non_blocking, [VarId(0), VarId(3)]);
    assert_eq!(usage.waits, [VarId(1)]);
}

#[test]
fn registers_come_first_and_large_memories_last() {
    let layout = Layout::new(&design());
    let offsets: Vec<_> = (0..6).map(|var| layout.offset(VarId(var))).collect();
    assert_eq!(offsets, [Some(7), Some(3), None, Some(0), Some(4), Some(5)]);
    assert_eq!((layout.register_words(), layout.vector_words(), layout.words()), (3, 5, 27));
}
