// Registers.

// A write takes one cycle.
module std_reg #(parameter WIDTH = 32) (
  input logic clk, reset, write_en,
  input logic [WIDTH-1:0] in,
  output logic [WIDTH-1:0] out,
  output logic done
);
  always_ff @(posedge clk) begin
    done <= write_en && !reset;
    if (reset) out <= '0;
    else if (write_en) out <= in;
  end
endmodule

// A register that resets to 1, for one-hot state machines.
module init_one_reg #(parameter WIDTH = 32) (
  input logic clk, reset, write_en,
  input logic [WIDTH-1:0] in,
  output logic [WIDTH-1:0] out,
  output logic done
);
  always_ff @(posedge clk) begin
    done <= write_en && !reset;
    if (reset) out <= 1;
    else if (write_en) out <= in;
  end
endmodule
