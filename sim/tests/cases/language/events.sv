// Named events, edges with guards, `wait`, and controls inside assignments.
module t;
  event go;
  logic clk = 0, enable = 0;
  int edges = 0, captured = 0, source = 1;
  initial repeat (8) #5 clk = ~clk;
  always @(edge clk) edges++;
  always @(posedge clk iff enable) $display("enabled edge at %0d", $time);
  initial begin
    @go $display("go at %0d", $time);
    wait (edges == 6) $display("six edges at %0d", $time);
    enable = 1;
  end
  initial begin
    #2 -> go;
    wait (go.triggered) captured <= repeat (2) @(posedge clk) source;
    source = 2;
    @(captured) $display("captured %0d at %0d", captured, $time);
  end
endmodule

// > go at 2
// > captured 1 at 15
// > six edges at 30
// > enabled edge at 35
