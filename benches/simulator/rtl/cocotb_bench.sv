// One node of core_bench.sv, whose clock and reset come from `awaits_edges.py`.
module cocotb_bench (input clk, reset, output [31:0] rounds, digest);
  node node (.core_reset(reset), .*);
endmodule
