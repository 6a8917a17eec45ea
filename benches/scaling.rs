//! How the simulator's compile grows with the design: `cargo bench --bench scaling [SHAPE]…`.
//!
//! Each shape is compiled at two sizes, with an empty cache, and runs for a few cycles. What an empty design costs is
//! taken off both, so that a ratio near 10 means linear growth.

mod common;

use std::fs;
use std::process::Command;

use common::{median, run};

const ROUNDS: usize = 3;

/// Makes a module `dut` from a clock and a word to a word, with this many parts.
type Shape = fn(usize) -> String;

/// Each with its smaller size.
const SHAPES: [(&str, Shape, usize); 6] = [
    ("instances", |size| instances(size, &format!("[23:0] w [{size} + 1]")), 1_000),
    ("one-vector", |size| instances(size, &format!("[{size}:0][23:0] w")), 1_000),
    ("modules", modules, 1_000),
    ("one-module", one_module, 1_000),
    ("one-block", one_block, 1_000),
    ("chain", chain, 2_000),
];

const PORTS: &str = "(input logic clk, input logic [15:0] in, output logic [15:0] out)";

const BENCH: &str = r#"
    module tb;
      logic clk = 0;
      always #1 clk = !clk;
      logic [15:0] in = 1, out;
      always @(posedge clk) in <= in + 16'd7;
      dut dut (.*);
      initial #8 begin $display("%h", out); $finish(0); end
    endmodule"#;

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let empty = ENGINES.map(|engine| measure(&chain(1), engine));
    println!(
        "| Shape | Parts | To the interpreter | Its memory | To machine code | Its memory |\n|---|--:|--:|--:|--:|--:|"
    );
    for (name, shape, size) in
        SHAPES.into_iter().filter(|shape| chosen.is_empty() || chosen.iter().any(|it| it == shape.0))
    {
        let [small, large] = [size, 10 * size].map(|size| ENGINES.map(|engine| measure(&shape(size), engine)));
        assert!(small[0].printed == small[1].printed && large[0].printed == large[1].printed, "the engines differ");
        let cells = (0..ENGINES.len()).map(|engine| growth(&empty[engine], &small[engine], &large[engine]));
        println!("| {name} | {size} → {} | {} |", 10 * size, cells.collect::<Vec<_>>().join(" | "));
    }
}

const ENGINES: [&str; 2] = ["interp", "jit"];

struct Cost {
    seconds: f64,
    megabytes: f64,
    printed: String,
}

fn measure(design: &str, engine: &str) -> Cost {
    let once = || {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("tb.sv"), [design, BENCH].concat()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_fud3"));
        command.args(["sim", "tb.sv", "--engine", engine]).current_dir(&folder);
        run(command.env("XDG_CACHE_HOME", folder.path().join("cache")).env("XDG_CONFIG_HOME", folder.path()))
    };
    let runs: Vec<_> = (0..ROUNDS).map(|_| once()).collect();
    Cost {
        seconds: median(runs.iter().map(|run| run.seconds)),
        megabytes: median(runs.iter().map(|run| run.megabytes)),
        printed: runs[0].stdout.clone(),
    }
}

/// The cells for time and for memory: each ratio, and the figure at the larger size.
fn growth(empty: &Cost, small: &Cost, large: &Cost) -> String {
    let ratio = |of: fn(&Cost) -> f64| (of(large) - of(empty)) / (of(small) - of(empty));
    let time = ratio(|cost| cost.seconds);
    let memory = ratio(|cost| cost.megabytes);
    format!("{time:.1}× ({:.2} s) | {memory:.1}× ({:.0} MB)", large.seconds, large.megabytes)
}

fn each(size: usize, part: impl Fn(usize) -> String) -> String {
    (0..size).map(|n| part(n) + "\n").collect()
}

/// A register with a little logic before it. Part `n` reads `from` and drives `to`.
fn stage(n: usize, from: &str, to: &str) -> String {
    format!(
        "logic [15:0] next{n}, state{n};
         always_comb if ({from}[0]) next{n} = state{n} + {from}; else next{n} = (state{n} >> 1) ^ 16'd{};
         always_ff @(posedge clk) state{n} <= next{n};
         assign {to} = state{n} ^ {from};",
        n % 65_536
    )
}

/// Parts in a row, joined by the wires `w0`, `w1` and so on.
fn row(size: usize, part: impl Fn(usize, String, String) -> String) -> String {
    let parts = each(size, |n| format!("wire [15:0] w{}; {}", n + 1, part(n, format!("w{n}"), format!("w{}", n + 1))));
    format!("module dut {PORTS}; wire [15:0] w0 = in;\n{parts} assign out = w{size}; endmodule\n")
}

/// A generate loop of one module, joined by the array `w` that `wires` declares.
fn instances(size: usize, wires: &str) -> String {
    format!(
        "module part {PORTS}; {} endmodule
         module dut {PORTS};
           wire {wires};
           assign w[0][19:4] = in, out = w[{size}][19:4];
           for (genvar n = 0; n < {size}; n++) part part (clk, w[n][19:4], w[n + 1][19:4]);
         endmodule",
        stage(1, "in", "out")
    )
}

fn modules(size: usize) -> String {
    each(size, |n| format!("module part{n} {PORTS}; {} endmodule", stage(n, "in", "out")))
        + &row(size, |n, from, to| format!("part{n} p{n} (clk, {from}, {to});"))
}

fn one_module(size: usize) -> String {
    row(size, |n, from, to| stage(n, &from, &to))
}

/// One combinational block and one clocked block, as generators write them.
fn one_block(size: usize) -> String {
    let declarations = each(size, |n| format!("logic [15:0] next{n}, state{n};"));
    let logic = each(size, |n| format!("next{n} = out[0] ? state{n} + out : state{n} >> 1; out = out ^ state{n};"));
    let registers = each(size, |n| format!("if (in[{}]) state{n} <= next{n};", n % 16));
    format!(
        "module dut {PORTS}; {declarations}
           always_comb begin out = in; {logic} end
           always_ff @(posedge clk) begin {registers} end
         endmodule"
    )
}

/// Logic with no register in it.
fn chain(size: usize) -> String {
    row(size, |n, from, to| format!("assign {to} = ({from} << 1) + ({from} >> 3) + 16'd{};", n % 65_536))
}
