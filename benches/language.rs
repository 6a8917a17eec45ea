//! How checking, planning and lowering grow with a description, and how soon the REPL answers after an edit.

mod common;

use std::fmt::Write as _;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use common::{median, run};

const ROUNDS: usize = 7;

/// A graph with three ops a state, each of which reads one or two earlier states.
fn describe(ops: usize) -> String {
    let states = ops / 3;
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = String::new();
    for state in 0..states {
        let _ = writeln!(text, "state s{state} {{ extensions = [\"s{state}\"]; }}");
    }
    for op in 0..ops {
        let made = op % (states - 1) + 1;
        let first = random.usize(0..made);
        let second = random.usize(0..made);
        let (ports, files) = match first != second && random.bool() {
            true => (format!("a : s{first}, b : s{second}"), "${a} ${b}"),
            false => (format!("a : s{first}"), "${a}"),
        };
        let cost = random.usize(1..5);
        let run = format!("`(echo op{op} v0; cat {files}) > ${{out}}`");
        let _ = writeln!(text, "op op{op} ({ports}) -> (out : s{made}) {{ cost = {cost}; run = {run}; }}");
    }
    text + &format!("target last = derive {{ from = s0 ./x.s0; to = s{}; }};\n", states - 1)
}

fn project(description: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("build.fud"), description).unwrap();
    folder
}

fn fud3(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fud3"));
    command.current_dir(folder).stdout(Stdio::piped());
    for variable in ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"] {
        command.env(variable, folder.join("home"));
    }
    command
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

fn check_and_plan(ops: usize) -> f64 {
    let folder = project(&describe(ops));
    let last = format!("s{}", ops / 3 - 1);
    let runs = [(); ROUNDS].map(|()| run(fud3(folder.path()).args(["x.s0", "--to", &last, "-m", "plan"])));
    assert!(runs[0].stdout.contains(&format!(".{last}")), "no plan");
    let time = median(runs.iter().map(|run| run.seconds * 1000.0));
    println!("{ops} ops: checked and planned in {time:.1} ms and {:.0} MB", runs[0].megabytes);
    time
}

/// The time to evaluate, plan and lower `width` derivations of two steps each, and to list the commands.
fn sweep(width: usize) -> f64 {
    let folder = project(&format!(
        "state a {{ }} state b {{ }} state c {{ }}
         op one (src : a) -> (out : b) {{ run = `sort ${{src}} > ${{out}}`; }}
         op two (src : b) -> (out : c) {{ run = `tac ${{src}} > ${{out}}`; }}
         target all = map (n: derive {{ from = a ./in/${{n}}; to = c; }}) (range 0 {width});"
    ));
    let list = || {
        let output = fud3(folder.path()).args(["build", "-m", "cmds"]).output().unwrap();
        let listed = [output.stdout, output.stderr].concat();
        assert_eq!(String::from_utf8_lossy(&listed).matches("tac ").count(), width);
    };
    median((0..ROUNDS).map(|_| milliseconds(list)))
}

/// The time to the REPL's first plan, and to its next after one op's command has changed.
fn first_and_after_edit(description: &str) -> (f64, f64) {
    let folder = project(description);
    let start = Instant::now();
    let mut repl = fud3(folder.path()).arg("repl").stdin(Stdio::piped()).spawn().unwrap();
    let mut input = repl.stdin.take().unwrap();
    let mut lines = BufReader::new(repl.stdout.take().unwrap()).lines();
    let mut plan = || {
        writeln!(input, ":plan last").unwrap();
        assert!(lines.any(|line| line.unwrap().contains("out/last")), "no plan");
    };
    plan();
    let first = start.elapsed().as_secs_f64() * 1000.0;
    let after_edit = median((1..=ROUNDS).map(|round| {
        let edited = description.replace("op1500 v0", &format!("op1500 version {round}"));
        fs::write(folder.path().join("build.fud"), edited).unwrap();
        milliseconds(&mut plan)
    }));
    drop(input);
    assert!(repl.wait().unwrap().success());
    (first, after_edit)
}

fn main() {
    let [fewer, more] = [3_000, 30_000].map(check_and_plan);
    println!("ten times the ops take {:.1} times as long", more / fewer);

    let [fewer, more] = [5_000, 50_000].map(sweep);
    println!("sweep: 5,000 wide {fewer:.1} ms, 50,000 wide {more:.1} ms, {:.1} times as long", more / fewer);

    let description = describe(3_000);
    let sessions: Vec<_> = (0..ROUNDS).map(|_| first_and_after_edit(&description)).collect();
    let first = median(sessions.iter().map(|it| it.0));
    let later = median(sessions.iter().map(|it| it.1));
    println!(
        "REPL, 3000 ops: first answer {first:.1} ms, after an edit {later:.1} ms, {:.2} of the first",
        later / first
    );
}
