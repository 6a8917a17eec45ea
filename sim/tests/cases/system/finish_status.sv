module t;
  initial $finish_and_return(3);
  final begin $display("first"); $finish(0); end
  final $display("second");
endmodule

// > first
// error: $finish_and_return was called with 3
