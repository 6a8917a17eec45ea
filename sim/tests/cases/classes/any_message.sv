class packet;
endclass

module t;
  mailbox box = new;
  packet sent = new, got;
  int number;
  string text;
  initial begin
    box.put(1);
    box.put(sent);
    box.put(2.5);
    box.get(number);
    box.get(got);
    // > 1 1
    $display("%0d %0d", number, got == sent);
    box.get(text);
  end
endmodule

// error: the message in the mailbox is not a string
