// A `core` with its memory, which sums up all that it stores.
//
// `core` is an adapter. It raises `fetch` or `access` for one cycle, and is answered in the next.

module node #(parameter int INDEX = 0) (input clk, reset, core_reset, output logic [31:0] rounds = 0, digest = 0);
  wire fetch, access;
  wire [31:0] fetch_address, address, stored;
  wire [3:0] lanes;
  logic fetched = 0, accessed = 0;
  logic [31:0] instruction = 0, loaded = 0;
  core core (.reset(core_reset), .*);

  logic [31:0] memory[0:4095];
  int seed;
  initial begin
    if (!$value$plusargs("SEED=%d", seed)) seed = 0;
    $readmemh("program.hex", memory);
    memory[0] = 32'h1badc0de + 7919 * (seed + 100 * INDEX);
  end

  wire [31:0] written = {{8{lanes[3]}}, {8{lanes[2]}}, {8{lanes[1]}}, {8{lanes[0]}}};
  always @(posedge clk) begin
    fetched <= !reset && fetch;
    accessed <= !reset && access;
    if (!reset && fetch) instruction <= memory[fetch_address[13:2]];
    if (!reset && access) begin
      loaded <= memory[address[13:2]];
      if (lanes != 0) begin
        digest <= (digest << 3) + (digest >> 29) + (stored & written) + address;
        if (address[31]) rounds <= rounds + 1;
        else memory[address[13:2]] <= memory[address[13:2]] & ~written | stored & written;
      end
    end
  end
endmodule
