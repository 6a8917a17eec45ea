// Floating-point multiplication.

module std_mulFN #(parameter expWidth = 8, sigWidth = 24, numWidth = 32) (
  input logic clk, reset, go, control,
  input logic [numWidth-1:0] left, right,
  input logic [2:0] roundingMode,
  output logic [numWidth-1:0] out,
  output logic [4:0] exceptionFlags,
  output logic done
);
  localparam E = expWidth, S = sigWidth;
  logic a_sign, a_zero, a_infinite, a_nan, a_signaling, b_sign, b_zero, b_infinite, b_nan, b_signaling;
  logic signed [31:0] a_exponent, b_exponent;
  logic [S-1:0] a, b;
  fud3_float_unpack #(E, S) unpack_a (left, a_sign, a_zero, a_infinite, a_nan, a_signaling, a_exponent, a);
  fud3_float_unpack #(E, S) unpack_b (right, b_sign, b_zero, b_infinite, b_nan, b_signaling, b_exponent, b);

  wire [2*S-1:0] product = a * b;
  logic [E+S-1:0] rounded;
  logic [4:0] flags;
  fud3_float_round #(E, S, 2 * S) round (
    .mode(roundingMode), .tiny_after_rounding(control), .sign(a_sign != b_sign),
    .infinite(a_infinite || b_infinite), .nan(a_nan || b_nan), .divided_by_zero(1'b0),
    .invalid(a_signaling || b_signaling || a_infinite && b_zero || a_zero && b_infinite),
    .exponent(a_exponent + b_exponent), .significand(product), .out(rounded), .flags(flags));
  fud3_float_result #(numWidth + 5) result (clk, reset, go, {flags, rounded}, {exceptionFlags, out}, done);
endmodule
