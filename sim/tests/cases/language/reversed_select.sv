// Where it is excused, a reversed select keeps its right bound as the least significant bit, as in Verilator.
module t;
  logic [7:0] down = 8'b0001_0100;
  logic [0:7] up = 8'b0010_0100;
  /* verilator lint_off NONSTD */
  initial $display("%b %b", down[2:3], up[4:3]);
  // > 10 10
endmodule
