// Square roots, rounded down.

// One bit of the root a cycle, after a cycle to load.
module fp_sqrt #(parameter WIDTH = 32, INT_WIDTH = 16, FRAC_WIDTH = 16) (
  input logic clk, reset, go,
  input logic [WIDTH-1:0] in,
  output logic [WIDTH-1:0] out,
  output logic done
);
  // Digits are taken in pairs from the point, so an odd whole part gains a leading zero.
  localparam PADDED = WIDTH + INT_WIDTH % 2;
  localparam STEPS = (PADDED + FRAC_WIDTH) / 2;
  logic busy, fits;
  logic [$clog2(STEPS+1)-1:0] steps;
  logic [PADDED-1:0] digits, root;
  logic [PADDED+1:0] rest, trial;
  assign trial = {rest, digits[PADDED-1 -: 2]};
  assign fits = trial >= {root, 2'b01};
  always_ff @(posedge clk) begin
    done <= 1'b0;
    if (reset) begin
      busy <= 1'b0;
      out <= '0;
    end else if (busy) begin
      steps <= steps - 1'b1;
      digits <= digits << 2;
      rest <= fits ? trial - {root, 2'b01} : trial;
      root <= {root, fits};
      if (steps == 1) begin
        busy <= 1'b0;
        done <= 1'b1;
        out <= {root, fits};
      end
    end else if (go) begin
      busy <= 1'b1;
      steps <= STEPS;
      digits <= in;
      rest <= '0;
      root <= '0;
    end
  end
endmodule

module sqrt #(parameter WIDTH = 32) (
  input logic clk, reset, go,
  input logic [WIDTH-1:0] in,
  output logic [WIDTH-1:0] out,
  output logic done
);
  fp_sqrt #(.WIDTH(WIDTH), .INT_WIDTH(WIDTH), .FRAC_WIDTH(0)) core (.*);
endmodule
