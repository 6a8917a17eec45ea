// Writing a file, and reading it back by line, field, byte and block.
module t;
  integer file, channel, count, a;
  logic [63:0] line;
  logic [15:0] words[1:3];
  logic [639:0] why;
  string text;
  initial begin
    file = $fopen("numbers.txt", "w");
    $fdisplay(file, "first");
    $fwrite(file, "%0d %h\nABCDE", 12, 8'hfe);
    $fclose(file);

    file = $fopen("numbers.txt", "r");
    count = $fgets(line, file);
    $write("%0d %0s", count, line);
    count = $fscanf(file, "%d %h\n", a, line);
    $display("%0d %0d %0h at %0d", count, a, line, $ftell(file));
    a = $fgetc(file);
    count = $ungetc(90, file);
    $display("%c %0d", a, $feof(file));
    words[3] = 16'h1234;
    count = $fread(words, file);
    $display("%0d %h %h %h %0d", count, words[1], words[2], words[3], $feof(file));
    count = $fseek(file, -2, 2);
    $display("%0d %c", $feof(file), $fgetc(file));
    count = $rewind(file);
    $display("%c", $fgetc(file));
    $fclose(file);

    file = $fopen("numbers.txt", "r");
    do count = $fgets(text, file); while (text != "");
    $display("%0d %0d", count, $feof(file));

    file = $fopen("absent.txt", "r");
    count = $ferror(file, why);
    $display("%0d %0d", file, count);
    channel = $fopen("both.txt");
    $fdisplay(channel | 1, "channel %0d", channel);
  end
endmodule

// > 6 first
// > 2 12 fe at 12
// > A 0
// > 5 5a42 4344 4534 1
// > 0 D
// > f
// > 0 1
// > 0 2
// > channel 2
