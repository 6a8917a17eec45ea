// A parameter takes the type of its value unless it has one, and may itself be a type.
module holder #(parameter A = 1, parameter [3:0] B = 2, parameter type T = logic [A-1:0], localparam int BITS = $bits(T));
  T value = '1;
  initial #(A) $display("%m %0d/%0d %0d %0d %0d", A, $bits(A), B, BITS, value);
endmodule

module t;
  typedef struct packed { byte a, b; } pair_t;
  localparam real HALF = 0.5;
  localparam NAME = "core";
  localparam signed SMALL = 4'hf;
  holder plain ();
  holder #(3'd2, 8'h35) ordered ();
  holder #(.T(pair_t), .A(3)) named ();
  holder #(.A(4), .T(byte), .B()) signed_type ();
  initial $display("%0.2f %s %0d", HALF * 3, NAME, SMALL);
endmodule

// > 1.50 core -1
// > t.plain 1/32 2 1 1
// > t.ordered 2/3 5 2 3
// > t.named 3/32 2 16 65535
// > t.signed_type 4/32 2 8 -1
