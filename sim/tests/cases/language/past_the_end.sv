// What does not exist reads as X and ignores a write, however the index gets there.
module t;
  logic [7:0] v = 8'hff;
  logic [1:0][3:0] pair = 8'hff;
  logic [7:0] words [1:16];
  logic signed [3:0] minus_one = -1;
  logic [69:0] far = 70'h1_0000_0000_0000_0002;
  int i = 2;
  initial begin
    foreach (words[k]) words[k] = 8'hff;
    $display("%b %b %b", v[9:6], v[minus_one+:3], v[far]);
    $display("%b %h %h %h", pair[0][i+:4], pair[i], words[minus_one], words[far]);
    pair[0][i+:4] = 0;
    v[minus_one+:2] = 0;
    words[i-2] = 0;
    words[minus_one] = 0;
    $display("%h %h %h", pair, v, words.and());
  end
endmodule

// > xx11 11x x
// > xx11 x xx xx
// > f3 fe ff
