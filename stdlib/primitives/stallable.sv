// A multiplier of four stages that can be paused.

// With a SHIFT the operands are signed fixed-point numbers of that many fraction bits.
module stallable_mult #(parameter WIDTH = 32, SHIFT = 0) (
  input logic clk, reset, stall,
  input logic [WIDTH-1:0] left, right,
  output logic [WIDTH-1:0] out
);
  logic [WIDTH-1:0] a, b, second, third;
  logic [WIDTH+SHIFT-1:0] product;
  assign product = $signed(a) * $signed(b);
  always_ff @(posedge clk)
    if (reset) begin
      a <= '0;
      b <= '0;
      second <= '0;
      third <= '0;
      out <= '0;
    end else if (!stall) begin
      a <= left;
      b <= right;
      second <= product[SHIFT +: WIDTH];
      third <= second;
      out <= third;
    end
endmodule
