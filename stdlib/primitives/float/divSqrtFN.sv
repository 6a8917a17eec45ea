// Floating-point division and square root.

// 32 cycles with `go` high: one to load, 28 to find the digits, and one to round. So the result
// stands two cycles before `done`, and a group that stores it in every cycle ends with it stored.
module std_divSqrtFN #(parameter expWidth = 8, sigWidth = 24, numWidth = 32) (
  input logic clk, reset, go, control, sqrtOp,
  input logic [numWidth-1:0] left, right,
  input logic [2:0] roundingMode,
  output logic [numWidth-1:0] out,
  output logic [4:0] exceptionFlags,
  output logic done
);
  localparam E = expWidth, S = sigWidth;
  localparam PER_CYCLE = (S + 3 + 27) / 28, N = 28 * PER_CYCLE;
  logic a_sign, a_zero, a_infinite, a_nan, a_signaling, b_sign, b_zero, b_infinite, b_nan, b_signaling;
  logic signed [31:0] a_exponent, b_exponent;
  logic [S-1:0] a, b;
  fud3_float_unpack #(E, S) unpack_a (left, a_sign, a_zero, a_infinite, a_nan, a_signaling, a_exponent, a);
  fud3_float_unpack #(E, S) unpack_b (right, b_sign, b_zero, b_infinite, b_nan, b_signaling, b_exponent, b);
  logic [S-1:0] a_normal, b_normal;
  logic signed [31:0] a_shift, b_shift;
  fud3_float_normalize #(S) normalize_a (a, a_normal, a_shift);
  fud3_float_normalize #(S) normalize_b (b, b_normal, b_shift);

  // A radicand fills 2N bits, less one where that makes its exponent even.
  wire signed [31:0] radicand_exponent = a_exponent - a_shift - (2 * N - S);
  wire odd = radicand_exponent[0];

  logic [4:0] cycle;
  logic [2:0] mode;
  logic root, tiny_after_rounding, sign, infinite, nan, invalid, divided_by_zero, vanishes;
  logic signed [31:0] exponent;
  // The second operand is the divisor, or what is left of the radicand.
  logic [2*N-1:0] operand;
  logic [N+2:0] rest;
  logic [N-1:0] digits;

  function automatic [4*N+2:0] advance(input is_root, input [4*N+2:0] state);
    integer step;
    reg [2*N-1:0] other;
    reg [N+2:0] partial, subtrahend;
    reg [N-1:0] found;
    begin
      {other, partial, found} = state;
      for (step = 0; step < PER_CYCLE; step = step + 1) begin
        if (is_root) {partial, other} = {partial, other} << 2;
        subtrahend = is_root ? {found, 2'b01} : other;
        found = {found, partial >= subtrahend};
        if (found[0]) partial = partial - subtrahend;
        if (!is_root) partial = partial << 1;
      end
      advance = {other, partial, found};
    end
  endfunction

  logic [E+S-1:0] rounded;
  logic [4:0] flags;
  wire [N:0] significand = vanishes ? '0 : {digits, rest != 0};
  fud3_float_round #(E, S, N + 1) round (.*, .out(rounded));

  always_ff @(posedge clk) begin
    cycle <= go && !reset ? cycle + 1'b1 : '0;
    done <= go && cycle == 31;
    if (reset) {exceptionFlags, out} <= '0;
    else if (go && cycle >= 29) {exceptionFlags, out} <= {flags, rounded};
    else if (go && cycle != 0) {operand, rest, digits} <= advance(root, {operand, rest, digits});
    else if (go) begin
      {root, mode, tiny_after_rounding} <= {sqrtOp, roundingMode, control};
      digits <= '0;
      if (sqrtOp) begin
        {sign, infinite, nan, divided_by_zero, vanishes} <= {a_sign, a_infinite, a_nan, 1'b0, a_zero};
        invalid <= a_signaling || a_sign && !a_zero && !a_nan;
        exponent <= ((radicand_exponent + 1) >>> 1) - 1;
        operand <= {a_normal, {(2*N-S){1'b0}}} >> odd;
        rest <= '0;
      end else begin
        {sign, infinite, nan} <= {a_sign != b_sign, a_infinite || b_zero, a_nan || b_nan};
        divided_by_zero <= b_zero && !a_zero && !a_infinite && !a_nan;
        vanishes <= a_zero || b_infinite;
        invalid <= a_signaling || b_signaling || a_zero && b_zero || a_infinite && b_infinite;
        exponent <= (a_exponent - a_shift) - (b_exponent - b_shift) - N;
        operand <= b_normal;
        rest <= a_normal;
      end
    end
  end
endmodule
