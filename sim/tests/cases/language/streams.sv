// The streaming operators, on both sides of an assignment.
module t;
  logic [15:0] word = 16'h1234;
  logic [23:0] wider;
  logic [5:0] odd;
  logic [3:0] high, low;
  logic [7:0] bytes [2];
  byte queue [$];
  initial begin
    wider[15:0] = {<<{word}};    $display("%h", wider[15:0]);
    wider[15:0] = {<<4{word}};   $display("%h", wider[15:0]);
    wider = {<<byte{word}};      $display("%h", wider);
    odd = {<<4{6'b110101}};      $display("%b", odd);
    {<<4{odd}} = 6'b010111;      $display("%b", odd);
    {>>{high, low}} = word;      $display("%h %h", high, low);
    bytes = {>>{word}};          $display("%h %h", bytes[0], bytes[1]);
    word = {<<8{bytes}};         $display("%h", word);
    queue = {>>{word, 8'h56}};   $display("%0d %h", queue.size(), queue[2]);
    queue = {<<8{queue}};        $display("%h", queue[0]);
    wider = {>>{queue}};         $display("%h", wider);
    {>>{high, queue, low}} = wider; $display("%h %h %h %h", high, queue[0], queue[1], low);
  end
endmodule

// > 2c48
// > 4321
// > 341200
// > 010111
// > 110101
// > 1 2
// > 12 34
// > 3412
// > 3 56
// > 56
// > 561234
// > 5 61 23 4
