// The context sizes an expression, but for the operands that size themselves.
module t;
  logic [3:0] a = 4'hf, b = 4'h1, nibble;
  logic [7:0] wide;
  initial begin
    wide = a + b;             $display("%h", wide);
    wide = {a + b};           $display("%h", wide);
    nibble = (a + b) >> 1;    $display("%h", nibble);
    nibble = (a + b + 0) >> 1; $display("%h", nibble);
    wide = ~a;                $display("%h", wide);
    wide = b << (a + b);      $display("%h", wide);
    wide = a ** 2'd2;         $display("%h", wide);
    wide = (a + b) ? 1 : a + b; $display("%h", wide);
    wide = a ~^ b;            $display("%h", wide);
    wide = '1 ^ a;            $display("%h", wide);
    nibble = 8'h34 / 8'h10;   $display("%h", nibble);
    $display("%b %b %b %b", a + b == 0, a + b == 4'd0, !(a + b), &(a | 5'd0));
    $display("%0d %0d %0d %0d", $bits(a + wide), $bits(a < wide), $bits({2{a, b}}), $bits(a >> wide));
  end
endmodule

// > 10
// > 00
// > 0
// > 8
// > f0
// > 01
// > e1
// > 10
// > f1
// > f0
// > 3
// > 0 1 1 0
// > 8 1 16 4
