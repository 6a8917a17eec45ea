// `%p` goes from left to right, and keeps the signs of elements and keys.
module t;
  int falling [3:0] = '{1, 2, 3, -4};
  byte grid [2][2] = '{'{-1, 2}, '{3, -128}};
  bit [7:0] octets [$] = '{255};
  shortint by_offset [int] = '{-1: -2, 5: 6};
  string label = "grid";
  initial begin
    $display("%p %p %p %p", falling, grid, octets, by_offset);
    $display(label, " %p %p", grid[0], label);
    $monitor("%p", falling);
    #1 falling[3] = -9;
  end
endmodule

// > '{1, 2, 3, -4} '{'{-1, 2}, '{3, -128}} '{255} '{-1:-2, 5:6}
// > grid '{-1, 2} "grid"
// > '{1, 2, 3, -4}
// > '{-9, 2, 3, -4}
