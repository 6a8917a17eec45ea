// A class with parameters starts as an instance does.
module t;
  mailbox #(int) requests = new;
endmodule

// error: classes (`mailbox`) are not supported
