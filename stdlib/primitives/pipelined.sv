// Multipliers of four stages.

module pipelined_mult #(parameter WIDTH = 32) (
  input logic clk,
  input logic [WIDTH-1:0] left, right,
  output logic [WIDTH-1:0] out
);
  stallable_mult #(.WIDTH(WIDTH)) core (
    .clk(clk), .reset(1'b0), .stall(1'b0), .left(left), .right(right), .out(out));
endmodule

module pipelined_fp_smult #(parameter WIDTH = 32, INT_WIDTH = 16, FRAC_WIDTH = 16) (
  input logic clk, reset,
  input logic [WIDTH-1:0] left, right,
  output logic [WIDTH-1:0] out
);
  stallable_mult #(.WIDTH(WIDTH), .SHIFT(WIDTH - INT_WIDTH)) core (
    .clk(clk), .reset(reset), .stall(1'b0), .left(left), .right(right), .out(out));
endmodule
