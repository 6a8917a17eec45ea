// A queue of eight bytes with one mistake in it, and a bench that notices. docs/debugging.md hunts it down.

module fifo (
  input  logic       clk, push, pop,
  input  logic [7:0] in,
  output logic [7:0] out,
  output logic       empty, full
);
  logic [7:0] slots[8];
  logic [2:0] head = 0, tail = 0;
  logic [3:0] count = 0;

  assign out = slots[head];
  assign empty = count == 0;
  assign full = count == 8;

  always_ff @(posedge clk) begin
    if (push) begin
      slots[tail] <= in;
      tail <= tail + 1;
    end
    if (pop) head <= head + 1;
    if (push) count <= count + 1;
    else if (pop) count <= count - 1;
  end
endmodule

// Sends the bytes 0, 1, 2 and so on at times that the seed chooses, and expects them back in that order.
module bench;
  logic clk = 0;
  always #5 clk = !clk;

  logic [31:0] noise = '1;
  logic [7:0] sent = 0, wanted = 0;
  wire [7:0] out;
  wire empty, full;
  wire push = !full && noise[4:0] < 2;
  wire pop = !empty && noise[12:8] < 2;
  fifo dut (.in(sent), .*);

  always @(posedge clk) begin
    noise <= $urandom;
    if (push) sent <= sent + 1;
    if (pop) begin
      if (out != wanted) $fatal(1, "got %0d, wanted %0d", out, wanted);
      if (wanted == 15) $finish(0);
      wanted <= wanted + 1;
    end
  end
endmodule
