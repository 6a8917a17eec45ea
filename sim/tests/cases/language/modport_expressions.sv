// A modport may give a name of its own to part of a variable.
interface pair;
  logic [7:0] both;
  modport high (output .half(both[7:4]));
  modport low (output .half(both[3:0]));
endinterface

module writer #(VALUE = 0) (interface port);
  assign port.half = VALUE;
endmodule

module t;
  pair p ();
  writer #(10) a (p.high);
  writer #(5) b (p.low);
  initial #1 $display("%h", p.both);
endmodule

// > a5
