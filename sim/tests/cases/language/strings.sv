// Strings, their operators and their methods.
module t;
  string s = "Verilog", empty, number;
  logic [39:0] padded = "abc";
  int times = 2;
  initial begin
    $display("%0d %0d %s %s %c", s.len(), empty.len(), s.toupper(), s.substr(1, 3), s[0]);
    s[0] = "v";
    s.putc(6, "G");
    s = {s, "-", {times{"ab"}}};
    $display("%s %b %b %b", s, s < "w", s == "other", s.icompare("VERILOG-ABAB") == 0);
    number.itoa(-42);
    $display("%s %0d", number, number.len());
    number = "7f";
    $display("%0d %0d", number.atohex(), number.atoi());
    s = string'(padded);
    $sformat(number, "%s/%0d", s, s.len());
    $display("%s", number);
  end
endmodule

// > 7 0 VERILOG eri V
// > veriloG-abab 1 0 1
// > -42 3
// > 127 7
// > abc/3
