// Selects count as the declaration does: up or down, from any bound, in any number of dimensions.
module t;
  logic [11:4] down = 8'hb4;
  logic [0:7] up = 8'hb4;
  logic [3:-4] fraction = 8'hb4;
  logic [2:1][0:2][3:0] cube = 24'h123456;
  logic [7:0] words [5:2];
  logic signed [2:0] small_index = -1;
  int i = 4;
  initial begin
    $display("%h %h %h %b", down[11:8], down[i+:4], down[i+3-:4], down[i+2]);
    $display("%h %h %h %b", up[0:3], up[i+:4], up[i-1-:4], up[i+1]);
    $display("%h %b", fraction[small_index-:4], fraction[small_index-1]);
    $display("%h %h %h %h", cube[2], cube[1][i-4], cube[2][1:2], cube[i-3][i-3+:2]);
    cube[i-2][2][3:2] = 2'b11;
    up[i-2+:4] = 4'h0;
    $display("%h %h", cube, up);
    foreach (words[k]) words[k] = 8'(k * 17);
    words[i][7:4] = 0;
    {words[2][3:0], words[i+1]} = 12'habc;
    $display("%h %h %h %h", words[2], words[3], words[4], words[5]);
  end
endmodule

// > b 4 4 1
// > b 4 b 1
// > 4 1
// > 123 4 23 56
// > 12f456 80
// > 2a 33 04 bc
