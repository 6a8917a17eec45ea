//! The main job from an empty cache, with new data and with nothing changed, beside Icarus.
//!
//! Icarus is given the Verilog and the hex files ready-made, while fud3 starts from Calyx and JSON.

mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Run, median};
use serde_json::{Value, json};

const ROUNDS: usize = 9;

struct Job {
    folder: tempfile::TempDir,
    /// Each memory's name and length. All have words of 32 bits.
    memories: Vec<(&'static str, usize)>,
}

impl Job {
    fn new(program: &str, memories: &[(&'static str, usize)]) -> Job {
        let job = Job { folder: tempfile::tempdir().unwrap(), memories: memories.into() };
        fs::write(job.file("p.futil"), program).unwrap();
        job.write_data(0);
        job
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write_data(&self, seed: usize) {
        let mut data = json!({});
        for &(name, length) in &self.memories {
            let words: Vec<_> = (0..length).map(|index| (index + seed).wrapping_mul(2_654_435_761) as u32).collect();
            let hex: String = words.iter().map(|word| format!("{word:x}\n")).collect();
            fs::write(self.file(&format!("{name}.dat")), hex).unwrap();
            data[name] = json!({"data": words, "format": {"numeric_type": "bitnum", "is_signed": false, "width": 32}});
        }
        fs::write(self.file("d.json"), data.to_string()).unwrap();
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Run {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.folder);
        command.env("XDG_CACHE_HOME", self.file("cache")).env("XDG_CONFIG_HOME", self.file("config"));
        common::run(&mut command)
    }

    fn fud3(&self) -> Run {
        self.run(env!("CARGO_BIN_EXE_fud3"), &["p.futil", "--to", "dat", "-s", "sim.data=d.json"])
    }

    /// The seconds that it takes to compile and run.
    fn icarus(&self) -> f64 {
        let harness = Path::new(env!("CARGO_MANIFEST_DIR")).join("stdlib/library/tb.sv");
        let arguments = ["-g2012", "-s", "toplevel", "-o", "sim.vvp", "design.sv", harness.to_str().unwrap()];
        self.run("iverilog", &arguments).seconds + self.run("vvp", &["-n", "sim.vvp", "+DATA=."]).seconds
    }

    fn assert_agreement(&self) {
        self.run(env!("CARGO_BIN_EXE_fud3"), &["p.futil", "--to", "verilog-noverify", "-o", "design.sv"]);
        self.icarus();
        let ours: Value = serde_json::from_str(&self.fud3().stdout).unwrap();
        assert_eq!(fs::read_to_string(self.file("status")).unwrap(), format!("done {}\n", ours["cycles"]));
        for (name, _) in &self.memories {
            let hex = fs::read_to_string(self.file(&format!("{name}.out"))).unwrap();
            let words: Vec<_> = hex.lines().filter_map(|line| u32::from_str_radix(line, 16).ok()).collect();
            assert_eq!(ours["memories"][name], json!(words));
        }
    }
}

fn race(name: &str, job: &Job) {
    job.assert_agreement();
    let round = |seed| {
        fs::remove_dir_all(job.file("cache")).unwrap();
        let empty = job.fud3().seconds * 1000.0;
        let icarus = job.icarus() * 1000.0;
        job.write_data(seed);
        [empty, job.fud3().seconds * 1000.0, job.fud3().seconds * 1000.0, icarus, icarus / empty]
    };
    let rounds: Vec<_> = (1..=ROUNDS).map(round).collect();
    let [empty, new_data, unchanged, icarus, ratio] =
        [0, 1, 2, 3, 4].map(|at| median(rounds.iter().map(|round| round[at])));
    println!(
        "{name}: empty cache {empty:.1} ms, new data {new_data:.1} ms, nothing changed {unchanged:.1} ms; \
         Icarus {icarus:.1} ms, {ratio:.2} times the empty cache"
    );
}

/// A running product over a memory of `length` words, whose first `steps` are unrolled.
fn unrolled(steps: usize, length: usize) -> String {
    let bits = length.next_power_of_two().ilog2().max(1);
    let each = |text: &dyn Fn(usize) -> String| (0..steps).map(text).collect::<String>();
    let cells = each(&|n| format!("mul{n} = std_mult_pipe(32); "));
    let groups = each(&|n| {
        format!(
            "group multiply{n} {{ m.addr0 = {bits}'d{n}; mul{n}.left = m.read_data; mul{n}.right = mul{before}.out;
               mul{n}.go = 1'd1; multiply{n}[done] = mul{n}.done; }}
             group store{n} {{ m.addr0 = {bits}'d{n}; add.left = mul{n}.out; add.right = 32'd3;
               m.write_data = add.out; m.write_en = 1'd1; store{n}[done] = m.done; }}\n",
            before = (n + steps - 1) % steps,
        )
    });
    let control = each(&|n| format!("multiply{n}; store{n}; "));
    format!(
        "import \"primitives/binary_operators.futil\"; import \"primitives/memories/comb.futil\";
         component main() -> () {{
           cells {{ @external m = comb_mem_d1(32, {length}, {bits}); add = std_add(32); {cells} }}
           wires {{ {groups} }}
           control {{ seq {{ {control} }} }}
         }}"
    )
}

fn main() {
    let small = Job::new(include_str!("../examples/dot-product.futil"), &[("a", 8), ("b", 8), ("dot", 1)]);
    println!("dot product: {:.0} MB of memory from an empty cache", small.fud3().megabytes);

    let [fewer, more] = [100_000, 1_000_000].map(|words| {
        let job = Job::new(&unrolled(2, words), &[("m", words)]);
        median((1..=3).map(|seed| {
            job.write_data(seed);
            job.fud3().seconds * 1000.0
        }))
    });
    println!("new data: 100,000 words {fewer:.0} ms, 1,000,000 words {more:.0} ms, {:.1} times as long", more / fewer);

    race("dot product", &small);
    race("256 multipliers", &Job::new(&unrolled(256, 256), &[("m", 256)]));
}
