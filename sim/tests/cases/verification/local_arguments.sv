module t;
  bit clk, a = 1;
  initial repeat (8) #5 clk = !clk;
  sequence counted(local input int step, local inout int total, local output int last);
    (a, total += step, last = step) [*3];
  endsequence
  sequence outer;
    int sum = 10, last;
    counted(2, sum, last) ##1 (1, $display("%0d %0d", sum, last));
  endsequence
  initial cover property (@(posedge clk) outer);
  // > 16 2
endmodule
