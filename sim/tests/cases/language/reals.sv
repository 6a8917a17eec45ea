// An integral operand is sized by itself before it becomes real.
module t;
  real r = 1.5;
  logic [3:0] a = 15;
  int n;
  initial begin
    $display("%0.2f %0.2f %0.2f", r + (a + 4'd1), r * -2, 7 / 2 + r);
    n = r;
    r += n;
    $display("%0d %0d %0.1f %0.1f", n, $rtoi(-2.9), r, a > 0 ? 1 : r);
    $display("%b %b %b", r > 3, r == 3.5, !r);
    $display("%0.3f %0.1f %0.1f %h", $sqrt(2), 2.0 ** -1, $floor(-r), $realtobits(r));
  end
endmodule

// > 1.50 -3.00 4.50
// > 2 -2 3.5 1.0
// > 1 1 0
// > 1.414 0.5 -4.0 400c000000000000
