// Runs `CORES copies of `core` for +CYCLES=N, each on its own memory and seed, and sums up all that they store.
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

`ifdef CLOCK_FROM_OUTSIDE
module bench (input clk);
`else
module bench;
  logic clk = 0;
  always #1 clk = !clk;
`endif
  int cycle = 0, cycles;
  // Logic behind a gated clock is reset only by an edge, so the cores' own reset comes a cycle late.
  logic reset = 1, core_reset = 0;
  wire [31:0] rounds[0:`CORES-1], digests[0:`CORES-1];
  for (genvar index = 0; index < `CORES; index++) begin : nodes
    node #(index) node (clk, reset, core_reset, rounds[index], digests[index]);
  end

  initial if (!$value$plusargs("CYCLES=%d", cycles)) cycles = 1000;

  always @(posedge clk) begin
    cycle <= cycle + 1;
    reset <= cycle < 10;
    core_reset <= cycle < 10;
    if (cycle == cycles) begin
      $write("result");
      for (int index = 0; index < `CORES; index++) $write(" %0d:%h", rounds[index], digests[index]);
      $display;
      $finish(0);
    end
  end
endmodule
