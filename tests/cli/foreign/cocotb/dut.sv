interface bus;
  logic [7:0] data;
endinterface

module dut #(parameter WIDTH = 8) (input logic clk, rst, input logic [WIDTH-1:0] in, output logic [WIDTH-1:0] sum);
  struct {logic [3:0] low; logic [WIDTH-1:0] last[2:1];} seen;
  wire [WIDTH-1:0] copy = in;
  bus link ();
  assign link.data = 8'(sum);
  for (genvar i = 0; i < 2; i++) begin : lane
    logic picked;
    assign picked = sum[i];
  end
  always_ff @(posedge clk) begin
    sum <= rst ? '0 : sum + copy;
    seen.low <= in[3:0];
    seen.last <= '{seen.last[1], in};
  end
endmodule
