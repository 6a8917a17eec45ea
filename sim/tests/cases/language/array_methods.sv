// The methods that reduce, search and reorder.
module t;
  int values [$] = {4, -1, 7, 4, 2}, found [$];
  logic [3:0] nibbles [3:0] = '{9, 8, 1, 3};
  task show(input int items [$]);
    foreach (items[i]) $write("%0d;", items[i]);
    $display;
  endtask
  initial begin
    $display("%0d %0d %0d %0d", values.sum(), values.product(), nibbles.xor(), nibbles.sum() with (int'(item)));
    show(values.find(v) with (v > 2));
    show(values.find_last_index() with (item == 4));
    show(values.find_first() with (item < 3));
    show(values.min());
    show(values.max() with (-item));
    found = values.unique();
    found.sort();
    show(found);
    found.rsort() with (item * item % 10);
    show(found);
    found.reverse();
    show(found);
    nibbles.sort();
    $display("%0d %0d", nibbles[3], nibbles[0]);
  end
endmodule

// > 16 -224 3 21
// > 4;7;4;
// > 3;
// > -1;
// > -1;
// > -1;
// > -1;2;4;7;
// > 7;4;2;-1;
// > -1;2;4;7;
// > 1 9
