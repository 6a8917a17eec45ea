// Runs `CORES nodes for +CYCLES=N, each with its own seed.

`ifdef CLOCK_FROM_OUTSIDE
module bench (input clk);
`else
module bench;
  logic clk = 0;
  always #1 clk = !clk;
`endif
  int cycle = 0, cycles;
  // Logic behind a gated clock is reset only by an edge, so the cores' own reset comes a cycle late.
  logic reset = 1, core_reset = 0;
  wire [31:0] rounds[0:`CORES-1], digests[0:`CORES-1];
  for (genvar index = 0; index < `CORES; index++) begin : nodes
    node #(index) node (clk, reset, core_reset, rounds[index], digests[index]);
  end

  initial if (!$value$plusargs("CYCLES=%d", cycles)) cycles = 1000;

  always @(posedge clk) begin
    cycle <= cycle + 1;
    reset <= cycle < 10;
    core_reset <= cycle < 10;
    if (cycle == cycles) begin
      $write("result");
      for (int index = 0; index < `CORES; index++) $write(" %0d:%h", rounds[index], digests[index]);
      $display;
      $finish(0);
    end
  end
endmodule
