//! Random properties on random traces: what the compiled assertions say, against the standard's formal semantics.
//!
//! `FUD3_PROPERTIES=N` tries N designs.

mod formula;
mod semantics;

use std::fmt::Write;

use self::formula::{Property, SIGNALS, Sequence};
use self::semantics::Word;
use crate::{compile, run_on_both};

const CYCLES: usize = 20;
const PER_DESIGN: usize = 10;

/// A design that shows the trace to `assertions`, and counts its edges in `cycle`.
fn bench(trace: &[u8], assertions: &str) -> String {
    let steps: String =
        trace.iter().map(|letter| format!("    s = {letter}; #1 clk = 1; #1 clk = 0; cycle++;\n")).collect();
    format!(
        "module t;\n  bit clk;\n  bit [{SIGNALS}-1:0] s;\n  int cycle;\n  \
         default clocking @(posedge clk); endclocking\n{assertions}  initial begin\n{steps}  end\nendmodule\n"
    )
}

/// Runs designs whose assertions `make` writes. It also gives the lines, as `CYCLE WHAT`, that each should print.
fn compare(make: impl Fn(&mut fastrand::Rng, &[u8], usize) -> (String, Vec<(usize, &'static str)>)) {
    let designs = std::env::var("FUD3_PROPERTIES").map_or(6, |count| count.parse().unwrap());
    let mut verdicts = 0;
    for seed in 0..designs {
        let rng = &mut fastrand::Rng::with_seed(seed);
        // Signals that are mostly high let long sequences match.
        let trace: Vec<_> = (0..CYCLES).map(|_| (rng.u8(..) | rng.u8(..) & rng.u8(..)) % (1 << SIGNALS)).collect();
        let made: Vec<_> = (0..PER_DESIGN).map(|number| make(rng, &trace, number)).collect();
        let text = bench(&trace, &made.iter().map(|(assertion, _)| assertion.as_str()).collect::<String>());
        let run = run_on_both(&compile(&text).unwrap_or_else(|error| panic!("{error}\n{text}")));
        assert_eq!(run.error, None, "{text}");
        for (number, (assertion, mut expected)) in made.into_iter().enumerate() {
            let own = run.printed.lines().filter_map(|line| line.strip_prefix(&format!("{number} "))?.split_once(' '));
            // What a strong operator says once the run is over is not a matter of this trace alone.
            let mut said: Vec<_> = own.map(|(cycle, what)| (cycle.parse().unwrap(), what)).collect();
            said.retain(|&(cycle, _)| cycle < CYCLES);
            said.sort_unstable();
            expected.sort_unstable();
            assert_eq!(said, expected, "seed {seed}, on {trace:?}:\n{assertion}");
            verdicts += said.len();
        }
    }
    assert!(verdicts > designs as usize * PER_DESIGN);
}

fn say(number: usize, what: &str) -> String {
    format!("$display(\"{number} %0d {what}\", cycle);")
}

/// A local variable keeps a property from becoming an automaton, so half of them get one.
fn declare(number: usize, kind: &str, body: &dyn std::fmt::Display) -> String {
    let mut text = format!("  {kind} p{number}; ");
    match (number % 2, kind) {
        (0, _) => write!(text, "{body};"),
        (_, "sequence") => write!(text, "int v; (1, v = 1) ##0 {body};"),
        _ => write!(text, "int v; (1, v = 1) |-> {body};"),
    }
    .unwrap();
    format!("{text} end{kind}\n")
}

#[test]
fn a_sequence_matches_where_the_semantics_says() {
    compare(|rng, trace, number| {
        let sequence = Sequence::random_nonempty(rng, 3, true);
        let word = Word { letters: trace, rest: false };
        let ends = (0..CYCLES).flat_map(|start| word.ends(&sequence, start));
        let cover = format!("  cover sequence (p{number}) {}\n", say(number, "matches"));
        (declare(number, "sequence", &sequence) + &cover, ends.map(|end| (end - 1, "matches")).collect())
    });
}

#[test]
fn an_attempt_passes_or_fails_in_the_cycle_that_the_semantics_says() {
    compare(|rng, trace, number| {
        let property = Property::random(rng, 3);
        let verdict = |start| {
            (start..CYCLES).find_map(|cycle| {
                let holds = |rest| Word { letters: &trace[..=cycle], rest }.satisfies(&property, start);
                let failure = (!holds(true)).then_some((cycle, "fails"));
                failure.or_else(|| holds(false).then_some((cycle, "passes")))
            })
        };
        let assertion =
            format!("  assert property (p{number}) {} else {}\n", say(number, "passes"), say(number, "fails"));
        (declare(number, "property", &property) + &assertion, (0..CYCLES).filter_map(verdict).collect())
    });
}
