interface bus(input bit clk);
  byte to_design, from_design;
  clocking cb @(posedge clk);
    default input #1step output #2;
    input from_design;
    output to_design;
  endclocking
  modport bench(clocking cb);
endinterface

module t;
  bit clk;
  initial repeat (8) #5 clk = !clk;
  bus b(clk);
  always @(posedge clk) b.from_design <= b.to_design + 1;
  always @(b.to_design) if ($time > 0) $display("driven %0d at %0t", b.to_design, $time);

  class Driver;
    virtual bus.bench port;
    task run();
      @(port.cb) port.cb.to_design <= 7;
      repeat (2) @(port.cb) $display("read %0d at %0t", port.cb.from_design, $time);
    endtask
  endclass

  initial begin
    automatic Driver driver = new;
    driver.port = b;
    driver.run();
  end
  // > driven 7 at 7
  // > read 1 at 15
  // > read 8 at 25
endmodule
