// Feeds the port random words at random times, and expects them back in order.
module bench;
  logic clk = 0, reset = 1, ready = 0, takes, gives, halted;
  logic [31:0] in = 0, out;
  int taken[$], given[$];
  int cycles = 0;

  soc soc (.*);

  always #1 clk = !clk;

  always @(posedge clk) begin
    reset <= 0;
    ready <= 1'($urandom);
    in <= $urandom;
    cycles <= cycles + 1;
    if (takes) taken.push_back(in);
    if (gives) given.push_back(out);
    if (cycles == 10_000) $fatal(1, "the firmware never ends");
    if (halted) begin
      taken.sort();
      if (given != taken) $fatal(1, "expected %p, and got %p", taken, given);
      $display("sorted %0d words in %0d cycles", given.size(), cycles);
      $finish;
    end
  end
endmodule
