// A first value is a change from X, so a reset that starts asserted works without a clock.
module flop (input clk, reset_n, output logic [3:0] q);
  always @(posedge clk or negedge reset_n)
    if (!reset_n) q <= 9;
    else q <= q + 1;
endmodule

module t;
  logic clk, reset_n;
  wire [3:0] q;
  int falls = 0;
  flop flop (clk, reset_n, q);
  initial begin
    clk = 0;
    reset_n = 0;
    #1 $display("%0d %0d", q, falls);
  end
  always @(negedge clk) falls++;
endmodule

// > 9 0
