// A node as a system's bench would have it: a reset task, a peripheral on a second clock, noise, and a monitor.
// Simulators draw different random numbers, so the result depends on none.

module bench;
  logic clk = 0, slow_clk = 0, reset = 1;
  always #5 clk = !clk;
  always #18 slow_clk = !slow_clk;

  wire [31:0] rounds, digest;
  node node (.clk, .reset, .core_reset(reset), .rounds, .digest);

  logic pin = 0;
  logic [2:0] synchronized = 0;
  int toggles = 0, ticks = 0;
  always @(posedge clk) pin <= $urandom_range(3) == 0;
  always @(posedge slow_clk) begin
    synchronized <= {synchronized[1:0], pin};
    if (synchronized[2] != synchronized[1]) toggles <= toggles + 1;
    ticks <= ticks + 1;
  end

  int stores = 0;
  initial forever begin
    @(posedge clk);
    if (!reset && node.access && node.lanes != 0) begin
      stores++;
      if (node.address[30:14] != 0) $fatal(1, "a store to %h", node.address);
    end
  end

  task automatic idle(int cycles);
    repeat (cycles) @(negedge clk);
  endtask

  int cycles;
  initial begin
    if (!$value$plusargs("CYCLES=%d", cycles)) cycles = 1000;
    idle(10);
    reset = 0;
    idle(cycles);
    $display("result %0d:%h %0d %0d %b", rounds, digest, stores, ticks, toggles > 0);
    $finish(0);
  end
endmodule
