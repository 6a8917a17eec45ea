// The core primitives that do not fit on one line.

// `left` takes the high bits.
module std_cat #(parameter LEFT_WIDTH = 32, RIGHT_WIDTH = 32, OUT_WIDTH = 64) (
  input logic [LEFT_WIDTH-1:0] left,
  input logic [RIGHT_WIDTH-1:0] right,
  output logic [OUT_WIDTH-1:0] out
);
  assign out = {left, right};
endmodule

// Passes a word straight through, or holds it while the receiver is not ready.
module std_skid_buffer #(parameter WIDTH = 32) (
  input logic clk, reset, i_valid, i_ready,
  input logic [WIDTH-1:0] in,
  output logic [WIDTH-1:0] out,
  output logic o_valid, o_ready
);
  logic full;
  logic [WIDTH-1:0] held;
  assign out = full ? held : in;
  assign o_valid = full || i_valid;
  assign o_ready = !full;
  always_ff @(posedge clk) begin
    full <= o_valid && !i_ready && !reset;
    held <= reset ? '0 : out;
  end
endmodule

// A register that shows a write in the cycle that makes it.
module std_bypass_reg #(parameter WIDTH = 32) (
  input logic clk, reset, write_en,
  input logic [WIDTH-1:0] in,
  output logic [WIDTH-1:0] out,
  output logic done
);
  logic [WIDTH-1:0] held;
  assign out = write_en ? in : held;
  std_reg #(.WIDTH(WIDTH)) store (.clk(clk), .reset(reset), .write_en(write_en), .in(in), .out(held), .done(done));
endmodule

// Not inline, since its parameters need defaults that fit one another.
module std_bit_slice #(parameter IN_WIDTH = 32, START_IDX = 0, END_IDX = 31, OUT_WIDTH = 32) (
  input  logic [IN_WIDTH-1:0] in,
  output logic [OUT_WIDTH-1:0] out
);
  assign out = in[END_IDX:START_IDX];
endmodule
