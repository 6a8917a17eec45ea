module t;
  bit clk, reset, a = 1;
  initial repeat (16) #5 clk = !clk;
  default clocking @(posedge clk); endclocking
  default disable iff (reset);
  late: assert property (a |=> !a) else $display("fails at %0t", $time);
  initial begin
    // A pulse between two edges drops the attempt that is open.
    #18 reset = 1;
    #1 reset = 0;
    // The attempt of time 35 goes on, and no other starts.
    #21 $assertoff(0, late);
    #20 $asserton(0, late);
  end
  // > fails at 15
  // > fails at 35
  // > fails at 45
  // > fails at 75
endmodule
