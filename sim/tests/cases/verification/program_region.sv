// A program runs once the design has settled, and the run ends with it.
module t;
  bit clk;
  int count;
  always #5 clk = !clk;
  always @(posedge clk) count <= count + 1;
  initial @(posedge clk) $display("the module sees %0d", count);
  // > the module sees 0
  bench bench(clk, count);
  final $display("ended at %0t", $time);
endmodule

program bench(input bit clk, input int count);
  default clocking @(posedge clk); endclocking
  initial begin
    @(posedge clk) $display("the program sees %0d", count);
    // > the program sees 1
    ##2;
    // > ended at 25
  end
endprogram
