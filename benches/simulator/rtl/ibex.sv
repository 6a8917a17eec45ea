// Ibex has two pipelined buses. Every request is granted at once.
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
  ibex_top cpu (
      .clk_i(clk), .rst_ni(!reset), .scan_rst_ni(1'd1), .fetch_enable_i(4'd5), .boot_addr_i('0), .hart_id_i('0),
      .instr_req_o(fetch), .instr_addr_o(fetch_address), .instr_gnt_i(fetch),
      .instr_rvalid_i(fetched), .instr_rdata_i(instruction), .instr_rdata_intg_i('0), .instr_err_i('0),
      .data_req_o(access), .data_addr_o(address), .data_we_o(writes), .data_be_o(selected), .data_wdata_o(stored),
      .data_gnt_i(access), .data_rvalid_i(accessed), .data_rdata_i(loaded), .data_rdata_intg_i('0), .data_err_i('0),
      .irq_external_i('0), .irq_fast_i('0), .irq_nm_i('0), .irq_software_i('0), .irq_timer_i('0), .debug_req_i('0),
      .test_en_i('0), .ram_cfg_i('0), .scramble_key_i('0), .scramble_key_valid_i('0), .scramble_nonce_i('0)
  );
endmodule
