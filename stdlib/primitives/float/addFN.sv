// Floating-point addition.

module std_addFN #(parameter expWidth = 8, sigWidth = 24, numWidth = 32) (
  input logic clk, reset, go, control, subOp,
  input logic [numWidth-1:0] left, right,
  input logic [2:0] roundingMode,
  output logic [numWidth-1:0] out,
  output logic [4:0] exceptionFlags,
  output logic done
);
  localparam E = expWidth, S = sigWidth;
  // Ordered so that |a| >= |b|.
  wire [E+S-1:0] addend = {right[E+S-1] ^ subOp, right[E+S-2:0]};
  wire swap = left[E+S-2:0] < right[E+S-2:0];
  logic a_sign, a_zero, a_infinite, a_nan, a_signaling, b_sign, b_zero, b_infinite, b_nan, b_signaling;
  logic signed [31:0] a_exponent, b_exponent;
  logic [S-1:0] a, b;
  fud3_float_unpack #(E, S) unpack_a (swap ? addend : left, a_sign, a_zero, a_infinite, a_nan, a_signaling, a_exponent, a);
  fud3_float_unpack #(E, S) unpack_b (swap ? left : addend, b_sign, b_zero, b_infinite, b_nan, b_signaling, b_exponent, b);

  // Three bits below the significand are enough to round, if the last remembers what fell off.
  wire [31:0] gap = a_exponent - b_exponent;
  wire [S+3:0] larger = {1'b0, a, 3'b0}, smaller = {1'b0, b, 3'b0};
  wire [S+3:0] aligned = smaller >> gap | (smaller >> gap << gap != smaller);
  wire opposite = a_sign != b_sign;
  wire [S+3:0] sum = opposite ? larger - aligned : larger + aligned;

  logic [E+S-1:0] rounded;
  logic [4:0] flags;
  fud3_float_round #(E, S, S + 4) round (
    .mode(roundingMode), .tiny_after_rounding(control),
    .sign(opposite && sum == 0 ? roundingMode == 2 : a_sign),
    .infinite(a_infinite), .nan(a_nan || b_nan), .divided_by_zero(1'b0),
    .invalid(a_signaling || b_signaling || a_infinite && b_infinite && opposite),
    .exponent(a_exponent - 3), .significand(sum), .out(rounded), .flags(flags));
  fud3_float_result #(numWidth + 5) result (clk, reset, go, {flags, rounded}, {exceptionFlags, out}, done);
endmodule
