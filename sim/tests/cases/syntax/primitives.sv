// User-defined primitives: a table, a flip-flop with a reset that overrides its edges, and a delay.
primitive majority (output y, input a, b, c);
  table
    1 1 ? : 1;  1 ? 1 : 1;  ? 1 1 : 1;
    0 0 ? : 0;  0 ? 0 : 0;  ? 0 0 : 0;
  endtable
endprimitive

primitive flop (q, clk, d, clear);
  output reg q;
  input clk, d, clear;
  initial q = 1;
  table
    ?    ? 1 : ? : 0;
    (01) 0 0 : ? : 0;
    r    1 0 : ? : 1;
    n    ? 0 : ? : -;
    ?    * 0 : ? : -;
    ?    ? f : ? : -;
  endtable
endprimitive

module t;
  logic [2:0] n = 0;
  logic clk = 0, clear = 0;
  wire vote, late, first, second;
  majority (vote, n[0], n[1], n[2]);
  majority #3 slow (late, n[0], n[1], n[2]);
  flop f1 (first, clk, vote, clear), f2 (second, clk, first, clear);

  initial begin
    repeat (8) begin
      #1 clk = 1;
      #1 $write("%b%b%b%b ", vote, late, first, second);
      #2 clk = 0;
      n++;
    end
    clear = 1;
    #1 $display("%b%b", first, second);
  end
endmodule
// > 0x0x 0000 0000 1010 0101 1010 1111 1111 00
