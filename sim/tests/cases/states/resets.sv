// A register without a reset stays X, and a reset that is first driven late is an edge.
module t;
  logic clk = 0, rst_n;
  logic [3:0] set, unset, early;
  always #5 clk = !clk;
  always @(posedge clk or negedge rst_n) if (!rst_n) set <= 0; else set <= set + 1;
  always @(posedge clk) unset <= unset + 1;
  initial begin
    #2 rst_n = 0;
    #1 early = set;
    rst_n = 1;
    #400 $display("%h %h %h", early, set, unset);
    // An X that comes when machine code has long taken the register for known.
    set[0] = 1'bx;
    #10 $display("%b", set);
    rst_n = 0;
    #1 rst_n = 1;
    #30 $display("%h", set);
    $finish(0);
  end
endmodule

// > 0 8 x
// > xxxx
// > 3
