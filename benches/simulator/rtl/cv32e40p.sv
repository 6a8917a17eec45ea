// CV32E40P has two pipelined buses. Every request is granted at once.
module core (
    input clk, reset, fetched, accessed,
    input [31:0] instruction, loaded,
    output fetch, access,
    output [31:0] fetch_address, address, stored,
    output [3:0] lanes
);
  wire writes;
  wire [3:0] selected;
  assign lanes = writes ? selected : 0;
  cv32e40p_top cpu (
      .clk_i(clk), .rst_ni(!reset), .fetch_enable_i(1'd1), .boot_addr_i(32'h80), .hart_id_i('0), .mtvec_addr_i('0),
      .instr_req_o(fetch), .instr_addr_o(fetch_address), .instr_gnt_i(1'd1),
      .instr_rvalid_i(fetched), .instr_rdata_i(instruction),
      .data_req_o(access), .data_addr_o(address), .data_we_o(writes), .data_be_o(selected), .data_wdata_o(stored),
      .data_gnt_i(1'd1), .data_rvalid_i(accessed), .data_rdata_i(loaded),
      .irq_i('0), .debug_req_i('0), .dm_exception_addr_i('0), .dm_halt_addr_i('0),
      .pulp_clock_en_i('0), .scan_cg_en_i('0)
  );
endmodule
