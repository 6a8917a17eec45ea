// An assertion with an `else` does only what that says. One without fails the run.
module t;
  int n = 3;
  initial begin
    assert (n == 3) $display("holds");
    assert (n == 4) else $display("handled");
    cover (n == 5) $display("never");
    assume (n < 2);
  end
endmodule

// error: assertions.sv:8
// error: n < 2
