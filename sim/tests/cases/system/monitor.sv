// A monitor prints once a time step, when a value other than the time has changed.
module t;
  logic [3:0] a = 0, b = 0;
  initial begin
    $monitor("%0t a=%0d", $time, a);
    #1 a = 1;
    a <= 2;
    #1 b = 1;
    $strobe("b=%0d", b);
    b <= 5;
    #1 $monitoroff;
    a = 3;
    #1 $monitoron;
    #1 $monitor("b is %0d", b);
    #1 a = 4;
    #1 b = 6;
  end
endmodule

// > 0 a=0
// > 1 a=2
// > b=5
// > 4 a=3
// > b is 5
// > b is 6
