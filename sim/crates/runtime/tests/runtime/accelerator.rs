//! The scheduler's side of the accelerator's contract, against a counter that is written by hand.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fud3_sim_ir::{Bits, Design, ProcessId, VarId};
use fud3_sim_passes::bench::Bench;
use fud3_sim_passes::clocks::free_clocks;
use fud3_sim_runtime::{Accelerator, Effect, Simulation};

use crate::harness::{Output, start};

const COUNTER: &str = r#"(var clk#0 "clk" 1 (init 1'd0)) (var n#1 "n" 64) (var next#2 "next" 64)
    (process comb (assign next#2 (add n#1 64'd1)))
    (process (clocked (rise clk#0)) (update n#1 next#2))"#;
const CLOCK: &str = "(process thread (while 1'd1 (delay 64'd5) (assign clk#0 (not clk#0))))";
const FINISH: &str = "(eval (builtin unit Finish))";

/// Never writes `next`, so whoever reads it has to detach. It stops its cycles at each multiple of 1000.
struct Counter {
    clk: usize,
    n: usize,
    was_high: bool,
    pending: Option<u64>,
    is_unreported: bool,
    bench: Bench,
    /// How many cycles it has run in its own loop.
    free_cycles: Arc<AtomicU64>,
}

impl Accelerator for Counter {
    fn processes(&self) -> &[ProcessId] {
        &[ProcessId(0), ProcessId(1)]
    }

    fn inputs(&self) -> &[VarId] {
        &[VarId(0)]
    }

    fn bench(&self) -> Option<&Bench> {
        Some(&self.bench)
    }

    fn attach(&mut self, state: &mut [u64]) {
        self.was_high = state[self.clk] == 1;
    }

    fn settle(&mut self, _: &mut [u64], _: &[VarId], changed: &mut Vec<VarId>) {
        changed.extend(std::mem::take(&mut self.is_unreported).then_some(VarId(1)));
    }

    fn pulse(&mut self, _: usize, _: u64) {
        unreachable!("no bench here pulses the clock");
    }

    fn trigger(&mut self, state: &mut [u64]) {
        if !std::mem::replace(&mut self.was_high, state[self.clk] == 1) && self.was_high {
            self.pending = Some(state[self.n] + 1);
        }
    }

    fn commit(&mut self, state: &mut [u64], changed: &mut Vec<VarId>) -> bool {
        if let Some(next) = self.pending.take() {
            state[self.n] = next;
            changed.push(VarId(1));
        }
        false
    }

    fn take_effect(&mut self, _: Option<ProcessId>) -> Option<Effect<'_>> {
        None
    }

    fn is_failing(&self) -> bool {
        false
    }

    fn run_cycles(&mut self, state: &mut [u64], limit: u64) -> u64 {
        let cycles = limit.min(1000 - state[self.n] % 1000);
        state[self.n] += cycles;
        self.is_unreported = true;
        self.free_cycles.fetch_add(cycles, Ordering::Relaxed);
        cycles
    }
}

fn accelerated(bench: &str) -> (Simulation, Output, Arc<AtomicU64>) {
    let (simulation, output) = start(&format!("{COUNTER} {bench}"), |_| {});
    let offset = |var| simulation.program().layout().offset(VarId(var)).unwrap();
    let free_cycles = Arc::new(AtomicU64::new(0));
    let counter = Counter {
        clk: offset(0),
        n: offset(1),
        was_high: false,
        pending: None,
        is_unreported: false,
        bench: Bench { clocks: vec![VarId(0)], ..Bench::default() },
        free_cycles: free_cycles.clone(),
    };
    simulation.accelerators().send(Box::new(counter)).unwrap();
    (simulation, output, free_cycles)
}

/// Returns how many cycles ran without the scheduler.
#[track_caller]
fn check(bench: &str, expected: &str) -> u64 {
    crate::harness::check(&format!("{COUNTER} {bench}"), expected);
    let (mut simulation, output, free_cycles) = accelerated(bench);
    simulation.run().unwrap();
    assert_eq!(output.take(), expected);
    free_cycles.load(Ordering::Relaxed)
}

#[test]
fn free_cycles_stop_short_of_what_else_is_due() {
    let bench = format!("{CLOCK} (process thread (delay 64'd1005) (show n#1) (delay 64'd1001) (show n#1) {FINISH})");
    assert!(check(&bench, "100 201") > 190);
}

#[test]
fn a_thread_hears_of_the_last_free_cycle() {
    let bench =
        format!("{CLOCK} (process thread (wait (eq n#1 64'd2000)) (show NOW) {FINISH}) (process final (show next#2))");
    assert_eq!(check(&bench, "19995 2001"), 1999);
}

#[test]
fn a_thread_that_waits_for_the_clock_sees_every_edge() {
    let wait = "(while (lt %0 8'd50) (await (fall clk#0)) (assign %0 (add 8'd1 (mul %0 8'd1))))";
    let bench = format!("{CLOCK} (process thread (locals 8) {wait} (show n#1) (delay 64'd500) (show n#1) {FINISH})");
    assert!((30..50).contains(&check(&bench, "50 100")));
}

#[test]
fn a_clock_may_be_uneven_and_start_late() {
    let clock = "(while 1'd1 (update clk#0 1'd1) (delay 64'd2) (update clk#0 1'd0) (delay 64'd5))";
    let bench = format!(
        "(process thread (delay 64'd30) {clock}) (process thread (delay 64'd731) (show n#1) (show clk#0) {FINISH})"
    );
    assert!(check(&bench, "101 1") > 90);
}

#[test]
fn a_force_is_left_to_the_interpreter() {
    let force = "(hold force next#2 64'd7) (delay 64'd100) (show n#1) (release force next#2)";
    let bench = format!("{CLOCK} (process thread (delay 64'd1000) {force} (delay 64'd1000) (show n#1) {FINISH})");
    assert!(check(&bench, "7 107") > 180);
}

#[test]
fn peeking_at_hidden_logic_detaches_for_a_while() {
    let (mut simulation, ..) = accelerated(CLOCK);
    simulation.run_until(1000).unwrap();
    assert_eq!(simulation.peek(VarId(1), &[]), Ok(Bits::from_u64(64, 100).into()));
    assert!(simulation.is_accelerated());
    assert_eq!(simulation.peek(VarId(2), &[]), Ok(Bits::from_u64(64, 101).into()));
    assert!(!simulation.is_accelerated());
    simulation.run_until(2000).unwrap();
    assert!(simulation.is_accelerated());
    assert_eq!(simulation.peek(VarId(1), &[]), Ok(Bits::from_u64(64, 200).into()));
}

#[test]
fn only_a_thread_that_does_nothing_else_is_a_clock() {
    let clocks = |body: &str| {
        let design: Design = format!("(fud3-ir 1) {COUNTER} (process thread (while 1'd1 {body}))").parse().unwrap();
        free_clocks(&design)
    };
    assert_eq!(clocks("(assign clk#0 (not clk#0)) (delay 64'd1)"), [VarId(0)]);
    assert_eq!(clocks("(assign clk#0 (not clk#0)) (delay n#1)"), []);
    assert_eq!(clocks("(assign clk#0 (not clk#0)) (delay 64'd1) (assign n#1 64'd0)"), []);
    assert_eq!(clocks("(assign clk#0 1'd1) (delay 64'd1) (assign clk#0 1'd1) (delay 64'd1)"), []);
}
