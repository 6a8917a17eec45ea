// A string variable is a format too, and so is each literal that it leaves.
module t;
  string name = "abc", format = "<%0d %s>";
  initial begin
    $display(name, " x=%0d", 3, , name);
    $display(format, "a", "b", " %h", 8'd10, 4'd9);
  end
endmodule

// > abc x=3 abc
// > <97 b> 0a 9
