// Members count on from the last value given, and the methods go round.
module t;
  typedef enum logic [3:0] {IDLE = 2, BUSY, LANE[2] = BUSY + 3, HALT[5:4]} state_t;
  state_t s = IDLE;
  logic [7:0] per_state [s.num()];
  int steps = 8;
  initial begin
    do begin
      $display("%s=%0d", s.name(), s);
      s = s.next();
    end while (s != s.first());
    s = s.prev();
    $display("%s %0d", s.name(), $size(per_state));
    s = s.next(steps);
    $display("%s %0d %0d", s.name(), s.prev(2), s.last());
  end
endmodule

// > IDLE=2
// > BUSY=3
// > LANE0=6
// > LANE1=7
// > HALT5=8
// > HALT4=9
// > HALT4 6
// > BUSY 9 9
