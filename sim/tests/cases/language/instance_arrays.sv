// Each of an array of instances takes the whole of a connection that fits its port, or else its own slice.
module adder (input [3:0] a, b, output [3:0] sum);
  assign sum = a + b;
endmodule

module t;
  wire [11:0] sums;
  wire [3:0] masked;
  adder lanes [0:2] (12'h123, 4'h4, sums);
  and gates [3:0] (masked, sums[3:0], 4'b1101);
  initial #1 $display("%h %h %b", sums, lanes[0].sum, masked);
endmodule

// > 567 5 0101
