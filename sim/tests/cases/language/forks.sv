// The three joins, and each round of a loop keeping its own automatic variables.
module t;
  task automatic after(int delay, string name);
    #delay $display("%s at %0d", name, $time);
  endtask
  initial begin
    fork after(2, "second"); after(1, "first"); join
    fork after(1, "quick"); after(50, "never"); join_any
    disable fork;
    for (int i = 1; i <= 3; i++) fork
      automatic int k = i;
      #(4 - k) $display("round %0d", k);
    join_none
    wait fork;
    $display("done at %0d", $time);
  end
endmodule

// > first at 1
// > second at 2
// > quick at 3
// > round 3
// > round 2
// > round 1
// > done at 6
