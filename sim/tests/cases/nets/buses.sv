module device (inout sda, input pulls);
  assign sda = pulls ? 1'b0 : 1'bz;
endmodule

module t;
  logic [1:0] on = 0;
  wire sda;
  wire [1:0] bus, copy;
  wand all;
  wor any;
  pullup (sda);
  device first (sda, on[0]), second (sda, on[1]);
  assign bus = on[0] ? 2'b01 : 'z, bus = on[1] ? 2'b11 : 'z;
  assign all = on[0], all = on[1], any = on[0], any = on[1];
  alias copy = bus;
  initial repeat (4) begin
    #1 $display("%v %b %b %b %b", sda, bus, copy, all, any);
    on++;
  end
endmodule

// > Pu1 zz zz 0 0
// > St0 01 01 0 1
// > St0 11 11 0 1
// > St0 x1 x1 1 1
