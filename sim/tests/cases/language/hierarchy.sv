// Hierarchical names go down, up and across, to variables, tasks and the insides of blocks.
module leaf;
  int count = 0;
  task bump(input int by);
    count += by + t.bonus;
  endtask
  initial #2 report(count);
  initial begin : setup
    int secret;
    secret = 5;
  end
endmodule

module branch;
  leaf inner ();
  task report(input int count);
    $display("%m %0d %0d", count, other.flag);
  endtask
endmodule

module flags;
  logic flag = 0;
endmodule

module t;
  int bonus = 100;
  branch b ();
  flags other ();
  initial begin
    #1 b.inner.bump(b.inner.setup.secret);
    t.other.flag = 1;
  end
endmodule

// > t.b.report 105 1
