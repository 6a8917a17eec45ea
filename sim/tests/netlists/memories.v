module dut (input clk, input rst, input [63:0] in, output [255:0] out);
  wire [1:0] a = in[1:0], b = in[3:2], c = in[5:4];
  wire [7:0] d = in[15:8];

  reg [7:0] ram [0:3], offset [6:9], rom [0:3], wide [0:7];
  integer i;
  initial begin
    for (i = 0; i < 4; i = i + 1) begin
      ram[i] = i;
      offset[i + 6] = 8'h60 + i;
      rom[i] = 8'h11 * (i + 3);
    end
    for (i = 0; i < 8; i = i + 1) wide[i] = 0;
  end

  reg [7:0] old = 8'h77, cleared = 0, async = 0, even = 0, odd = 0;
  reg [1:0] address = 0;
  wire clear = &in[22:20];
  always @(posedge clk) begin
    if (in[16]) ram[a][3:0] <= d[3:0];
    if (in[17]) ram[a][7:4] <= d[7:4];
    if (in[18]) ram[b] <= ~d;
    if (in[19]) old <= ram[c];
    address <= c;
    offset[a + 6] <= d;
    if (clear) cleared <= 8'h5a; else cleared <= offset[b + 6];
    wide[{a, 1'b0}] <= d;
    wide[{a, 1'b1}] <= ~d;
    even <= wide[{b, 1'b0}];
    odd <= wide[{b, 1'b1}];
  end
  always @(posedge clk, posedge clear) if (clear) async <= 8'hc3; else async <= rom[a];

  assign out = {old, ram[address], offset[c + 6], cleared, async, rom[b], even, odd};
endmodule
