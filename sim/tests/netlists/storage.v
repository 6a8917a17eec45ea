module counter #(parameter STEP = 1) (input clk, input rst, input en, output reg [3:0] count = 4'd9);
  always @(posedge clk) if (rst) count <= 4'd3; else if (en) count <= count + STEP;
endmodule

module dut (input clk, input rst, input [63:0] in, output [255:0] out);
  wire [3:0] d = in[3:0], by1, by3;
  wire en = in[4], clear = &in[7:5], clear_n = |in[10:8], set = &in[13:11];
  counter one (clk, rst, en, by1);
  counter #(3) three (.clk(clk), .rst(clear), .en(!en), .count(by3));

  reg [3:0] plain = 4'd5, falling = 0, async = 4'd1, async_n = 0, both = 0, gated = 0, latch, shift = 0;
  always @(posedge clk) plain <= d;
  always @(negedge clk) if (!en) falling <= plain;
  always @(posedge clk, posedge clear) if (clear) async <= 4'ha; else if (en) async <= d;
  always @(posedge clk, negedge clear_n) if (!clear_n) async_n <= 4'h6; else async_n <= async;
  always @(posedge clk) if (en) both <= set ? 4'hc : d;
  always @(posedge clk) if (!clear_n) gated <= 0; else if (set) gated <= gated + d;
  always @* if (en || rst) latch = d;
  always @(posedge clk) shift <= {shift[2:0], en};

  assign out = {by1, by3, plain, falling, async, async_n, both, gated, latch, shift};
endmodule
