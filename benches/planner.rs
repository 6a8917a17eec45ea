//! How long `-m plan` takes: on the standard library, and on generated descriptions of growing size.

mod common;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

const RUNS: usize = 5;

/// Three ops make each state, from one or two earlier ones that are at most `reach` states back.
fn description(ops: usize, reach: usize) -> String {
    let (states, mut rng) = (ops / 3, fastrand::Rng::with_seed(1));
    let mut text = String::new();
    for state in 0..=states {
        writeln!(text, "state s{state} {{ extensions = [\"s{state}\"]; }}").unwrap();
    }
    for op in 0..ops {
        let made = op % states + 1;
        let [a, b] = [(); 2].map(|()| rng.usize(made.saturating_sub(reach)..made));
        let (ports, files) =
            if a == b || rng.bool() { (format!("a : s{a}"), "${a}") } else { (format!("a : s{a}, b : s{b}"), "${a} ${b}") };
        let body = format!("cost = {}; run = `cat {files} > ${{out}}`;", rng.u32(1..5));
        writeln!(text, "op op{op} ({ports}) -> (out : s{made}) {{ {body} }}").unwrap();
    }
    text
}

/// Prints a row, and gives its time.
fn measure(folder: &Path, label: &str, arguments: &str) -> f64 {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fud3"));
    command.args(arguments.split(' ')).current_dir(folder).env("XDG_CONFIG_HOME", folder);
    let runs: Vec<_> = (0..RUNS).map(|_| common::run(&mut command)).collect();
    let seconds = common::median(runs.iter().map(|run| run.seconds));
    let (lines, megabytes) = (runs[0].stdout.lines().count(), runs[0].megabytes);
    println!("{label:<34}{:>9.1} ms{megabytes:>7.0} MB{lines:>7} lines", seconds * 1e3);
    seconds
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    measure(folder, "start-up alone (--version)", "--version");
    measure(folder, "library: calyx to dat", "x.futil --to dat -m plan");
    measure(folder, "library: through icarus to jq", "x.futil --to jq --through icarus -m plan");
    for (shape, reach) in [("shallow", usize::MAX), ("deep", 20)] {
        let [small, large] = [3_000, 30_000].map(|ops| {
            std::fs::write(folder.join("build.fud"), description(ops, reach)).unwrap();
            measure(folder, &format!("{ops} ops, {shape}"), &format!("x.s0 --to s{} -m plan", ops / 3))
        });
        println!("  ten times the ops take {:.1} times as long", large / small);
    }
}
