package analog;
  function automatic real sum(input real drivers[]);
    sum = 0;
    foreach (drivers[i]) sum += drivers[i];
  endfunction
  nettype real current with sum;
endpackage

module source import analog::*; (output current out, input int amps);
  assign out = amps / 2.0;
endmodule

module inverter (input a, output y);
  assign y = !a;
endmodule

module t;
  nettype analog::current same;
  nettype logic [3:0] plain;
  int amps = 1;
  same node = 0.25;
  plain single = amps;
  interconnect link;
  wire back;
  source a (node, amps), b (node, 2);
  inverter there (single[0], link), again (link, back);
  initial repeat (2) begin
    #1 $display("%.2f %0d %b", node, single, back);
    amps = 4;
  end
endmodule

// > 1.75 1 1
// > 3.25 4 0
