// Ports of both styles, connected by position, by name and by `.*`, to things of other widths.
module older (a, .packed_out({high, low}), bus);
  input [3:0] a;
  output [1:0] high, low;
  inout [1:0] bus;
  reg [1:0] high;
  always @* high = a[1:0];
  assign low = a[3:2];
  assign bus[0] = 1;
endmodule

module newer (input logic [3:0] a, input [3:0] offset = 3, output logic signed [3:0] sum, output int rows [2]);
  assign sum = a + offset;
  assign rows[0] = 1, rows[1] = 2;
endmodule

module t;
  logic [3:0] a = 4'b1001;
  wire [3:0] swapped, shared;
  wire [7:0] sum;
  int rows [2];
  older o (a, swapped, shared[2:1]);
  newer n (.*, .sum(sum), .offset(4'd1));
  newer defaulted (.a(8'hf1), .sum({implicit_high, implicit_low}), .rows());
  initial #1 $display("%b %b %h %0d %0d %b", swapped, shared[1], sum, rows[1], defaulted.sum, implicit_low);
endmodule

// > 0110 1 fa 2 4 0
