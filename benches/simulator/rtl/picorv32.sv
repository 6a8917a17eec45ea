// PicoRV32 has one bus for instructions and data, and holds a request until it is answered.
module core (
    input clk, reset, fetched, accessed,
    input [31:0] instruction, loaded,
    output fetch, access,
    output [31:0] fetch_address, address, stored,
    output [3:0] lanes
);
  wire valid;
  assign fetch = 0, fetch_address = 0, access = valid && !accessed;
  picorv32 #(.PROGADDR_RESET('h80)) cpu (
      .clk, .resetn(!reset), .irq(32'd0),
      .mem_valid(valid), .mem_addr(address), .mem_wdata(stored), .mem_wstrb(lanes),
      .mem_ready(accessed), .mem_rdata(loaded),
      .pcpi_ready(1'd0), .pcpi_wait(1'd0), .pcpi_wr(1'd0), .pcpi_rd(32'd0)
  );
endmodule
