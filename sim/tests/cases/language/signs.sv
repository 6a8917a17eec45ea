// An expression is signed only if all its operands are, and that decides how each is extended.
module t;
  logic signed [3:0] s = -4;
  logic [3:0] u = 2;
  logic signed [7:0] r;
  typedef logic signed [3:0] nibble;
  nibble [1:0] pair = 8'hf1;
  initial begin
    r = s + 4'sd1;        $display("%0d", r);
    r = s + u;            $display("%0d", r);
    r = s + $signed(u);   $display("%0d", r);
    r = s[3:0];           $display("%0d", r);
    r = s >>> 1;          $display("%0d", r);
    r = (s >>> 1) + u;    $display("%0d", r);
    r = s / 4'sd3;        $display("%0d", r);
    r = s % 4'sd3;        $display("%0d", r);
    r = s / u;            $display("%0d", r);
    r = u ? s : 4'd0;     $display("%0d", r);
    r = s ** u;           $display("%0d", r);
    r = pair[1];          $display("%0d", r);
    $display("%b %b %b", s < 0, s < u, s == -4);
  end
endmodule

// > -3
// > 14
// > -2
// > 12
// > -2
// > 8
// > -1
// > -1
// > 6
// > 12
// > 16
// > -1
// > 1 0 1
