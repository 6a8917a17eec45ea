// Resets a compiled Calyx program, runs it until it is done, and says how long that took.

`ifdef CLOCK_FROM_OUTSIDE
module bench (input clk);
`else
module bench;
  logic clk = 0;
  always #1 clk = !clk;
`endif
  int edges = 0;
  logic go = 0;
  wire done;
  main main (.clk, .reset(!go), .go, .done);

  always @(posedge clk) begin
    edges <= edges + 1;
    if (edges == 4) go <= 1;
    if (go && done) begin
      $display("result after %0d edges", edges);
      $finish(0);
    end
  end
endmodule
