// A design's own `process` hides that of `std`, but not from `std` itself.
class process;
  int id = 7;
endclass

module t;
  process mine = new;
  semaphore key = new(1);
  initial begin
    key.get();
    // > 7 RUNNING
    $display("%0d %s", mine.id, std::process::self().status().name());
  end
endmodule
