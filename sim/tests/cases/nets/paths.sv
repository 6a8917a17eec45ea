// flags: -gspecify
module choice (input a, b, pick, output y);
  assign y = pick ? b : a;
  specify
    specparam slow = 7;
    (a, b *> y) = (2, 3);
    if (a) (pick => y) = slow;
    ifnone (pick +=> y) = 1:5:9;
  endspecify
endmodule

module t;
  logic a = 0, b = 1, pick = 0;
  wire y;
  choice dut (.*);
  always @(y) $display("%0t %b", $time, y);
  initial begin
    #10 a = 1;
    // A pulse that is shorter than its path does not come through.
    #10 a = 0;
    #1 a = 1;
    #9 b = 0;
    #10 pick = 1;
    #10 {a, b} = 1;
    #10 pick = 0;
  end
endmodule

// > 3 0
// > 12 1
// > 47 0
// > 52 1
// > 65 0
