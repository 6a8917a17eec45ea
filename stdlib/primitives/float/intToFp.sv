// Integer to floating point.

// Rounds to nearest even. As in Calyx, the result follows the input, and `go` only brings `done`.
module std_intToFp #(parameter intWidth = 32, expWidth = 8, sigWidth = 24, floatWidth = 32) (
  input logic clk, reset, go, signedIn,
  input logic [intWidth-1:0] in,
  output logic [floatWidth-1:0] out,
  output logic done
);
  wire sign = signedIn && in[intWidth-1];
  wire [intWidth:0] magnitude = {1'b0, sign ? -in : in};
  logic [4:0] flags;
  fud3_float_round #(expWidth, sigWidth, intWidth + 1) round (
    .mode(3'd0), .tiny_after_rounding(1'b1), .sign(sign),
    .infinite(1'b0), .nan(1'b0), .invalid(1'b0), .divided_by_zero(1'b0),
    .exponent(32'sd0), .significand(magnitude), .out(out), .flags(flags));
  fud3_float_result #(1) timer (.clk(clk), .reset(reset), .go(go), .in(1'b0), .out(), .done(done));
endmodule
