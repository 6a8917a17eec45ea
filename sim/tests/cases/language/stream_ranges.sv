module t;
  byte packet[$], payload[], length, check, sent[$] = '{7, 8, 9};
  initial begin
    packet = {>>{8'd2, sent with [1:2], 8'd5, 8'd6}};
    {>>{length, payload with [0 +: length], check}} = packet;
    $display("%p %0d %p %0d", packet, length, payload, check);
  end
endmodule

// > '{2, 8, 9, 5, 6} 2 '{8, 9} 5
