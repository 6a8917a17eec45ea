module top (
  input logic clk, rst,
  input logic [11:0] step,
  input logic [71:0] wide,
  input logic [7:0] pair[2],
  output logic [31:0] count,
  output logic [71:0] flipped,
  output logic [8:0] sum
);
  int limit = 1000;
  initial void'($value$plusargs("limit=%d", limit));
`ifdef VERILATOR
  assign flipped = ~wide;
`endif
  assign sum = pair[0] + pair[1];
  always_ff @(posedge clk) begin
    count <= rst ? 0 : count + 32'(step);
    if (!rst && count >= limit) $finish(0);
  end
  final $display("final at %0t", $time);

  export "DPI-C" function peek_limit;
  function int peek_limit();
    return limit;
  endfunction
endmodule
