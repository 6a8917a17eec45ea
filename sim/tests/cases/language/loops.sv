// Every kind of loop, with `break` and `continue`.
module t;
  int grid [2:1][3], total = 0, n = 0;
  logic signed [3:0] negative = -2;
  initial begin
    foreach (grid[row, column]) $write("%0d%0d;", row, column);
    $display;
    for (int a = 0, b = 10; a < b; a += 2, b--) begin
      if (a == 2) continue;
      total += a * b;
    end
    $display("%0d", total);
    repeat (negative) n++;
    repeat (3) n++;
    do n++; while (n < 2);
    while (1) if (++n == 7) break;
    forever begin
      n--;
      if (n > 4) continue;
      break;
    end
    $display("%0d", n);
  end
endmodule

// > 20;21;22;10;11;12;
// > 74
// > 4
