module bench;
  import uvm_pkg::*;
  import alu_tests::*;

  logic clk = 0;
  always #5 clk = !clk;

  alu_if pins (.clk);
  alu dut (
      .clk,
      .valid (pins.valid),
      .op    (pins.op),
      .a     (pins.a),
      .b     (pins.b),
      .done  (pins.done),
      .result(pins.result)
  );

  initial begin
    uvm_config_db#(virtual alu_if)::set(null, "*", "pins", pins);
    run_test();
  end
endmodule
