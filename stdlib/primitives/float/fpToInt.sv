// Floating point to integer.

// Rounds toward zero and saturates; a NaN gives the largest integer.
// As in Calyx, the result is signed whatever `signedOut` says.
module std_fpToInt #(parameter expWidth = 8, sigWidth = 24, floatWidth = 32, intWidth = 32) (
  input logic clk, reset, go, signedOut,
  input logic [floatWidth-1:0] in,
  output logic [intWidth-1:0] out,
  output logic done
);
  logic sign, zero, infinite, nan, signaling;
  logic signed [31:0] exponent;
  logic [sigWidth-1:0] significand;
  fud3_float_unpack #(expWidth, sigWidth) unpack (.*);

  wire [intWidth+sigWidth-1:0] whole = exponent < 0 ? significand >> -exponent : significand << exponent;
  wire too_large = infinite || nan || exponent + sigWidth >= intWidth;
  wire [intWidth-1:0] smallest = {1'b1, {(intWidth-1){1'b0}}};
  wire [intWidth-1:0] converted = too_large ? (sign && !nan ? smallest : ~smallest) : sign ? -whole : whole;
  fud3_float_result #(intWidth) result (clk, reset, go, converted, out, done);
endmodule
