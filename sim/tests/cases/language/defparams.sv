// `defparam` reaches down, through generate blocks that other `defparam`s have shaped.
module leaf;
  parameter ID = 0;
  initial #(1 + ID) $display("%m %0d", ID);
endmodule

module row;
  parameter COUNT = 1;
  for (genvar i = 0; i < COUNT; i++) begin : cells
    leaf #(.ID(i)) u ();
  end
endmodule

module t;
  localparam BASE = 40;
  defparam r.cells[2].u.ID = BASE + 2;
  row #(.COUNT(2)) r ();
  defparam r.COUNT = 3;
endmodule

// > t.r.cells[0].u 0
// > t.r.cells[1].u 1
// > t.r.cells[2].u 42
