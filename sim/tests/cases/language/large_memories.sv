// A default fills a memory of any size.
module t;
  logic [7:0] zeros [1 << 23] = '{default: 0};
  logic [7:0] filled [300][300] = '{default: 8'h5a};
  initial $display("%h %h", zeros[5000000], filled[299][299]);
endmodule

// > 00 5a
