// Gates, wired logic, pulls and supplies.
module t;
  logic a = 1, b = 0;
  wand all;
  wor [1:0] any;
  tri1 pulled;
  supply1 power;
  assign all = a, all = b;
  assign any = {a, 1'b0}, any[0] = b;
  nand (not_both, a, b);
  xnor (same, a, b, power);
  not (first, second, a);
  initial repeat (2) begin
    #1 $display("%b %b %b %b %b %b%b", all, any, pulled, not_both, same, first, second);
    b = 1;
  end
endmodule

// > 0 10 1 1 1 00
// > 1 11 1 0 0 00
