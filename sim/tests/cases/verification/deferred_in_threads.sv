// An action takes its arguments at once and runs last, unless an event wakes its thread first.
module t;
  int n;
  bit late;
  initial begin
    assert #0 (n > 0) else $display("deferred with %0d", n);
    n = 1;
    $display("first");
    #1 assert final (late) else $display("flushed");
    late <= 1;
    @(late) $display("woken");
  end
  // > first
  // > deferred with 0
  // > woken
endmodule
