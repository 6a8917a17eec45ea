class flag;
  int level;
  event raised;
endclass

module t;
  mailbox #(int) box = new(1);
  semaphore keys = new(2);
  flag f = new;
  event first, second, other_name;
  int item;

  initial begin
    // > put 1 at 0
    // > put 2 at 5
    // > got 1 2, then 0
    fork
      for (int n = 1; n <= 2; n++) begin
        box.put(n);
        $display("put %0d at %0t", n, $time);
      end
      #5 box.get(item);
    join
    $write("got %0d ", item);
    box.get(item);
    $display("%0d, then %0d", item, box.try_get(item));

    // > two keys at 8
    keys.get();
    fork
      #3 keys.put();
    join_none
    keys.get(2);
    $display("two keys at %0t", $time);

    // > level 3 at 11
    // > raised at 12
    fork
      repeat (3) #1 f.level++;
      #4 ->f.raised;
    join_none
    wait (f.level == 3) $display("level %0d at %0t", f.level, $time);
    @(f.raised) $display("raised at %0t", $time);

    // > in order
    // > out of order
    other_name = second;
    fork
      #1 ->first;
      #2 ->other_name;
      #3 ->second;
    join_none
    repeat (2) wait_order (first, second) $display("in order"); else $display("out of order");
  end
endmodule
