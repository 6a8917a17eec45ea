// A static variable keeps its value between runs, and callers of a static task share its arguments.
module t;
  logic clk = 0;
  function int running(input restart);
    int total;
    if (restart) total = 0;
    total += 1;
    return total;
  endfunction
  function automatic int fresh();
    static int calls = 0;
    int own = 0;
    return ++calls * 10 + ++own;
  endfunction
  task echo(input int value);
    #2 $display("echo %0d", value);
  endtask
  always @(posedge clk) begin : counter
    int count;
    logic [3:0] doubled;
    count = count + 1;
    doubled = 4'(count * 2);
    $display("%0d %0d %0d", doubled, running(count == 3), fresh());
  end
  initial begin
    repeat (8) #1 clk = ~clk;
    fork echo(1); #1 echo(2); join
  end
endmodule

// > 2 1 11
// > 4 2 21
// > 6 1 31
// > 8 2 41
// > echo 2
// > echo 2
