module t;
  process worker, waiter;
  int ticks;

  function automatic void start();
    fork
      begin
        worker = process::self();
        forever #2 ticks++;
      end
    join_none
  endfunction

  initial begin
    start();
    #5 worker.suspend();
    // > SUSPENDED 2
    #10 $display("%s %0d", worker.status().name(), ticks);
    worker.resume();
    // > WAITING 4
    #3 $display("%s %0d", worker.status().name(), ticks);
    fork
      #2 worker.kill();
    join_none
    worker.await();
    // > KILLED 5 at 20
    $display("%s %0d at %0t", worker.status().name(), ticks, $time);

    // Each round has its own `square`.
    // > 0 1 4 .
    for (int n = 0; n < 3; n++) begin
      automatic int square;
      fork
        $write("%0d ", square);
      join_none
      square = n * n;
    end
    wait fork;
    $display(".");
  end
endmodule
