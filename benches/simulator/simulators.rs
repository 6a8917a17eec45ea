//! How each simulator is run.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use sha2::{Digest, Sha256};

use crate::common::{Run, run};
use crate::designs::{Clocking, Design, own_file};

/// Verilator at its fastest on one thread: no X, and code for this processor.
const TUNING: &str = "--cc --exe --build -j 0 -O3 --no-assert --x-assign fast --x-initial fast \
    -MAKEFLAGS OPT_FAST=-O3 -MAKEFLAGS OPT_GLOBAL=-O2 -CFLAGS -march=native \
    -Wno-fatal -Wno-lint -Wno-style --prefix Vbench";

impl Design {
    pub fn fud3(&self) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_fud3"));
        command.env("XDG_CACHE_HOME", self.file("cache")).env("XDG_CONFIG_HOME", self.file("config"));
        command
    }

    /// Empties fud3's cache.
    pub fn forget(&self) {
        fs::create_dir_all(self.file("cache")).and_then(|()| fs::remove_dir_all(self.file("cache"))).unwrap();
    }

    /// In two states, as Verilator has them, unless the flags say otherwise.
    pub fn simulate(&self, flags: &[&str]) -> Run {
        run(self
            .fud3()
            .args(["sim", "--two-state"])
            .args(self.top())
            .args(flags)
            .args(self.sources_and_checks())
            .args(&self.plusargs))
    }

    /// Compiles once and runs with several seeds, from an empty cache. The output is that of the last run.
    pub fn sweep(&self, runs: u32, jobs: u32) -> Run {
        let (bench, rest) = self.sources.split_last().unwrap();
        fs::copy(bench, self.file("bench.sv")).unwrap();
        let flags: String = rest.iter().map(|flag| format!("{flag:?}, ")).collect();
        let description = format!(
            r#"target sweep = map (seed: derive {{
                 from = verilog ./bench.sv;
                 to = bench-log;
                 set = {{ sim = {{ flags = [{flags}"--top", "bench", "--two-state"]; plusargs = ["{}", "+SEED=${{seed}}"]; }}; }};
               }}) (range 0 {runs});"#,
            self.plusargs[0]
        );
        fs::write(self.file("build.fud"), description).unwrap();
        self.forget();
        let built = run(self.fud3().args(["build", "-q", "-j", &jobs.to_string()]));
        Run { stdout: fs::read_to_string(self.file(&format!("out/sweep/{}.log", runs - 1))).unwrap(), ..built }
    }

    /// Calyx's library checks addresses only for Verilator, so fud3 claims to be that, to do the same work.
    fn sources_and_checks(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().map(String::as_str).chain(self.is_calyx.then_some("-DVERILATOR"))
    }
}

/// Compiles and runs.
pub fn icarus(design: &Design) -> Run {
    let compiled =
        run(design.command("iverilog").args(["-g2012", "-s", "bench", "-o", "bench.vvp"]).args(&design.sources));
    let ran = run(design.command("vvp").args(["-n", "bench.vvp"]).args(&design.plusargs));
    Run { seconds: compiled.seconds + ran.seconds, ..ran }
}

pub struct Verilated {
    program: PathBuf,
    pub build_megabytes: f64,
}

impl Verilated {
    /// Builds the design, unless the same has been built before.
    pub fn new(design: &Design, traces: bool) -> Self {
        let mut words: Vec<String> = TUNING.split_whitespace().map(String::from).collect();
        words.extend(traces.then(|| "--trace-fst".into()));
        words.extend(match design.clocking {
            Clocking::Port => vec!["--no-timing".into(), "-DCLOCK_FROM_OUTSIDE".into(), own_file("rtl/clock_loop.cpp")],
            Clocking::Delays => vec!["--timing".into(), "--main".into()],
        });
        words.extend(design.top().iter().map(|&word| word.into()));
        words.extend(design.sources.iter().cloned());
        let mut digest = Sha256::new_with_prefix(run(Command::new("verilator").arg("--version")).stdout);
        digest.update(words.join(" "));
        digest.update(include_str!("rtl/clock_loop.cpp"));
        digest.update(run(design.fud3().args(["sim", "-E"]).args(&design.sources)).stdout);
        let name: String = digest.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect();

        let folder = crate::kept().join("verilated").join(name);
        let record = folder.join("megabytes");
        if !record.exists() {
            fs::create_dir_all(&folder).unwrap();
            let build = run(design.command("verilator").args(&words).arg("-Mdir").arg(&folder));
            fs::write(&record, build.megabytes.to_string()).unwrap();
        }
        Self { program: folder.join("Vbench"), build_megabytes: fs::read_to_string(record).unwrap().parse().unwrap() }
    }

    pub fn run(&self, design: &Design) -> Run {
        run(design.command(&self.program).args(&design.plusargs))
    }
}
