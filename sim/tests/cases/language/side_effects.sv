// An operand with a side effect is evaluated once, or not at all if the result is already known.
module t;
  int calls = 0, i = 0, counts [3] = '{0, 0, 0}, j;
  function int noted(int value);
    calls++;
    return value;
  endfunction
  initial begin
    if (noted(0) != 0 && noted(1) != 0) calls = 100;
    if (noted(1) != 0 || noted(1) != 0) $display("%0d", calls);
    j = calls > 0 ? noted(5) : noted(6);
    $display("%0d %0d", j, calls);
    counts[i++] += 4;
    counts[++i] -= 1;
    $display("%0d %0d %0d %0d", counts[0], counts[1], counts[2], i);
    j = (i += 2) * 10;
    j <<= 1;
    $display("%0d %0d", i, j);
    case (noted(2)) i: ; j: ; default: $display("%0d", calls); endcase
  end
endmodule

// > 2
// > 5 3
// > 4 0 -1 2
// > 4 80
// > 4
