//! Runs a program whose results are two memories of four bytes, `m0` and `m1`.

use fud3_sim::{Engine, Settings, Sources};

use crate::calyx::tests::compiled;

pub const WORDS: usize = 4;
pub const RESULTS: usize = 2;

pub const IMPORTS: &str = "import \"primitives/core.futil\";
import \"primitives/binary_operators.futil\";
import \"primitives/memories/comb.futil\";
import \"primitives/memories/seq.futil\";
";

/// Test programs have memories that they only write, of which synthesis would complain.
pub const SYNTHESIS: &str = "--synthesis -p external --disable-verify -d synthesis-papercut";

/// Holds `go` through the edge that sees `done`, as a caller with a register on `done` would.
const BENCH: &str = "module bench;
  logic clk = 0, reset = 1, go = 0, done, finished = 0;
  always #1 clk = !clk;
  initial #4 {reset, go} = 2'b01;
  always @(posedge clk) if (go && done) finished <= 1;
  always @(negedge clk) if (finished) begin
    for (int i = 0; i < 8; i++) result[8 * i +: 8] = i < 4 ? `MEMORY(m0).mem[i] : `MEMORY(m1).mem[i - 4];
    $finish(0);
  end
  logic [63:0] result;
";

const WITH_MEMORIES: &str = "  main main (.*);\n";

/// The synthesis route turns the memories into ports.
const WITHOUT_MEMORIES: &str = "  main main (.*);
`define OUTSIDE(m) \\
  logic [1:0] m``_addr0; logic [7:0] m``_write_data, m``_read_data; logic m``_write_en, m``_done, m``_clk, m``_reset; \\
  outside m (clk, m``_write_en, m``_addr0, m``_write_data, m``_read_data, m``_done);
  `OUTSIDE(m0)
  `OUTSIDE(m1)
endmodule
module outside (input clk, write, input [1:0] address, input [7:0] in, output [7:0] out, output logic done);
  logic [7:0] mem [4];
  assign out = mem[address];
  always @(posedge clk) begin done <= write; if (write) mem[address] <= in; end
";

pub fn simulate(text: &str, args: &str) -> Result<Vec<[u8; WORDS]>, String> {
    let (_, verilog) = compiled(&format!("-b verilog {args}"), &[("p.futil", text)])?;
    let (memory, design) =
        if args.starts_with(SYNTHESIS) { ("m", WITHOUT_MEMORIES) } else { ("main.m", WITH_MEMORIES) };
    let bench = format!("`define MEMORY(m) {memory}\n{BENCH}{design}endmodule");
    let folder = tempfile::tempdir().unwrap();
    for memory in 0..RESULTS {
        std::fs::write(folder.path().join(format!("m{memory}.dat")), "0\n".repeat(WORDS)).unwrap();
    }
    let settings = Settings::new().engine(Engine::Interpreter).folder(folder.path()).plusarg("+DATA=.");
    let simulated = || {
        let mut simulation = Sources::new()
            .text("p.sv", verilog)
            .text("bench.sv", bench)
            .top("bench")
            .two_state(true)
            .compile()?
            .start(settings)?;
        simulation.run_for(20_000)?;
        Ok((simulation.peek("bench.finished")?, simulation.peek("bench.result")?))
    };
    match simulated().map_err(|error: fud3_sim::Error| error.to_string())? {
        (0, _) => Err("it never ends".into()),
        (_, result) => Ok(result.to_le_bytes().as_chunks().0.to_vec()),
    }
}
