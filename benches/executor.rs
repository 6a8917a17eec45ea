//! The executor beside Ninja, and at scale: `cargo bench --bench executor [race | scale | large | observe]`.
//!
//! Every figure is the wall time of a whole process, with the sandbox and the cache on.

#[expect(dead_code, reason = "nothing here prints")]
mod common;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use common::{Run, median, run};

const ROUNDS: usize = 7;

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, bench) in [("race", race as fn()), ("scale", scale), ("large", large), ("observe", observe)] {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            bench();
        }
    }
}

/// Files that are each sorted and then reversed, described for both fud3 and Ninja.
struct Project(tempfile::TempDir);

impl Project {
    fn new(actions: usize) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        let width = actions / 2;
        let description = format!(
            r#"state a {{ extensions = ["a"]; }} state b {{ extensions = ["b"]; }} state c {{ extensions = ["c"]; }}
            op order (src : a) -> (out : b) {{ run = `sort ${{src}} > ${{out}}`; }}
            op flip (src : b) -> (out : c) {{ run = `tac ${{src}} > ${{out}}`; }}
            target all = map (n: derive {{ from = a ./in/${{n}}.a; to = c; }}) (range 0 {width});"#
        );
        project.write("build.fud", &description);
        let mut ninja = "rule order\n  command = sort $in > $out\nrule flip\n  command = tac $in > $out\n".to_owned();
        for n in 0..width {
            project.write(&format!("in/{n}.a"), &format!("z\n{n}\n"));
            ninja += &format!("build ninja/{n}.b: order in/{n}.a\nbuild ninja/{n}.c: flip ninja/{n}.b\n");
        }
        project.write("build.ninja", &ninja);
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("project").join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn clean(&self) {
        for folder in ["../cache", "out", "ninja"] {
            let _ = fs::remove_dir_all(self.path(folder));
        }
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(self.path(""));
        command.env("XDG_CACHE_HOME", self.0.path().join("cache")).env("XDG_CONFIG_HOME", self.0.path().join("config"));
        // Cargo's libraries would slow the start of each of Ninja's commands, and of none of ours.
        command.env_remove("LD_LIBRARY_PATH").env_remove("MAKEFLAGS").env("LC_ALL", "C");
        command
    }

    fn fud3(&self, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_fud3"), arguments)
    }
}

fn race() {
    if Command::new("ninja").arg("--version").output().is_err() {
        return println!("The race is skipped: `ninja` is not on PATH.\n");
    }
    println!("| Race | fud3 | Ninja | Ninja's time over fud3's |\n|---|---|---|---|");
    let row = |name: &str, project: &Project, prepare: &dyn Fn(usize)| {
        let pair = |round| {
            prepare(round);
            let times =
                (run(&mut project.fud3("build -j 4")).seconds, run(&mut project.command("ninja", "-j 4")).seconds);
            assert_eq!(fs::read(project.path("out/all/7.c")).unwrap(), fs::read(project.path("ninja/7.c")).unwrap());
            times
        };
        // The first pair only warms up.
        let pairs: Vec<_> = (0..=ROUNDS).map(pair).collect::<Vec<_>>().split_off(1);
        let of = |pick: fn(&(f64, f64)) -> f64| median(pairs.iter().map(pick));
        println!("| {name} | {:.3} s | {:.3} s | {:.2}× |", of(|p| p.0), of(|p| p.1), of(|p| p.1 / p.0));
    };
    let wide = Project::new(10_000);
    let narrow = Project::new(2_000);
    row("10,000 actions, nothing to do", &wide, &|_| {});
    row("10,000 actions, one edit", &wide, &|round| wide.write("in/7.a", &format!("round {round}\n")));
    row("2,000 actions from nothing", &narrow, &|_| narrow.clean());
    println!();
}

fn scale() {
    println!("| Actions | From nothing | Peak memory | Nothing to do |\n|---|---|---|---|");
    for actions in [10_000, 100_000] {
        let project = Project::new(actions);
        let Run { seconds: first, megabytes: memory, .. } = run(&mut project.fud3("build"));
        let again = median((0..ROUNDS).map(|_| run(&mut project.fud3("build")).seconds));
        println!("| {actions} | {first:.1} s | {memory:.0} MB | {again:.3} s |");
    }
    println!();
}

fn large() {
    const SIZE: u64 = 2_000_000_000;
    let project = Project::new(0);
    let description = r#"state a { extensions = ["a"]; } state b { extensions = ["b"]; }
        op copy (src : a) -> (out : b) { run = `cp ${src} ${out}`; }"#;
    project.write("build.fud", description);
    let mut file = fs::File::create(project.path("large.a")).unwrap();
    (0..SIZE / 1_000_000).for_each(|n| file.write_all(&vec![n as u8; 1_000_000]).unwrap());
    let Run { seconds: time, megabytes: memory, .. } = run(&mut project.fud3("large.a -o large.b"));
    assert_eq!(project.path("large.b").metadata().unwrap().len(), SIZE);
    println!("A 2 GB file passes through one step in {time:.1} s, with {memory:.0} MB of memory at the peak.");
}

/// What it costs to see each file that a command opens: by fud3's seccomp listener, and by ptrace as strace uses it.
fn observe() {
    const OPENS: usize = 200_000;
    if Command::new("strace").arg("-V").output().is_err() {
        return println!("The cost of observing is skipped: `strace` is not on PATH.");
    }
    let project = Project::new(0);
    let description = r#"state a { extensions = ["a"]; } state b { extensions = ["b"]; }
        op open (src : a) -> (out : b) { run = `bash ${src} > ${out}`; }"#;
    project.write("build.fud", description);
    project.write("open.a", &format!("for ((i = 0; i < {OPENS}; i++)); do exec 3< /bin/sh; done"));
    println!("\n| Observer | Time | Added to each `openat` |\n|---|---|---|");
    let time = |mut command: Command| median((0..3).map(|_| run(&mut command).seconds));
    let alone = time(project.command("bash", "open.a"));
    let listened = time(project.fud3("open.a --to b --force-rebuild"));
    let traced = time(project.command("strace", "-f --seccomp-bpf -e trace=%file -o /dev/null bash open.a"));
    for (name, seconds) in [("None", alone), ("fud3", listened), ("ptrace, behind a seccomp filter", traced)] {
        println!("| {name} | {seconds:.2} s | {:.1} µs |", (seconds - alone) * 1e6 / OPENS as f64);
    }
}
