// `bind` adds an instance to every instance of a module.
module counter #(START = 0);
  int count = START;
endmodule

module probe (input int value);
  initial #1 #(value) $display("%m %0d", value);
endmodule

module t;
  counter #(1) a ();
  counter #(2) b ();
  bind counter probe p (count);
endmodule

// > t.a.p 1
// > t.b.p 2
