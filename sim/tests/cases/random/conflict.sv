class window;
  rand bit [7:0] low = 1, high = 2;
  constraint ordered {low < high;}
  constraint even {low[0] == 0;}
  constraint near {high < 10;}
endclass

module t;
  window w = new;
  initial begin
    automatic int solved = w.randomize() with {low > 20;};
    $display("%0d %0d %0d", solved, w.low, w.high);
  end
endmodule

// > 0 1 2
