// A cast works as an assignment to its type does.
module t;
  localparam N = 6;
  typedef logic [7:0] bytes [2];
  typedef enum logic [1:0] {A, B, C} letter;
  logic [3:0] a = 4'hf;
  letter l;
  bytes pair;
  initial begin
    $display("%h %h %0d %0d", 5'(a + a), N'(-4'sd1), signed'(a), unsigned'(-4'sd2));
    $display("%0d %0d %0d %0.1f", int'(2.5), int'(-2.5), byte'(200), real'(a) / 2);
    pair = bytes'(16'habcd);
    $display("%h %h %h", pair[0], pair[1], shortint'(pair));
    l = letter'(2);
    $display("%s %s", l.name(), string'(16'h6869));
    $display("%0d", $cast(l, 3));
    $display("%0d", $cast(l, 1));
    $display("%s", l.name());
  end
endmodule

// > 1e 3f -1 14
// > 3 -3 -56 7.5
// > ab cd abcd
// > C hi
// > 0
// > 1
// > B
