package alu_pkg;
  typedef enum logic [2:0] {ADD, SUB, AND, XOR, SHIFT} op_e;
endpackage

// Gives each result one cycle after its operands.
module alu
  import alu_pkg::*;
(
    input  logic        clk,
    input  logic        valid,
    input  op_e         op,
    input  logic [15:0] a,
    input  logic [15:0] b,
    output logic        done,
    output logic [15:0] result
);
  always_ff @(posedge clk) begin
    done <= valid;
    case (op)
      ADD: result <= a + b;
      SUB: result <= a - b;
      AND: result <= a & b;
      XOR: result <= a ^ b;
      default: result <= a << b[3:0];
    endcase
  end
endmodule
