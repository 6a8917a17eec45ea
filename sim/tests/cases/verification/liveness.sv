// A strong obligation that is open when the run ends has failed.
// error: liveness.sv:7
module t;
  bit clk, done;
  initial repeat (6) #5 clk = !clk;
  initial assert property (@(posedge clk) !done until done);
  initial assert property (@(posedge clk) s_eventually done);
endmodule
