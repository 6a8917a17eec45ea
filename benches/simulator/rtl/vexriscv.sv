// VexRiscv has two Wishbone buses, which address words.
module core (
    input clk, reset, fetched, accessed,
    input [31:0] instruction, loaded,
    output fetch, access,
    output [31:0] fetch_address, address, stored,
    output [3:0] lanes
);
  wire fetching, accessing, writes;
  wire [3:0] selected;
  assign fetch = fetching && !fetched, access = accessing && !accessed, lanes = writes ? selected : 0;
  assign fetch_address[1:0] = 0, address[1:0] = 0;
  VexRiscv cpu (
      .clk, .reset, .externalResetVector(32'h80),
      .externalInterruptArray(32'd0), .softwareInterrupt(1'd0), .timerInterrupt(1'd0),
      .iBusWishbone_STB(fetching), .iBusWishbone_ADR(fetch_address[31:2]),
      .iBusWishbone_ACK(fetched), .iBusWishbone_DAT_MISO(instruction), .iBusWishbone_ERR(1'd0),
      .dBusWishbone_STB(accessing), .dBusWishbone_ADR(address[31:2]), .dBusWishbone_WE(writes),
      .dBusWishbone_SEL(selected), .dBusWishbone_DAT_MOSI(stored),
      .dBusWishbone_ACK(accessed), .dBusWishbone_DAT_MISO(loaded), .dBusWishbone_ERR(1'd0)
  );
endmodule
