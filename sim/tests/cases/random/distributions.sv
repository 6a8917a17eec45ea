// Each share is rounded to a tenth, and lies many deviations from the edges of its tenth.
class implication;
  rand bit narrow;
  rand bit [1:0] data;
  constraint c {narrow -> data == 0;}
endclass

class ordered extends implication;
  constraint order {solve narrow before data;}
endclass

class weighted;
  rand bit [3:0] x;
  randc bit [2:0] turn;
  constraint c {x dist {0 := 2, [1 : 2] := 3, [8 : 15] :/ 2};}
  constraint odd {turn != 5;}
endclass

class preferring;
  rand int x;
  constraint c {soft x == 1; soft x inside {2, 3}; soft x != 2;}
endclass

class indifferent extends preferring;
  rand int y;
  constraint c {soft x == 1; x > 1 -> soft y == 4;}
  constraint d {disable soft x;}
  constraint e {soft x == 2;}
endclass

module t;
  localparam DRAWS = 2000;
  implication plain = new;
  ordered first = new;
  weighted w = new;
  preferring s = new;
  indifferent other = new;
  int counts[5];
  bit [7:0] turns;

  initial begin
    repeat (DRAWS) begin
      assert (plain.randomize() && first.randomize() && w.randomize());
      counts[0] += plain.narrow;
      counts[1] += first.narrow;
      counts[2] += w.x == 1;
      counts[3] += w.x >= 8;
      randcase
        7: counts[4]++;
        0: $display("never");
        3: ;
      endcase
    end
    // > 2 5 3 2 7 tenths
    foreach (counts[i]) $write("%0d ", int'(10.0 * counts[i] / DRAWS));
    $display("tenths");

    // > 11011111
    w = new;
    repeat (7) if (w.randomize()) turns[w.turn] = 1;
    $display("%b", turns);

    // A later soft constraint outranks an earlier one, and a hard one outranks all.
    // > 3 9
    if (s.randomize()) $write("%0d ", s.x);
    if (s.randomize() with {x == 9;}) $display("%0d", s.x);

    // `disable soft` spares a constraint that has the variable only in its condition.
    // > 2 4
    if (other.randomize()) $display("%0d %0d", other.x, other.y);
  end
endmodule
