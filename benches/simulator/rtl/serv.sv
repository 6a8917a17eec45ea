// SERV has two Wishbone buses.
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
  serv_rf_top #(.RESET_PC('h80)) cpu (
      .clk, .i_rst(reset), .i_timer_irq(1'd0), .i_ext_ready(1'd0), .i_ext_rd(32'd0),
      .o_ibus_cyc(fetching), .o_ibus_adr(fetch_address), .i_ibus_ack(fetched), .i_ibus_rdt(instruction),
      .o_dbus_cyc(accessing), .o_dbus_adr(address), .o_dbus_we(writes), .o_dbus_sel(selected), .o_dbus_dat(stored),
      .i_dbus_ack(accessed), .i_dbus_rdt(loaded)
  );
endmodule
