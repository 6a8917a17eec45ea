// Assertions are switched by level, by scope and by name.
module leaf (input event poll);
  always @(poll) assert (0) else $write("%m ");
endmodule

module t;
  event poll;
  leaf left (poll), right (poll);
  always @(poll) own: assert (0) else $write("own ");
  always @(poll) cover (1) $write("covered ");

  task automatic show;
    #1 ->poll;
    #1 $display(".");
  endtask

  initial begin
    $assertoff;
    show;
    // > .
    $asserton(0, left);
    show;
    // > t.left .
    $asserton(1, t);
    show;
    // > t.left own covered .
    $assertkill(0, own, left);
    $assertpassoff;
    show;
    // > .
    $assertcontrol(3);
    $assertcontrol(6, , 2);
    $assertfailoff(0, t.left);
    show;
    // > t.right own covered .
  end
endmodule
