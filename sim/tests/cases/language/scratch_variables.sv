// What a loop fills need not be on a block's list. What a run leaves for the next one is no logic.
module t;
  reg [7:0] in = 8'h12, n = 0, reversed, filled, half, stale = 0, mixed, kept [0:1];
  wire [7:0] held = in;
  wire [7:0] moving = n | 8'h80;
  reg [7:0] early = 0, late = 0;
  integer i;
  always @(held) begin
    for (i = 0; i < 8; i = i + 1) filled[i] = held[7 - i];
    reversed = filled;
  end
  // The second loop writes an element after it has been read.
  always @(moving) begin
    for (i = 0; i < 1; i = i + 1) kept[i] = moving;
    stale = kept[1];
    for (i = 1; i < 2; i = i + 1) kept[i] = moving;
  end
  // A thread writes the bits that the loop leaves.
  always @(moving) begin
    for (i = 0; i < 4; i = i + 1) half[i] = moving[i];
    mixed = half;
  end
  // The loop ends early, as the data has it.
  always @(moving) begin
    for (i = 0; i < 8; i = i + 1) begin
      if (i == 4 && moving[1]) break;
      early[i] = moving[i];
    end
    late = early;
    early[7:4] = moving[3:0];
  end
  initial begin
    #1 n = 1; half[7:4] = 3;
    #1 n = 2;
    #1 half[7:4] = 9;
    #1 $display("%h %h %h %h", reversed, stale, mixed, late);
  end
endmodule

// > 48 81 32 12
