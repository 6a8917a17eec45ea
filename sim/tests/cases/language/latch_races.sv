// With `<=`, what a clock opens or delays changes only after that clock's registers have sampled it.
module gated (input clk, on, input [7:0] d, output reg [7:0] q);
  wire open = clk & on;
  reg [7:0] held;
  always @(open or d) if (open) held <= d;
  wire [7:0] next = held + 8'd100;
  always @(posedge clk) q <= next;
endmodule

// Only a gated form of its clock has a register.
module upstream (input clk, on, input [7:0] d, output reg [7:0] q);
  reg [7:0] held, next;
  always @* if (clk) held <= d;
  always @* next <= ~held;
  wire gated = clk & on;
  always @(posedge gated) q <= next;
endmodule

module delayed (input clk, on, input [7:0] d, output reg [7:0] q);
  reg late;
  reg [7:0] first;
  always @* late <= clk;
  wire gated = late & on;
  always @(posedge clk) first <= d;
  always @(posedge gated) q <= first;
endmodule

module t;
  reg clk = 0, other = 0, bench = 0, on = 1;
  reg [7:0] d = 0, held;
  wire [7:0] a, b, c;
  gated g (clk, on, d, a);
  upstream u (other, on, d, b);
  delayed l (clk, on, d, c);
  always_latch if (bench) held <= d;
  initial repeat (3) begin
    #1 d = d + 1;
    #1 {clk, other, bench} = '1;
    #1 {clk, other, bench} = 0;
  end
  initial begin
    repeat (3) @(posedge bench);
    $display("%0d", held);
    #2 $display("%0d %0d %0d", a, b, c);
  end
endmodule

// > 2
// > 102 253 3
