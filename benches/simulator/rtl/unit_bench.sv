// A FIFO between two clocks, under a driver and a checker that stall at random, and share a queue.

module fifo #(parameter int BITS = 3) (
    input in_clk, out_clk, push, pop,
    input [15:0] pushed,
    output full, empty,
    output [15:0] front
);
  logic [15:0] slots[2**BITS];
  logic [BITS:0] tail = 0, head = 0;
  // Each side's count in Gray code, on its way to the other.
  logic [1:0][BITS:0] tails = 0, heads = 0;
  wire [BITS:0] gray_tail = tail ^ tail >> 1, gray_head = head ^ head >> 1;
  assign full = gray_tail == {~heads[1][BITS-:2], heads[1][BITS-2:0]};
  assign empty = gray_head == tails[1];
  assign front = slots[head[BITS-1:0]];

  always @(posedge in_clk) begin
    heads <= {heads[0], gray_head};
    if (push && !full) begin
      slots[tail[BITS-1:0]] <= pushed;
      tail <= tail + 1;
    end
  end

  always @(posedge out_clk) begin
    tails <= {tails[0], gray_tail};
    if (pop && !empty) head <= head + 1;
  end
endmodule

module bench;
  logic in_clk = 0, out_clk = 0, push = 0, pop = 0;
  logic [15:0] pushed = 0;
  wire full, empty;
  wire [15:0] front;
  always #4 in_clk = !in_clk;
  always #7 out_clk = !out_clk;
  fifo fifo (.*);

  logic [15:0] expected[$];
  int cycles, checked = 0;

  task automatic send(logic [15:0] word);
    repeat ($urandom_range(2)) @(negedge in_clk);
    while (full) @(negedge in_clk);
    push = 1;
    pushed = word;
    expected.push_back(word);
    @(negedge in_clk) push = 0;
  endtask

  task automatic receive;
    logic [15:0] wanted;
    while (empty || $urandom_range(3) == 0) @(negedge out_clk);
    wanted = expected.pop_front();
    if (front != wanted) $fatal(1, "got %h, not %h", front, wanted);
    pop = 1;
    checked++;
    @(negedge out_clk) pop = 0;
  endtask

  initial begin
    if (!$value$plusargs("CYCLES=%d", cycles)) cycles = 1000;
    fork
      begin
        @(negedge in_clk);
        repeat (cycles / 2) send(16'($urandom));
      end
      begin
        @(negedge out_clk);
        repeat (cycles / 2) receive();
      end
    join
    $display("result %0d %0d", checked, expected.size());
    $finish(0);
  end
endmodule
