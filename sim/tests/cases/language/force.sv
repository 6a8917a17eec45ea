// A force stays on its side of a port. A released net follows its driver, and a variable keeps the value.
module child (input [3:0] in, output logic [3:0] out);
  always @* out = in + 1;
endmodule

module t;
  logic [3:0] source = 1, held = 0;
  wire [3:0] result;
  child c (source, result);
  initial begin
    #1 force c.in = 8;
    #1 $display("%0d %0d", source, result);
    release c.in;
    force result = 0;
    #1 $display("%0d %0d", c.out, result);
    release result;
    assign held = source + 4;
    #1 source = 2;
    held = 0;
    #1 deassign held;
    source = 3;
    #1 $display("%0d %0d", held, result);
  end
endmodule

// > 1 9
// > 2 0
// > 6 4
