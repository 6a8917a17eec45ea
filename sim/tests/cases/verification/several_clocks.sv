module t;
  bit fast, slow, a, b;
  initial repeat (20) #2 fast = !fast;
  initial repeat (4) #9 slow = !slow;
  cover property (@(posedge fast) a ##1 @(posedge slow) b) $display("matched at %0t", $time);
  initial begin
    #12 a = 1;
    #4 {a, b} = 1;
  end
  // > matched at 27
endmodule
