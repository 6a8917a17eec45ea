module t;
  bit clk, a, b;
  initial repeat (12) #5 clk = !clk;
  sequence handshake;
    @(posedge clk) a ##1 b;
  endsequence
  initial begin
    #10 a = 1;
    #10 {a, b} = 1;
  end
  initial begin
    expect (@(posedge clk) ##[1:3] a) $display("a at %0t", $time);
    // > a at 15
    @handshake $display("handshake at %0t", $time);
    // > handshake at 25
    expect (@(posedge clk) b ##1 a) else $display("no a at %0t", $time);
    // > no a at 45
  end
endmodule
