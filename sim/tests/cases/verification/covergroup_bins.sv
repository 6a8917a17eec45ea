// Bins of each kind, in groups of their own so that each percentage tells of one.
module t;
  typedef enum bit [1:0] {IDLE, BUSY, DONE} state_t;
  bit [3:0] v;
  state_t state;

  covergroup automatic_bins;
    coverpoint v { option.auto_bin_max = 4; }
    coverpoint state;
  endgroup
  covergroup explicit_bins;
    all: coverpoint v {
      bins low = {[0:3]};
      bins each[] = {4, 5};
      bins halves[2] = {[8:$]};
      ignore_bins unused = {5};
      bins rest = default;
    }
  endgroup
  covergroup filtered;
    coverpoint v iff (state == BUSY) {
      bins even[] = {[0:7]} with (item % 2 == 0);
      wildcard bins high = {4'b1??1};
    }
  endgroup
  covergroup moves;
    coverpoint v {
      bins up = (1 => 2 => 4);
      bins each[] = (4, 5 => 9);
      bins held = (9 [*2]);
      bins later = (1 => 9 [->2]);
      bins never = (2 => 1);
    }
  endgroup

  automatic_bins a = new;
  explicit_bins e = new;
  filtered f = new;
  moves m = new;

  task show(bit [3:0] value, state_t now);
    v = value;
    state = now;
    a.sample();
    e.sample();
    f.sample();
    m.sample();
    $display("%0d: %.1f %.1f %.1f %.1f", v, a.get_coverage(), e.get_coverage(), f.get_coverage(), m.get_coverage());
  endtask

  initial begin
    show(1, IDLE);
    // > 1: 29.2 25.0 0.0 0.0
    show(2, BUSY);
    // > 2: 45.8 25.0 20.0 0.0
    show(4, IDLE);
    // > 4: 58.3 50.0 20.0 16.7
    show(9, BUSY);
    // > 9: 70.8 75.0 40.0 33.3
    show(9, DONE);
    // > 9: 87.5 75.0 40.0 66.7
  end
endmodule
