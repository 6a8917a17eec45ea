// Address ranges run in either direction, and `@` moves within them.
module t;
  logic [11:0] written[4:9], read[0:5];
  logic [2:0] small_words[0:3];
  integer file;
  initial begin
    for (int i = 4; i <= 9; i++) written[i] = 12'h111 * i;
    for (int i = 0; i <= 5; i++) read[i] = 0;
    $writememh("some.hex", written, 5, 8);
    $readmemh("some.hex", read, 4, 1);
    for (int i = 0; i <= 5; i++) $write("%h ", read[i]);
    $display("|");

    file = $fopen("some.bin", "w");
    $fwrite(file, "@2 1_01/* two\nlines */11// one\015\n@0\t1 10");
    $fclose(file);
    $readmemb("some.bin", small_words);
    $display("%b %b %b %b", small_words[0], small_words[1], small_words[2], small_words[3]);
  end
endmodule

// > 000 888 777 666 555 000 |
// > 001 010 101 011
