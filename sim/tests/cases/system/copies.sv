// A thread sees a plain copy follow at once. A block that reads a copy of its own output sees the settled value.
module t;
  logic [3:0] a = 0, ready, seen;
  wire [3:0] copy = a, ready_out = ready;
  always_comb begin
    ready = 0;
    seen = ready_out;
    if (a != 0) ready = a;
  end
  initial begin
    #1 a = 3;
    $display("%0d", copy);
    #1 $display("%0d", seen);
  end
endmodule

// > 3
// > 3
