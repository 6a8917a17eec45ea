// Delays are in the unit of their module, rounded to its precision. A driver's delay swallows shorter pulses.
`timescale 1us / 100ns
module slow;
  initial #0.04 #0.16 $display("slow %0d %0.1f", $time, $realtime);
endmodule

`timescale 1ns / 1ps
module t;
  slow s ();
  logic a = 0, copy = 0;
  logic [3:0] late = 0;
  wire filtered, skewed;
  assign #3 filtered = a;
  buf #(1, 4) (skewed, a);
  always @(posedge filtered) $display("filtered rose at %0d", $time);
  always @(negedge skewed) if ($time > 10) $display("skewed fell at %0d", $time);
  initial begin
    #10 a = 1;
    #2 a = 0;
    #10 a = 1;
    late <= #2 7;
    copy = #1.5 a;
    $display("%0.3f %b %0d", $realtime, copy, late);
    #500ps #1ps $display("%0.3f %0d", $realtime, late);
  end
endmodule

// > skewed fell at 16
// > 23.500 1 0
// > 24.001 7
// > filtered rose at 25
// > slow 0 0.2
