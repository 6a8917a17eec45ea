// Without `-gspecify` a path takes no time, and the delayed nets of a check still follow their signals.
module flop (input clk, d, output reg q);
  wire late_clk, late_d;
  always @(posedge late_clk) q <= late_d;
  specify
    (posedge clk => (q +: d)) = 5;
    $setuphold(posedge clk, posedge d &&& (q == 0), 9, 9, , , , late_clk, late_d);
    $setuphold(posedge clk, negedge d, 9, 9, , , , late_clk, late_d);
  endspecify
endmodule

module t;
  logic clk = 0, d = 1;
  wire q;
  flop f (.*);
  initial begin
    #1 clk = 1;
    #1 $display(q);
  end
endmodule

// > 1
