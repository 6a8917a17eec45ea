// The parts that the floating-point operators share.
//
// A format has E exponent bits and S significand bits, the hidden one included. Between the
// parts, a finite number is `significand * 2**exponent`. Flags are, from the top bit down:
// invalid, division by zero, overflow, underflow, inexact.

module fud3_float_unpack #(parameter E = 8, S = 24) (
  input logic [E+S-1:0] in,
  output logic sign, zero, infinite, nan, signaling,
  output logic signed [31:0] exponent,
  output logic [S-1:0] significand
);
  wire [E-1:0] biased = in[S-1 +: E];
  wire [S-2:0] fraction = in[S-2:0];
  assign sign = in[E+S-1];
  assign zero = biased == 0 && fraction == 0;
  assign infinite = &biased && fraction == 0;
  assign nan = &biased && fraction != 0;
  assign signaling = nan && !fraction[S-2];
  assign exponent = (biased == 0 ? 1 : biased) - ((1 << (E - 1)) - 1) - (S - 1);
  assign significand = {biased != 0, fraction};
endmodule

// Shifts the leading one to the top.
module fud3_float_normalize #(parameter N = 24) (
  input logic [N-1:0] in,
  output logic [N-1:0] out,
  output logic signed [31:0] shift
);
  function automatic integer leading_zeros(input [N-1:0] word);
    integer step;
    reg [N-1:0] rest;
    begin
      leading_zeros = 0;
      rest = word;
      for (step = 1 << ($clog2(N) - 1); step > 0; step = step >> 1)
        if (rest >> (N - step) == 0) begin
          rest = rest << step;
          leading_zeros = leading_zeros + step;
        end
    end
  endfunction
  assign shift = leading_zeros(in);
  assign out = in << shift;
endmodule

// Rounds and packs a result. A significand that lost bits has its lowest bit set.
// Modes: 0 to nearest even, 1 toward zero, 2 down, 3 up, 4 to nearest away from zero, 6 to odd.
module fud3_float_round #(parameter E = 8, S = 24, N = 48) (
  input logic [2:0] mode,
  input logic tiny_after_rounding, sign, infinite, nan, invalid, divided_by_zero,
  input logic signed [31:0] exponent,
  input logic [N-1:0] significand,
  output logic [E+S-1:0] out,
  output logic [4:0] flags
);
  localparam TOP = (1 << E) - 1;
  localparam W = N + S + 2;
  logic [N-1:0] normal;
  logic signed [31:0] zeros;
  fud3_float_normalize #(.N(N)) normalize (.in(significand), .out(normal), .shift(zeros));

  wire nearest = mode == 0 || mode == 4;
  wire outward = mode == (sign ? 2 : 3);
  wire signed [31:0] biased = exponent + (N - 1) - zeros + TOP / 2;
  wire subnormal = biased < 1;
  wire [W-1:0] unbounded = {normal, {(S+2){1'b0}}};
  wire [W-1:0] aligned = unbounded >> (!subnormal ? 0 : biased < -S ? S + 2 : 1 - biased);
  wire inexact = aligned[W-S-1:0] != 0;
  wire tie_stays = mode == 0 && aligned[W-S-2:0] == 0 && !aligned[W-S];
  wire up = nearest ? aligned[W-S-1] && !tie_stays : outward && inexact;
  wire [S-1:0] kept = aligned[W-1 -: S] | (mode == 6 && inexact);
  // The hidden bit, and any carry of the rounding, add into the exponent.
  wire [E-1:0] below = subnormal ? 0 : biased - 1;
  wire [E+S-1:0] magnitude = {below, {(S-1){1'b0}}} + kept + up;

  wire finite = !nan && !invalid && !infinite && significand != 0;
  wire overflow = finite && (biased >= TOP || magnitude[E+S-1:S-1] >= TOP);
  wire unbounded_up = nearest ? unbounded[W-S-1] : outward && unbounded[W-S-1:0] != 0;
  wire reaches_normal = biased == 0 && &unbounded[W-1 -: S] && unbounded_up;
  wire underflow = finite && inexact && subnormal && !(tiny_after_rounding && reaches_normal);

  wire [E+S-2:0] infinity = {{E{1'b1}}, {(S-1){1'b0}}};
  wire [E+S-2:0] largest = infinity - 1'b1;
  assign out = nan || invalid ? {1'b0, {(E+1){1'b1}}, {(S-2){1'b0}}}
    : infinite || overflow && (nearest || outward) ? {sign, infinity}
    : overflow ? {sign, largest}
    : {sign, finite ? magnitude[E+S-2:0] : {(E+S-1){1'b0}}};
  assign flags = {invalid, divided_by_zero, overflow, underflow, overflow || finite && inexact};
endmodule

// Registers a result while `go` is high, and raises `done` after two cycles.
module fud3_float_result #(parameter WIDTH = 32) (
  input logic clk, reset, go,
  input logic [WIDTH-1:0] in,
  output logic [WIDTH-1:0] out,
  output logic done
);
  logic loaded;
  std_reg #(.WIDTH(WIDTH)) store (.clk(clk), .reset(reset), .write_en(go), .in(in), .out(out), .done(loaded));
  always_ff @(posedge clk) done <= go && loaded;
endmodule
