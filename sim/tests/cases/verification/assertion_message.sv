// error: assertion_message.sv:7
// error: began at time 15
// error: ack = 
module t;
  bit clk, req, ack;
  initial repeat (10) #5 clk = !clk;
  assert property (@(posedge clk) req |-> ##[1:2] ack);
  initial begin
    #10 req = 1;
    #10 req = 0;
  end
endmodule
