checker follows(sequence first, logic then, event clock, int gap = 1);
  default clocking @clock; endclocking
  int failures = 0;
  assert property (first |-> ##gap then) else $display("failure %0d at %0t", ++failures, $time);
endchecker

module t;
  bit clk, a = 1, b;
  initial repeat (10) #5 clk = !clk;
  follows check(a ##1 a, b, posedge clk, 2);
  // > failure 1 at 35
  // > failure 2 at 45
endmodule
