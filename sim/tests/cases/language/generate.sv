// Generate constructs, their names, and a module that instantiates itself.
module sum #(N = 1) (input [8*N-1:0] in, output [7:0] out);
  if (N == 1) assign out = in;
  else begin : halves
    wire [7:0] low, high;
    sum #(N / 2) a (in[8*(N/2)-1:0], low);
    sum #(N - N / 2) b (in[8*N-1:8*(N/2)], high);
    assign out = low + high;
  end
endmodule

module t;
  localparam MODE = 2;
  wire [7:0] total;
  sum #(5) tree (40'h01_02_03_04_05, total);
  for (genvar i = 3; i > 0; i -= 2) begin : stage
    localparam SQUARE = i * i;
    wire [7:0] value = total + SQUARE;
  end
  if (MODE == 0) begin : chosen initial $display("zero"); end
  else if (MODE == 1) begin : chosen initial $display("one"); end
  else begin : chosen wire [1:0] mode = MODE; end
  case (MODE)
    0, 1: initial $display("low");
    default: initial $display("%m");
  endcase
  initial #1 $display("%0d %0d %0d %0d", total, stage[3].value, stage[1].SQUARE, chosen.mode);
endmodule

// > t.genblk3
// > 15 24 1 2
