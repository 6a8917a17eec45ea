// An SDF file slows a flip-flop, and gives it a setup time that the bench then breaks.
// flags: -gspecify
`timescale 1ns / 1ps
module flop (input clk, d, output reg q);
  reg notifier;
  wire late_clk, late_d;
  always @(posedge late_clk) q <= late_d;
  always @(notifier) q <= 1'bx;
  specify
    (posedge clk => (q +: d)) = 1;
    $setuphold(posedge clk, d, 0, 0, notifier, , , late_clk, late_d);
    $width(posedge clk, 2);
  endspecify
endmodule

module t;
  logic clk = 0, d = 1;
  wire q;
  int file;
  flop f (.*);
  always @(q) $display("%0.1f %b", $realtime, q);
  initial begin
    file = $fopen("t.sdf", "w");
    $fdisplay(file, "(DELAYFILE (DIVIDER /) (TIMESCALE 100 ps) (CELL (CELLTYPE \"flop\") (INSTANCE f)");
    $fdisplay(file, "  (DELAY (ABSOLUTE (IOPATH (posedge clk) q (20:25:30) (::35))))");
    $fdisplay(file, "  (TIMINGCHECK (SETUP d (posedge clk) (30)))))");
    $fclose(file);
    $sdf_annotate("t.sdf");
    #10 clk = 1;
    #5 clk = 0;
    #3 d = 0;
    #2 clk = 1;
    #5 clk = 0;
    #5 clk = 1;
    #1 clk = 0;
  end
endmodule

// > 12.5 1
// > WARNING: timing_checks.sv:11: `$setup` is violated, from `d` to `clk`
// >          Time: 20000  Scope: t.f
// > 23.5 x
// > WARNING: timing_checks.sv:12: `$width` is violated, from `clk` to `clk`
// >          Time: 31000  Scope: t.f
// > 33.5 0
