// What machine code could get wrong, since it settles all its logic at once and looks at edges only afterwards.
module t;
  logic clk = 0, strobe = 0, ready = 1;
  logic [127:0] wide = 0, one = 1;
  logic [7:0] n = 0, behind_division = 0, behind_loop = 0;
  int pulses = 0;
  always #5 clk = ~clk;
  always @(posedge clk) begin wide <= wide + 1; n <= n + 1; one <= one; end

  wire is_third = wide / one == 3;
  always_latch if (is_third) behind_division = n;

  // On its way to a new value, `ripple` goes through values that open the latch.
  wire [7:0] ripple = n ^ {ripple[6:0], 1'b0};
  always_latch if (ripple == 8'h01) behind_loop = n;

  always @(posedge strobe) pulses <= pulses + 1;
  initial for (int gap = 0; gap < 3; gap++) begin
    #11 strobe = 1;
    repeat (gap) @(negedge clk);
    wait (ready) strobe = 0;
  end

  initial #200 begin $display("%0d %0d %0d", behind_division, behind_loop, pulses); $finish; end
endmodule

// > 3 3 3
