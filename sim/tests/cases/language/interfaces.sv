// Interfaces with parameters, types, functions and modports, alone and in arrays.
interface bus #(WIDTH = 4) (input logic clk);
  typedef logic [WIDTH-1:0] data_t;
  data_t data;
  logic valid;
  function automatic data_t inverse(); return ~data; endfunction
  modport source (input clk, output data, valid);
  modport sink (input clk, data, valid, import inverse);
endinterface

module producer #(STEP = 1) (bus.source out);
  initial {out.data, out.valid} = 0;
  always @(posedge out.clk) {out.data, out.valid} <= {out.data + 8'(STEP), 1'b1};
endmodule

module consumer (bus.sink in [2]);
  if (in.WIDTH != 8) $error("the array has the parameters of its elements");
  for (genvar i = 0; i < 2; i++) begin : watch
    always @(negedge in[i].clk) if (in[i].valid) #(i + 1) $display("%0d: %h %h", i, in[i].data, in[i].inverse());
  end
endmodule

module sizer (interface any);
  typedef any.data_t data_t;
  initial $display("%0d %0d", $bits(data_t), any.WIDTH);
endmodule

module t;
  logic clk = 0;
  bus #(8) links [2] (clk);
  producer #(1) slow (links[0]);
  producer #(16) fast (.out(links[1].source));
  consumer both (links);
  sizer size (links[1]);
  initial repeat (4) #5 clk = ~clk;
endmodule

// > 8 8
// > 0: 01 fe
// > 1: 10 ef
// > 0: 02 fd
// > 1: 20 df
