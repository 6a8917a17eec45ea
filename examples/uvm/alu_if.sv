interface alu_if (
    input logic clk
);
  logic valid = 0;
  logic done;
  alu_pkg::op_e op;
  logic [15:0] a, b, result;
endinterface
