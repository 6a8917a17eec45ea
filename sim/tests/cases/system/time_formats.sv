// `%t` scales from the caller's unit to that of `$timeformat`.
`timescale 1ns / 10ps
module t;
  initial begin
    #1234.56 $display("[%t] [%0t] [%0t] [%8t]", $time, $time, $realtime, 0);
    $display($time, , $realtime, , $stime);
    $timeformat(-6, 2, " us", 12);
    $display("[%t] [%t] [%0t] [%-12t] [%t]", $time, $realtime, 5, $time, 0);
    $timeformat(-3, 5, "ms", 0);
    $display("[%t] [%t]", $time, $realtime);
    $timeformat(-12, 1, "", 3);
    $display("[%t]", $time);
  end
endmodule

// > [              123500] [123500] [123456] [       0]
// >                 1235 1234.56       1235
// > [     1.23 us] [     1.23 us] [0.00 us] [1.23 us     ] [     0.00 us]
// > [0.00123ms] [0.00123ms]
// > [1235000.0]
