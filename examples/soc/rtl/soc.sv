// A processor, 4 KiB of memory at address 0, and a port at 0x80000000 that stalls until it is ready.
module soc (
    input  logic        clk, reset, ready,
    output logic        takes, gives, halted,
    input  logic [31:0] in,
    output logic [31:0] out
);
  logic [7:0] memory[4096];
  initial $readmemh("firmware.hex", memory);

  logic [31:0] pc, address;
  logic [1:0] size;
  logic read, write;
  wire is_port = address[31];
  wire [11:0] code = pc[11:0], data = address[11:0];
  assign takes = read && is_port && ready;
  assign gives = write && is_port && ready;

  cpu cpu (
      .*,
      .stall((read || write) && is_port && !ready),
      .instruction({memory[code+3], memory[code+2], memory[code+1], memory[code]}),
      .read_data(is_port ? in : {memory[data+3], memory[data+2], memory[data+1], memory[data]}),
      .write_data(out)
  );

  always_ff @(posedge clk)
    for (int n = 0; n < 4; n++) if (write && !is_port && n < 1 << size) memory[data+12'(n)] <= out[8*n+:8];
endmodule
