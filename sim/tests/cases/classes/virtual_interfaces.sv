`timescale 1ns / 1ps

interface bus #(WIDTH = 8) (input bit clk);
  bit [WIDTH-1:0] data, echo;
  clocking cb @(posedge clk);
    output data;
    input echo;
  endclocking
  modport bench(clocking cb);
  function int twice();
    return 2 * data;
  endfunction
endinterface

class driver;
  virtual bus.bench port;
  task send(bit [7:0] value);
    #1 @(port.cb) port.cb.data <= value;
    repeat (2) @(port.cb);
    $display("%0d at %0d", port.cb.echo, $time);
  endtask
endclass

module t;
  bit clk;
  initial repeat (20) #5 clk = !clk;
  bus lanes[2] (clk);
  always @(posedge clk) lanes[0].echo <= lanes[0].data + 1;
  always @(posedge clk) lanes[1].echo <= lanes[1].data + 2;

  virtual bus all[2];
  driver d = new;
  initial begin
    all = lanes;
    // > 11 at 25
    // > 22 at 55
    foreach (all[lane]) begin
      d.port = all[lane];
      d.send(10 * (lane + 1));
    end
    // > 20 40
    $display("%0d %0d", all[0].twice(), all[1].twice());
  end
endmodule
