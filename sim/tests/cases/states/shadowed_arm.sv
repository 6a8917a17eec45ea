// Only an unknown subject reaches the last arm: the arms before it take every known one.
module t;
  bit clk;
  logic [2:0] subject;
  int taken;
  always #5 clk = !clk;
  always @(posedge clk) begin
    casez (subject)
      3'b??0: taken <= 1;
      3'b??1: taken <= 2;
      3'b1??: taken <= 3;
    endcase
    subject <= taken == 0 ? 3'b10x : 3'b001;
  end
  initial begin
    repeat (4) @(negedge clk) $display("%0d", taken);
    $finish(0);
  end
endmodule

// > 0
// > 3
// > 3
// > 2
