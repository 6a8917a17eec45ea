module t;
  logic in = 0, on = 1;
  supply0 gnd;
  supply1 vdd;
  wire inverted, near, far, fought;
  trireg stored;
  pmos (inverted, vdd, in);
  nmos (inverted, gnd, in);
  nmos (stored, in, on);
  assign near = in;
  rtranif1 (near, far, on);
  assign (weak0, weak1) fought = in;
  bufif1 (fought, 1'b0, on);
  initial begin
    #1 $display("%v %v %v %v", inverted, stored, far, fought);
    in = 1;
    #1 on = 0;
    #1 $display("%v %v %v %v", inverted, stored, far, fought);
    on = 1'bx;
    #1 $display("%v", far);
  end
endmodule

// > St1 St0 Pu0 St0
// > St0 Me1 HiZ We1
// > PuH
