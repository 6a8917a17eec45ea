// The system functions that ask about types and count bits.
module t;
  logic [2:5][7:0] table_of [3:1][4];
  logic [7:0] v = 8'b0010_0110;
  var type(v) same = '1;
  initial begin
    $display("%0d %0d %0d", $bits(table_of), $dimensions(table_of), $unpacked_dimensions(table_of));
    for (int d = 1; d <= 4; d++)
      $display("%0d %0d %0d %0d", $left(table_of, d), $high(table_of, d), $size(table_of, d), $increment(table_of, d));
    $display("%0d %0d %b %b %0d %0d", $countones(v), $countbits(v, 0), $onehot(v), $onehot0(v & 4), $clog2(v), same);
  end
endmodule

// > 384 4 2
// > 3 3 3 1
// > 0 3 4 -1
// > 2 5 4 -1
// > 7 7 8 1
// > 3 5 0 1 6 255
