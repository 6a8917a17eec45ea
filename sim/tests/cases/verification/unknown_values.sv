// X is false in an assertion, differs from 0 and 1 to the sampled functions, and is in no bin.
module t;
  logic clk = 0, a;
  covergroup cg @(posedge clk);
    coverpoint a;
  endgroup
  cg g = new;
  assert property (@(posedge clk) a || !a) else $display("fails");
  always @(negedge clk) $display("%.0f", g.get_coverage());
  always @(posedge clk) $display("%b %b %b%b%b", a, $past(a), $rose(a), $fell(a), $stable(a));
  initial begin
    #1 clk = 1;
    // > x x 001
    // > fails
    #1 {clk, a} = 0;
    // > 0
    #1 clk = 1;
    // > 0 x 010
    #1 clk = 0;
    // > 50
  end
endmodule
