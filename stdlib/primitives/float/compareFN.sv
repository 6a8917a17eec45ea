// Floating-point comparison.

// A quiet NaN is invalid only when `signaling` is high.
module std_compareFN #(parameter expWidth = 8, sigWidth = 24, numWidth = 32) (
  input logic clk, reset, go, signaling,
  input logic [numWidth-1:0] left, right,
  output logic lt, eq, gt, unordered,
  output logic [4:0] exceptionFlags,
  output logic done
);
  localparam E = expWidth, S = sigWidth;
  logic a_sign, a_zero, a_infinite, a_nan, a_signaling, b_sign, b_zero, b_infinite, b_nan, b_signaling;
  logic signed [31:0] a_exponent, b_exponent;
  logic [S-1:0] a, b;
  fud3_float_unpack #(E, S) unpack_a (left, a_sign, a_zero, a_infinite, a_nan, a_signaling, a_exponent, a);
  fud3_float_unpack #(E, S) unpack_b (right, b_sign, b_zero, b_infinite, b_nan, b_signaling, b_exponent, b);

  wire nan = a_nan || b_nan;
  wire equal = !nan && (left == right || a_zero && b_zero);
  wire below = a_sign != b_sign ? a_sign : (left < right) != a_sign;
  wire differ = !nan && !equal;
  wire invalid = a_signaling || b_signaling || nan && signaling;
  fud3_float_result #(9) result (
    clk, reset, go, {differ && below, equal, differ && !below, nan, invalid, 4'b0},
    {lt, eq, gt, unordered, exceptionFlags}, done);
endmodule
