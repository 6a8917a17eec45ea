// An unknown condition merges arms of two states into X, which a cast keeps.
module t;
  logic unset;
  bit [3:0] a = 4'b1100, b = 4'b1010;
  initial $display("%b %b %b", unset ? a : b, 6'(unset ? a : b), $signed(unset ? a : b));
endmodule

// > 1xx0 001xx0 1xx0
