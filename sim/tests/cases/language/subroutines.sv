// Arguments of each direction, by name and by default, converted to and from the caller's types.
module t;
  function automatic int scale(int value, int by = 10, int plus = 0);
    return value * by + plus;
  endfunction
  task automatic split(input [7:0] whole, output signed [3:0] high, inout [3:0] low);
    high = whole[7:4];
    low += whole[3:0];
  endtask
  task automatic watch(ref int value, input int copy);
    #2 $display("%0d %0d", value, copy);
    value = 0;
  endtask
  function automatic void fill(output int items [3]);
    foreach (items[i]) items[i] = i * i;
  endfunction
  int wide, items [3], shared = 1;
  logic [3:0] low = 1;
  initial begin
    $display("%0d %0d %0d", scale(2), scale(2, , 1), scale(.by(3), .value(4)));
    split(8'he5, wide, low);
    fill(items);
    $display("%0d %0d %0d", wide, low, items[2]);
    fork watch(shared, shared); #1 shared = 2; join
    $display("%0d", shared);
  end
endmodule

// > 20 21 12
// > -2 6 4
// > 2 1
// > 0
