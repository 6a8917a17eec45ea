// No result is ever x, which synthesis would be free to change.
module dut (input clk, input rst, input [63:0] in, output [255:0] out);
  wire [5:0] a = in[5:0];
  wire [3:0] b = in[11:8];
  wire signed [5:0] s = in[21:16];
  wire signed [3:0] t = in[27:24];
  wire [0:15] up = in[47:32];
  wire [19:4] high = in[47:32];

  wire [7:0] sum = a + b - in[40], difference = s - t, product = s * t + s, minus = -s, flipped = ~t ^ s;
  wire [5:0] quotient = a / (b | 4'd1), remainder = a % (b | 4'd1), squotient = s / (t | 4'sd1), sremainder = s % (t | 4'sd1);
  wire [7:0] left = s <<< b, right = s >> b, arithmetic = s >>> b, plain = a << b[1:0], power = 8'd2 ** b[2:0];
  wire [9:0] compared = {a < b, a <= b, s > t, s >= t, a == b, s != t, a === b, s !== t, a && b, !a || t};
  wire [4:0] reduced = {&b, |b, ^a, ~^a, b ? 1'b1 : 1'b0};
  wire [8:0] picked = {up[b], high[b[2:0] + 4 +: 4], up[b[2:0] +: 4]};

  reg [7:0] chosen, placed;
  always @* begin
    case (b)
      0, 9: chosen = sum;
      1: chosen = {a ~^ s, 2'b10};
      2: chosen = a & s | b;
      default: chosen = in[63:56];
    endcase
    placed = in[55:48];
    placed[b[1:0] +: 3] = a[2:0];
  end

  assign out = {sum, difference, product, minus, flipped, quotient, remainder, squotient, sremainder, left, right,
                arithmetic, plain, power, compared, reduced, picked, chosen, placed};
endmodule
