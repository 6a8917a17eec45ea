// Overlapping attempts each have their own copy.
module t;
  bit clk;
  byte in, mid, out;
  initial repeat (14) #5 clk = !clk;
  always @(posedge clk) begin
    in <= in + 1;
    mid <= in;
    out <= mid == 3 ? 0 : mid;
  end
  property delayed(from, to, int cycles);
    byte sent;
    (1, sent = from) |-> ##cycles to == sent;
  endproperty
  assert property (@(posedge clk) delayed(in, out, 2)) else $display("lost at %0t", $time);
  // > lost at 55
endmodule
