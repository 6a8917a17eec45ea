//! What a pure DPI call from a clocked block costs: `cargo bench --bench dpi`. It needs a C compiler.
//!
//! One design runs with a small function in SystemVerilog, and with the same function in C.

#[expect(dead_code, reason = "memory is not measured here")]
mod common;

use std::process::Command;

use common::{median, run};

const CYCLES: u64 = 50_000_000;
const ROUNDS: usize = 5;

const BENCH: &str = r#"
module bench;
`ifdef IN_C
  import "DPI-C" pure function int unsigned mix(int unsigned sum, int unsigned word);
`else
  function automatic int unsigned mix(int unsigned sum, int unsigned word);
    return sum * 33 ^ word;
  endfunction
`endif
  logic clk = 0;
  always #1 clk = !clk;
  logic [31:0] cycle = 0, sum = 0;
  always @(posedge clk) begin
    cycle <= cycle + 1;
    sum <= mix(sum, cycle);
    if (cycle == `CYCLES) begin
      $display("%h", sum);
      $finish(0);
    end
  end
endmodule
"#;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("bench.sv"), BENCH).unwrap();
    let function = "unsigned mix(unsigned sum, unsigned word) { return sum * 33 ^ word; }\n";
    std::fs::write(folder.path().join("mix.c"), function).unwrap();
    let simulate = |words: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fud3"));
        command.current_dir(&folder).env("XDG_CACHE_HOME", folder.path().join("cache"));
        run(command.args(["sim", "bench.sv", &format!("-DCYCLES={CYCLES}")]).args(words))
    };
    let pair = |_| {
        let without = simulate(&[]);
        let with = simulate(&["-DIN_C", "mix.c"]);
        assert_eq!(with.stdout, without.stdout, "the two sides disagree");
        [without.seconds, with.seconds, with.seconds - without.seconds].map(|seconds| seconds * 1e9 / CYCLES as f64)
    };
    // The first pair fills the cache.
    let pairs: Vec<_> = (0..=ROUNDS).map(pair).collect();
    let [without, with, call] = [0, 1, 2].map(|column| median(pairs[1..].iter().map(|pair| pair[column])));
    println!("A cycle takes {without:.1} ns without C and {with:.1} ns with it, so a call costs {call:.1} ns.");
}
