//! `fud3 test` at scale: `cargo bench --bench regression`.

#[expect(dead_code, reason = "the summary is on standard error")]
mod common;

use std::fs;
use std::process::Command;

use common::{median, run};

const ROUNDS: usize = 7;

const BENCH: &str = r#"
module bench;
  logic clk = 0;
  logic [31:0] state = 0;
  int cycles = 0;
  initial state = $urandom;
  always #1 clk = !clk;
  always @(posedge clk) begin
    state <= state * 1664525 + 1013904223;
    cycles <= cycles + 1;
    if (cycles == `CYCLES) begin
      $display("PASS %h", state);
      $finish;
    end
  end
endmodule
"#;

/// One bench with many seeds, beside Ninja's idle build of as many steps.
struct Regression {
    folder: tempfile::TempDir,
    seeds: usize,
}

impl Regression {
    fn new(seeds: usize, cycles: usize) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let description = format!(
            "test smoke = map (seed: derive {{ from = verilog ./bench.sv; to = bench-log; set.sim.seed = seed; }}) (range 0 {seeds});"
        );
        let edges: String = (0..seeds).map(|seed| format!("build ninja/{seed}: touch bench.sv\n")).collect();
        fs::write(folder.path().join("build.fud"), description).unwrap();
        fs::write(folder.path().join("bench.sv"), format!("`define CYCLES {cycles}\n{BENCH}")).unwrap();
        fs::write(folder.path().join("build.ninja"), format!("rule touch\n  command = touch $out\n{edges}")).unwrap();
        Self { folder, seeds }
    }

    /// The seconds that `fud3 test` takes, and what it says.
    fn test(&self, flags: &[&str]) -> (f64, String) {
        let log = self.folder.path().join("stderr");
        let mut command = Command::new(env!("CARGO_BIN_EXE_fud3"));
        command.arg("test").args(flags).current_dir(self.folder.path()).stderr(fs::File::create(&log).unwrap());
        for variable in ["XDG_CACHE_HOME", "XDG_CONFIG_HOME"] {
            command.env(variable, self.folder.path().join("home"));
        }
        let seconds = run(command.env_remove("MAKEFLAGS").env_remove("CARGO_MAKEFLAGS")).seconds;
        let said = fs::read_to_string(log).unwrap();
        assert!(said.contains(&format!("{} passed, 0 failed", self.seeds)), "{said}");
        (seconds, said)
    }
}

fn cached() {
    let regression = Regression::new(10_000, 10);
    regression.test(&["-q"]);
    let seconds = median((0..ROUNDS).map(|_| {
        let (seconds, said) = regression.test(&[]);
        assert!(said.contains("(10000 from the cache)"), "{said}");
        seconds
    }));
    println!("10,000 cached cases answer in {seconds:.3} s");
    if Command::new("ninja").arg("--version").output().is_ok() {
        let ninja = || run(Command::new("ninja").current_dir(regression.folder.path())).seconds;
        ninja();
        let idle = median((0..ROUNDS).map(|_| ninja()));
        println!("that is {:.1} times Ninja's {idle:.3} s for 10,000 steps with nothing to do", seconds / idle);
    }
}

fn seeds() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let [one, all] = [1, cores].map(|jobs| {
        let (seconds, said) = Regression::new(1_000, 200_000).test(&["-v", "-j", &jobs.to_string()]);
        assert_eq!(said.matches("compile-bench").count(), 1);
        assert_eq!(said.matches("run-bench").count(), 1_000);
        seconds
    });
    println!(
        "1,000 seeds compile once, and take {one:.1} s on one core and {all:.1} s on {cores}: {:.2} times as fast",
        one / all
    );
}

fn main() {
    cached();
    seeds();
}
