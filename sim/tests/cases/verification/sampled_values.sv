// An assertion sees what was there before the time step, however early in it a value changes.
module t;
  bit clk;
  bit [3:0] n;
  initial repeat (8) #5 begin
    if (!clk) n = n + 1;
    clk = !clk;
  end
  always @(posedge clk)
    $display("%0d %0d %0d %0d %b%b%b", n, $sampled(n), $past(n), $past(n, 2), $rose(n[0]), $fell(n[0]), $stable(n[1]));
  // > 1 0 0 0 001
  // > 2 1 0 0 101
  // > 3 2 1 0 010
  // > 4 3 2 1 101
endmodule
