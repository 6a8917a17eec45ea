module t;
  int depth;
  initial begin
    // > ((x)) 3 3 six
    randsequence (line)
      line : nest { $write(" "); } repeat (2) say(3) double(3) { if (double == 6) $display("six"); } stop never;
      nest : if (depth < 2) group else leaf;
      group : { depth++; $write("("); } nest { $write(")"); };
      leaf : never := 0 | { $write("x"); } := 5;
      void say(int n) : { $write("%0d ", n); };
      int double(int n) : { return 2 * n; };
      stop : { break; };
      never : { $display("never"); };
    endsequence
  end
endmodule
