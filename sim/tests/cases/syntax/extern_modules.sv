extern module double #(parameter LIMIT = $) (input [3:0] a, output [3:0] y);

module double (.*);
  assign y = $isunbounded(LIMIT) ? a << 1 : LIMIT;
endmodule

module t;
  wire [3:0] free, bound;
  double a (4'd3, free);
  double #(5) b (4'd3, bound);
  initial #1 $display(free, bound);
endmodule

// >  6 5
