// A memory file names the addresses of an associative array, whatever the sign of its keys.
module t;
  logic [7:0] first [int], second [int], plain [bit [31:0]];
  initial begin
    first[5] = 8'h55;
    first[-1] = 8'hee;
    $writememh("keys.hex", first);
    $readmemh("keys.hex", second);
    $readmemh("keys.hex", plain);
    $display("%0d %h %h", second.num(), second[5], second[-1]);
    $display("%0d %h %h", plain.num(), plain[5], plain[32'hffffffff]);
  end
endmodule

// > 2 55 ee
// > 2 55 ee
