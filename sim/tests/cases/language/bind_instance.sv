// What is bound to one instance sees that instance's names, and stands in it.
module part #(parameter ID = 0);
  wire [3:0] inner = ID;
endmodule

module watcher (input [3:0] seen);
  initial #1 $display("%m sees %0d", seen);
endmodule

module t;
  part #(1) plain ();
  for (genvar n = 0; n < 2; n++) begin : row
    part #(n + 2) p ();
  end
  bind row[1].p watcher w (inner);
  // > t.row[1].p.w sees 3
  initial #2 $display("%0d", row[1].p.w.seen);
  // > 3
endmodule
