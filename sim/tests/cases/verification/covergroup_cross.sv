module t;
  bit clk, a;
  bit [1:0] b;

  covergroup cg @(posedge clk);
    pa: coverpoint a;
    pb: coverpoint b { bins low[] = {0, 1}; bins high = {[2:3]}; }
    all: cross pa, pb;
    chosen: cross pa, pb {
      bins any_high = binsof(pb.high);
      ignore_bins off = binsof(pa) intersect {0} && !binsof(pb.high);
    }
  endgroup
  cg g = new;

  task show(bit next_a, bit [1:0] next_b);
    int covered, total;
    {a, b} = {next_a, next_b};
    #1 clk = 1;
    #1 clk = 0;
    void'(g.all.get_inst_coverage(covered, total));
    $display("%0d of %0d, %.1f", covered, total, g.chosen.get_inst_coverage());
  endtask

  initial begin
    show(0, 0);
    // > 1 of 6, 0.0
    show(0, 3);
    // > 2 of 6, 33.3
    show(1, 2);
    // > 3 of 6, 33.3
    g.stop();
    show(1, 1);
    // > 3 of 6, 33.3
    g.start();
    show(1, 1);
    // > 4 of 6, 66.7
  end
endmodule
