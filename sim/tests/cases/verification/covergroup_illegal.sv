// error: covergroup_illegal.sv:6
// error: bad
module t;
  bit [1:0] v = 3;
  covergroup cg;
    coverpoint v { illegal_bins bad = {3}; }
  endgroup
  cg g = new;
  initial g.sample();
endmodule
