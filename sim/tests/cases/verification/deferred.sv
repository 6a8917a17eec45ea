// A deferred assertion ignores what its block saw on the way to a settled value.
module t;
  bit a, b = 1;
  always @(a) b <= !a;
  always_comb
    for (int round = 0; round < 2; round++)
      assert #0 (a != b) else $display("round %0d at %0t", round, $time);
  assert final (a != b) else $display("final at %0t", $time);
  initial begin
    repeat (3) #1 a = !a;
    #1 b = a;
  end
  // > round 0 at 4
  // > round 1 at 4
  // > final at 4
endmodule
