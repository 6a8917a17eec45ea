// A combinational check that goes on failing is reported once, when its process runs.
module t;
  logic clk = 0;
  int n = 0;
  always #5 clk = ~clk;
  always @(posedge clk) n <= n + 1;
  wire is_late = n >= 7;
  always_comb assert (!is_late) else $error("late");
  initial #300 $finish;
endmodule

// > ERROR: lasting_failure.sv:8: late
// >        Time: 65  Scope: t
// error: lasting_failure.sv:8: late
