// `$sscanf` fills variables up to the first mismatch, and leaves the rest alone.
module t;
  integer count, a, b;
  logic [71:0] wide;
  logic [7:0] c;
  real r;
  string word;
  initial begin
    count = $sscanf(" -12, ff_0 rest", "%d, %h %s", a, b, word);
    $display("%0d: %0d %0h %s", count, a, b, word);
    count = $sscanf("12345 1.5e2x", "%2d%*d %f%c", a, r, c);
    $display("%0d: %0d %g %c", count, a, r, c);
    count = $sscanf("101 77 nope", "%b %o %d", a, b, wide);
    $display("%0d: %0d %0d", count, a, b);
    count = $sscanf("50% 4722366482869645213695", "%d%% %d", a, wide);
    $display("%0d: %0d %h", count, a, wide);
    $display("%0d %0d", $sscanf("", "%d", a), $sscanf("b", "a%d", a));
  end
endmodule

// > 3: -12 ff0 rest
// > 3: 12 150 x
// > 2: 5 63
// > 2: 50 ffffffffffffffffff
// > -1 0
