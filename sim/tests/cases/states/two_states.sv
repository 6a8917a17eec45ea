// In two states nothing is X, and a bus still has its drivers and its pull.
// flags: --two-state
module t;
  logic [3:0] unset;
  logic a = 0, b = 0;
  tri1 [3:0] bus;
  assign bus = a ? 4'h3 : 'z;
  assign bus = b ? 4'h5 : 'z;
  initial begin
    #1 $display("%h %h %b", unset, bus, unset === 'x);
    a = 1;
    #1 $display("%h", bus);
    {a, b} = 1;
    #1 $display("%h", bus);
  end
endmodule

// > 0 f 0
// > 3
// > 5
