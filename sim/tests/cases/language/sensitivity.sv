// A block that is not plain logic wakes exactly when its list says.
module t;
  logic clk = 0, late_clk = 0;
  logic [3:0] a = 0, b = 0, stale = 0, latched = 0, data = 0, sampled = 0, ones, first;
  int wakes = 0;
  integer i;
  always @(a) stale = a + b;
  always @(a or b) wakes = wakes + 1;
  always @* if (a[0]) latched <= b;
  always @(clk) late_clk <= clk;
  always @(posedge clk) data <= data + 1;
  always @(posedge late_clk) sampled <= data;
  always @* begin ones = 0; for (i = 0; i < 4; i = i + 1) ones = ones + b[i]; end
  always @* begin first = 0; for (i = 3; i >= 0; i = i - 1) if (b[i]) first = 4'(i); end
  initial begin
    #1 wakes = 0; a = 1;
    #1 b = 6;
    #1 a = 2;
    #1 b = 14; clk = 1;
    #1 $display("%0d %0d %0d %0d %0d %0d", stale, wakes, latched, sampled, ones, first);
  end
endmodule

// > 8 4 6 1 3 1
