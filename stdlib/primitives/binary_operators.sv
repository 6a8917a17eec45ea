// Multipliers and dividers. Each works while `go` is high, and its result stays until the next start.

// Every multiplier: the operands are registered, then their product. `done` rises after two cycles.
module fud3_multiplier #(parameter WIDTH = 32, SHIFT = 0, SIGNED = 0) (
  input logic clk, reset, go,
  input logic [WIDTH-1:0] left, right,
  output logic [WIDTH-1:0] out,
  output logic done
);
  logic loaded;
  logic [WIDTH-1:0] a, b;
  // The bits above WIDTH + SHIFT are dropped, so they are never computed.
  logic [WIDTH+SHIFT-1:0] signed_product, product;
  assign signed_product = $signed(a) * $signed(b);
  assign product = SIGNED ? signed_product : a * b;
  always_ff @(posedge clk) begin
    loaded <= go;
    done <= go && loaded;
    a <= go && !reset ? left : '0;
    b <= go && !reset ? right : '0;
    if (reset) out <= '0;
    else if (go) out <= product[SHIFT +: WIDTH];
  end
endmodule

module std_mult_pipe #(parameter WIDTH = 32) (
  input logic clk, reset, go,
  input logic [WIDTH-1:0] left, right,
  output logic [WIDTH-1:0] out,
  output logic done
);
  fud3_multiplier #(.WIDTH(WIDTH), .SHIFT(0), .SIGNED(0)) core (
    .clk(clk), .reset(reset), .go(go), .left(left), .right(right), .out(out), .done(done));
endmodule

module std_smult_pipe #(parameter WIDTH = 32) (
  input logic clk, reset, go,
  input logic [WIDTH-1:0] left, right,
  output logic [WIDTH-1:0] out,
  output logic done
);
  fud3_multiplier #(.WIDTH(WIDTH), .SHIFT(0), .SIGNED(1)) core (
    .clk(clk), .reset(reset), .go(go), .left(left), .right(right), .out(out), .done(done));
endmodule

module std_fp_mult_pipe #(parameter WIDTH = 32, INT_WIDTH = 16, FRAC_WIDTH = 16) (
  input logic clk, reset, go,
  input logic [WIDTH-1:0] left, right,
  output logic [WIDTH-1:0] out,
  output logic done
);
  fud3_multiplier #(.WIDTH(WIDTH), .SHIFT(WIDTH - INT_WIDTH), .SIGNED(0)) core (
    .clk(clk), .reset(reset), .go(go), .left(left), .right(right), .out(out), .done(done));
endmodule

module std_fp_smult_pipe #(parameter WIDTH = 32, INT_WIDTH = 16, FRAC_WIDTH = 16) (
  input logic clk, reset, go,
  input logic [WIDTH-1:0] left, right,
  output logic [WIDTH-1:0] out,
  output logic done
);
  fud3_multiplier #(.WIDTH(WIDTH), .SHIFT(WIDTH - INT_WIDTH), .SIGNED(1)) core (
    .clk(clk), .reset(reset), .go(go), .left(left), .right(right), .out(out), .done(done));
endmodule

// Long division, one bit a cycle: WIDTH + 2 cycles, or one for a dividend of zero.
// Dividing by zero gives all ones, and the dividend as the remainder.
module std_div_pipe #(parameter WIDTH = 32) (
  input logic clk, reset, go,
  input logic [WIDTH-1:0] left, right,
  output logic [WIDTH-1:0] out_quotient, out_remainder,
  output logic done
);
  logic busy;
  logic [$clog2(WIDTH+1)-1:0] steps;
  // The dividend leaves `bits` at the top as the quotient enters at the bottom.
  logic [WIDTH-1:0] bits, partial, divisor;
  logic [WIDTH:0] trial;
  logic fits;
  assign trial = {partial, bits[WIDTH-1]};
  assign fits = trial >= divisor;
  always_ff @(posedge clk) begin
    done <= 1'b0;
    if (reset) begin
      busy <= 1'b0;
      out_quotient <= '0;
      out_remainder <= '0;
    end else if (busy && steps != 0) begin
      steps <= steps - 1'b1;
      partial <= fits ? trial - divisor : trial;
      bits <= {bits, fits};
    end else if (busy) begin
      busy <= 1'b0;
      done <= 1'b1;
      out_quotient <= bits;
      out_remainder <= partial;
    end else if (go) begin
      busy <= left != 0;
      done <= left == 0;
      steps <= WIDTH;
      bits <= left;
      partial <= '0;
      divisor <= right;
      out_quotient <= '0;
      out_remainder <= '0;
    end
  end
endmodule

// Long division past the point: WIDTH + FRAC_WIDTH + 1 cycles, or one for a dividend of zero.
// As in Calyx, the remainder loses one `right` a cycle, so it is whole only for a small quotient.
module std_fp_div_pipe #(parameter WIDTH = 32, INT_WIDTH = 16, FRAC_WIDTH = 16) (
  input logic clk, reset, go,
  input logic [WIDTH-1:0] left, right,
  output logic [WIDTH-1:0] out_quotient, out_remainder,
  output logic done
);
  logic busy;
  logic [$clog2(WIDTH+FRAC_WIDTH+1)-1:0] steps;
  logic [WIDTH:0] trial;
  logic [WIDTH-1:0] bits, partial;
  logic fits;
  assign fits = trial >= right;
  assign partial = fits ? trial - right : trial;
  always_ff @(posedge clk) begin
    done <= 1'b0;
    if (reset) begin
      busy <= 1'b0;
      out_quotient <= '0;
      out_remainder <= '0;
    end else if (busy) begin
      steps <= steps - 1'b1;
      trial <= {partial, bits[WIDTH-1]};
      bits <= {bits, fits};
      if (steps == 1) begin
        busy <= 1'b0;
        done <= 1'b1;
        if (go) out_quotient <= {bits, fits};
      end else if (go && out_remainder >= right) out_remainder <= out_remainder - right;
    end else if (go) begin
      busy <= left != 0;
      done <= left == 0;
      steps <= WIDTH + FRAC_WIDTH;
      trial <= left[WIDTH-1];
      bits <= left << 1;
      out_quotient <= '0;
      out_remainder <= left;
    end
  end
endmodule

// Puts signs around an unsigned divider. The quotient is rounded toward zero,
// and the remainder has the sign of the divisor.
module fud3_division_signs #(parameter WIDTH = 32) (
  input logic clk, reset, go,
  input logic [WIDTH-1:0] left, right, quotient, remainder,
  output logic [WIDTH-1:0] dividend, divisor, out_quotient, out_remainder
);
  logic opposite, negative;
  logic [WIDTH-1:0] modulus, distance;
  assign dividend = left[WIDTH-1] ? -left : left;
  assign divisor = right[WIDTH-1] ? -right : right;
  assign distance = opposite && remainder != 0 ? modulus - remainder : remainder;
  assign out_quotient = opposite ? -quotient : quotient;
  assign out_remainder = negative ? -distance : distance;
  always_ff @(posedge clk)
    if (reset) begin
      opposite <= 1'b0;
      negative <= 1'b0;
    end else if (go) begin
      opposite <= left[WIDTH-1] != right[WIDTH-1];
      negative <= right[WIDTH-1];
      modulus <= divisor;
    end
endmodule

module std_sdiv_pipe #(parameter WIDTH = 32) (
  input logic clk, reset, go,
  input logic [WIDTH-1:0] left, right,
  output logic [WIDTH-1:0] out_quotient, out_remainder,
  output logic done
);
  logic [WIDTH-1:0] dividend, divisor, quotient, remainder;
  fud3_division_signs #(.WIDTH(WIDTH)) signs (.*);
  std_div_pipe #(.WIDTH(WIDTH)) core (
    .clk(clk), .reset(reset), .go(go), .left(dividend), .right(divisor),
    .out_quotient(quotient), .out_remainder(remainder), .done(done));
endmodule

module std_fp_sdiv_pipe #(parameter WIDTH = 32, INT_WIDTH = 16, FRAC_WIDTH = 16) (
  input logic clk, reset, go,
  input logic [WIDTH-1:0] left, right,
  output logic [WIDTH-1:0] out_quotient, out_remainder,
  output logic done
);
  logic [WIDTH-1:0] dividend, divisor, quotient, remainder;
  fud3_division_signs #(.WIDTH(WIDTH)) signs (.*);
  std_fp_div_pipe #(.WIDTH(WIDTH), .FRAC_WIDTH(FRAC_WIDTH)) core (
    .clk(clk), .reset(reset), .go(go), .left(dividend), .right(divisor),
    .out_quotient(quotient), .out_remainder(remainder), .done(done));
endmodule
