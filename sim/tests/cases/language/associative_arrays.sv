// Keys come in their own order, negative numbers first.
module t;
  int ages [string] = '{"bo": 3, "al": 5};
  byte sparse [int];
  int key;
  initial begin
    ages["cy"] = 1;
    ages["al"]++;
    foreach (ages[name]) $display("%s %0d", name, ages[name]);
    sparse[1000000] = 1;
    sparse[-5] = 2;
    sparse[7] = 3;
    sparse.delete(7);
    $display("%0d %0d %0d", sparse.num(), sparse.exists(7), sparse.exists(-5));
    if (sparse.first(key)) do $display("%0d", key); while (sparse.next(key));
  end
endmodule

// > al 6
// > bo 3
// > cy 1
// > 2 0 1
// > -5
// > 1000000
