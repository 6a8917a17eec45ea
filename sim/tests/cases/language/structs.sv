// Packed and unpacked structs, and unions.
module t;
  typedef struct packed { logic [3:0] op; logic signed [2:0] offset; logic last; } word_t;
  typedef union packed { word_t word; logic [1:0][3:0] halves; } either_t;
  typedef struct { int count = 7; string name; word_t words [2]; } record_t;
  either_t e;
  word_t [1:0] both;
  record_t a, b;
  initial begin
    e.word = '{op: 4'ha, offset: -1, last: 0};
    $display("%h %h %0d %0d", e, e.halves[0], e.word.offset, $bits(either_t));
    both = {2{e.word}};
    both[1].op++;
    $display("%h", both);
    a.name = "first";
    a.words[1].last = 1;
    a.words[0] = 0;
    a.words[1][7:1] = 0;
    b = a;
    $display("%0d %s %h %b", b.count, b.name, b.words[1], a == b);
    b.count = 8;
    $display("%b", a != b);
  end
endmodule

// > ae e -1 8
// > beae
// > 7 first 01 1
// > 1
