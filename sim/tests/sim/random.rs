//! Random designs: optimized machine code and WebAssembly against the interpreter, and that against Icarus.
//!
//! `SEEDS=1000..21000` chooses other designs, for a longer run. A design that fails is reduced and printed.

mod bench;
mod design;
mod expr;
mod mixed;
mod reduce;
mod stepped;

use std::collections::HashMap;
use std::ops::Range;
use std::process::Command;

use fud3_sim::{Engine, Settings};

use crate::{compile, optimized, run};

/// How many designs Icarus runs at once.
const BATCH: usize = 25;
/// How many failures are worth reducing in one run.
const REDUCED: usize = 3;

pub fn seeds(default: Range<u64>) -> Vec<u64> {
    let Ok(range) = std::env::var("SEEDS") else { return default.collect() };
    let (start, end) = range.split_once("..").expect("SEEDS is START..END");
    (start.parse().unwrap()..end.parse().unwrap()).collect()
}

/// Lines in a fixed order, since processes of one time step may print in any.
fn sorted<'a>(lines: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut lines: Vec<_> = lines.into_iter().map(str::to_owned).collect();
    lines.sort();
    lines
}

/// What a design prints on each engine; an error or a panic counts as a line.
fn ours(text: &str) -> Result<[Vec<String>; 2], String> {
    let design = compile(text).map_err(|error| error.to_string())?;
    Ok([Settings::new().engine(Engine::Interpreter), optimized()].map(|settings| {
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(&design, settings))) {
            Ok(run) => sorted(run.printed.lines().chain(run.error.as_deref())),
            Err(_) => vec!["panicked".to_owned()],
        }
    }))
}

/// What Icarus prints, or `None` if it refuses the text, crashes or hangs.
fn icarus(text: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("t.sv"), text).unwrap();
    // Icarus hangs on a few designs, so it gets only so many seconds of processor time.
    let script = "ulimit -t 5 && iverilog -g2012 -gstrict-expr-width t.sv && exec vvp -n a.out";
    let output = Command::new("sh").args(["-c", script]).current_dir(&folder).output().unwrap();
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// What Icarus prints for each design that it can run. A batch that it refuses is halved.
fn icarus_by_seed(seeds: &[u64]) -> HashMap<u64, Vec<String>> {
    let text: String = seeds.iter().map(|&seed| design::design(seed)).collect();
    match icarus(&text) {
        Some(printed) => {
            let own = |seed| sorted(printed.lines().filter(|line| line.starts_with(&format!("{seed} "))));
            seeds.iter().map(|&seed| (seed, own(seed))).collect()
        }
        None if seeds.len() == 1 => HashMap::new(),
        None => seeds.chunks(seeds.len().div_ceil(2)).flat_map(icarus_by_seed).collect(),
    }
}

#[derive(Default)]
struct Faults(Vec<u64>);

impl Faults {
    /// `results` gives the two results for a text, if it still compiles.
    fn add(&mut self, seed: u64, text: String, names: [&str; 2], results: impl Fn(&str) -> Option<[Vec<String>; 2]>) {
        self.0.push(seed);
        eprintln!("seed {seed}: {} differs from {}", names[0], names[1]);
        if self.0.len() > REDUCED {
            return;
        }
        let text = reduce::reduce(text, |text| results(text).is_some_and(|[a, b]| a != b));
        let [a, b] = results(&text).unwrap_or_default();
        let only = |a: &[String], b: &[String]| a.iter().find(|line| !b.contains(line)).cloned().unwrap_or_default();
        eprintln!("{text}{}: {}\n{}: {}\n", names[0], only(&a, &b), names[1], only(&b, &a));
    }

    /// Returns what the interpreter prints.
    fn compare_engines(&mut self, seed: u64, text: String) -> Vec<String> {
        let [interpreted, compiled] = ours(&text).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        if interpreted != compiled {
            self.add(seed, text, ["the interpreter", "machine code"], |text| ours(text).ok());
        }
        interpreted
    }

    fn assert_none(&self) {
        assert!(self.0.is_empty(), "{} seeds failed: {:?}", self.0.len(), self.0);
    }
}

#[test]
fn machine_code_agrees_with_the_interpreter() {
    let mut faults = Faults::default();
    for seed in seeds(0..60) {
        let printed = faults.compare_engines(seed, design::design(seed));
        assert!(printed.contains(&format!("{seed} count 50")), "seed {seed} ended early: {printed:?}");
    }
    faults.assert_none();
}

#[test]
fn machine_code_agrees_with_the_interpreter_on_delays() {
    let mut faults = Faults::default();
    for seed in seeds(200..240) {
        let printed = faults.compare_engines(seed, design::with_delays(seed));
        assert!(printed.iter().any(|line| line.starts_with(&format!("{seed} count"))), "seed {seed}: {printed:?}");
    }
    faults.assert_none();
}

#[test]
fn machine_code_agrees_with_the_interpreter_where_the_two_share_a_design() {
    let mut faults = Faults::default();
    for seed in seeds(0..80) {
        let printed = faults.compare_engines(seed, mixed::design(seed));
        assert!(printed.contains(&"count 60".to_owned()), "seed {seed} ended early: {printed:?}");
    }
    faults.assert_none();
}

#[test]
fn the_clock_loop_runs_a_bench_as_the_scheduler_does() {
    let mut faults = Faults::default();
    for seed in seeds(0..16) {
        let printed = faults.compare_engines(seed, bench::design(seed));
        assert!(printed.contains(&"done".to_owned()), "seed {seed} ended early: {printed:?}");
    }
    faults.assert_none();
}

#[test]
fn blocks_alone_agree_with_the_interpreter() {
    for seed in seeds(300..306) {
        for text in [design::design(seed), design::with_delays(seed), mixed::design(seed), bench::design(seed)] {
            let design = compile(&text).unwrap();
            let reference = run(&design, Settings::new().engine(Engine::Interpreter));
            assert_eq!(run(&design, optimized().without("clock-loop")), reference, "seed {seed}:\n{text}");
        }
    }
}

#[test]
fn webassembly_agrees_with_the_interpreter() {
    let mut faults = Faults::default();
    for seed in seeds(0..30) {
        let [interpreted, compiled] =
            stepped::histories(&design::design(seed)).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(interpreted.iter().any(|line| line.ends_with(".count is 00110010")), "seed {seed} ended early");
        if interpreted != compiled {
            faults.add(seed, design::design(seed), ["the interpreter", "WebAssembly"], |text| {
                stepped::histories(text).ok()
            });
        }
    }
    faults.assert_none();
}

#[test]
fn both_engines_record_the_same_waveform() {
    let folder = tempfile::tempdir().unwrap();
    for seed in seeds(100..120) {
        let design = compile(&design::design(seed)).unwrap();
        let [interpreted, compiled] = [Settings::new().engine(Engine::Interpreter), optimized()].map(|settings| {
            let path = folder.path().join("t.vcd");
            run(&design, settings.waveform(&path));
            std::fs::read_to_string(path).unwrap()
        });
        assert!(interpreted.lines().filter(|line| line.starts_with('#')).count() > 50, "seed {seed} ended early");
        assert_eq!(interpreted.lines().zip(compiled.lines()).find(|(a, b)| a != b), None, "seed {seed}");
        assert_eq!(interpreted.len(), compiled.len(), "seed {seed}");
    }
}

#[test]
fn both_engines_agree_with_icarus() {
    if !crate::have("iverilog") {
        return;
    }
    let seeds = seeds(60..85);
    let mut faults = Faults::default();
    let mut compared = 0;
    for batch in seeds.chunks(BATCH) {
        let theirs = icarus_by_seed(batch);
        compared += theirs.len();
        for &seed in batch {
            let interpreted = faults.compare_engines(seed, design::design(seed));
            if theirs.get(&seed).is_some_and(|theirs| *theirs != interpreted) {
                faults.add(seed, design::design(seed), ["the interpreter", "Icarus"], |text| {
                    let ours = run(&compile(text).ok()?, Settings::new().engine(Engine::Interpreter));
                    let theirs = icarus(text).filter(|_| ours.error.is_none())?;
                    Some([sorted(ours.printed.lines()), sorted(theirs.lines())])
                });
            }
        }
    }
    eprintln!("Icarus ran {compared} of {} designs", seeds.len());
    faults.assert_none();
    assert!(compared * 10 >= seeds.len() * 9, "Icarus refused too many");
}
