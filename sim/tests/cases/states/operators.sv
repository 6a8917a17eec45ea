// What each operator makes of X and Z, on variables, so that nothing is folded.
module t;
  logic [3:0] a = 4'b1x0z, ones = 4'b1111, zero = 0;
  logic unset;
  initial begin
    $display("%b %b %b %b", a & ones, a & zero, a | ones, a ^ ones);
    $display("%b %b %b %b", ~a, a + ones, a << 1, ones << a);
    $display("%b %b %b %b %b", &a, |a, ^a, !a, a && zero);
    $display("%b %b %b %b %b", a == ones, a == 4'b1100, a === 4'b1x0z, a < ones, ones ==? 4'b1x1z);
    $display("%b %b %b", unset ? 4'b1100 : 4'b1010, ones / zero, $signed(a[2:0]) >>> 1);
    $display("%h %h %d %0d %o", a, {4'bx, 4'bz}, a, 4'bz, a);
    if (unset) $display("then"); else $display("else");
    casez (a) 4'b1?00: $display("casez"); default: $display("none"); endcase
    casex (a) 4'b1101: $display("casex"); endcase
    $display("%0d %0d", int'(a), $countbits(a, 'x, 'z));
  end
endmodule

// > 1x0x 0000 1111 0x1x
// > 0x1x xxxx x0z0 xxxx
// > 0 1 x 0 0
// > 0 x 1 x 1
// > 1xx0 xxxx xx0
// > X xz  X z 1X
// > else
// > casez
// > casex
// > 8 2
