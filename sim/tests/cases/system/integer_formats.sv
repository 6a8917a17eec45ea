// Widths, padding and signs of the integer conversions.
module t;
  logic [11:0] n = 42;
  logic signed [7:0] s = -5;
  logic signed one = 1;
  logic [99:0] wide = 100'd1 << 90;
  logic [39:0] word = "a\000b";
  string format = "<%0d %h>";
  initial begin
    $display("[%d] [%6d] [%-6d] [%06d] [%+d] [%0d] [%d]", s, s, s, s, n, wide, one);
    $display("[%h] [%0h] [%6h] [%06h] [%-6h] [%-06h] [%2h] [%X]", n, n, n, n, n, n, n, n);
    $display("[%o] [%0o] [%b] [%0b] [%0b] [%d] [%o]", n, n, s, n, 4'd0, wide, wide);
    $display("[%s] [%0s] [%8s] [%-8s] [%c] [%3c] [%s] [%0d]", word, word, "ab", "ab", 65, 66, format, "a");
    $display(n, , s, "=%0d", n, s);
    $displayh(n, , s);
    $displayb(n, , s);
    $displayo(n, , s);
    $display("%s|", $sformatf(format, s, n));
    $display("[%m] [%4m] 100%%");
  end
endmodule

// > [  -5] [    -5] [-5    ] [-00005] [ +42] [1237940039285380274899124224] [-1]
// > [02a] [2a] [   02a] [00002a] [02a   ] [2a    ] [02a] [02a]
// > [0052] [52] [11111011] [101010] [0] [   1237940039285380274899124224] [0001000000000000000000000000000000]
// > [  a b] [a b] [      ab] [ab      ] [A] [  B] [<%0d %h>] [97]
// >   42   -5=42  -5
// > 02a fb
// > 000000101010 11111011
// > 0052 373
// > <-5 02a>|
// > [t] [   t] 100%
