//! A long run to a breakpoint in the REPL, beside the same run with none. Both start from an empty cache.

#[expect(dead_code, reason = "memory is not measured here")]
mod common;

use std::fs::{self, File};
use std::process::Command;

use common::{Run, median};

const ROUNDS: usize = 5;

/// So small that the watching is a large part of the work.
const COUNTER: &str = "
module bench;
  logic clk = 0;
  always #1 clk = !clk;
  logic [31:0] n = 0, x = 1;
  wire [31:0] next = n + 1;
  always @(posedge clk) begin
    n <= next;
    x <= x * 1664525 + 1013904223;
    if (n == 1_000_000_000) begin $display(x); $finish(0); end
  end
endmodule";

const COLLATZ: &str = include_str!("simulator/calyx/collatz.futil");
const COLLATZ_ROUNDS: u32 = 5_000;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let memory = |words: Vec<u32>| serde_json::json!({"data": words, "format": {"numeric_type": "bitnum", "is_signed": false, "width": 32}});
    let data = serde_json::json!({"data": memory((1..=256).collect()), "rounds": memory(vec![COLLATZ_ROUNDS])});
    write("counter.sv", COUNTER);
    write("p.futil", COLLATZ);
    write("p.data", &data.to_string());
    let fud3 = |arguments: &str, script: &str| -> Run {
        write("script", script);
        let cache = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_fud3"));
        command
            .args(arguments.split(' '))
            .current_dir(&folder)
            .stdin(File::open(folder.path().join("script")).unwrap());
        common::run(command.env("XDG_CACHE_HOME", cache.path()).env("XDG_CONFIG_HOME", cache.path()))
    };

    let last_round = format!("round == {COLLATZ_ROUNDS}");
    let races = [
        ("counter.sv", "sim counter.sv", "next == 1_000_000_000"),
        ("p.futil p.data", "-q p.futil --to dat -s sim.data=p.data", &last_round),
    ];
    println!("| Design | Plain run | To a breakpoint | Share of the plain run's speed |\n|---|--:|--:|--:|");
    for (design, plain, condition) in races {
        let pair = |_| {
            let stopped = fud3("repl -q", &format!(":sim {design}\nbreak {condition}\nrun\nexpect {condition}\n"));
            assert!(stopped.stdout.contains("breakpoint 1, "), "{}", stopped.stdout);
            (fud3(plain, "").seconds, stopped.seconds)
        };
        let pairs: Vec<_> = (0..ROUNDS).map(pair).collect();
        let plain = median(pairs.iter().map(|pair| pair.0));
        let stopped = median(pairs.iter().map(|pair| pair.1));
        let ratio = median(pairs.iter().map(|(plain, stopped)| plain / stopped));
        println!("| `{design}` | {plain:.2} s | {stopped:.2} s | {ratio:.2}× |");
    }
}
