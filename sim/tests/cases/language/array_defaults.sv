// The default of an associative array goes with its value, and is no entry of it.
module t;
  localparam string NAMES[int] = '{1: "one", default: "many"};
  int counts[string] = '{default: 7}, copy[string];
  logic [7:0] bytes[int] = '{5: 1, default: 8'hf0};
  int key;
  initial begin
    $display("%s %s %0d", NAMES[1], NAMES[2], NAMES.size());
    // > one many 1
    counts["a"]++;
    copy = counts;
    $display("%0d %0d %0d %0d %p", copy["a"], copy["b"], copy.num(), copy.exists("b"), copy);
    // > 8 7 1 0 '{"a":8}
    bytes[-2][0] = 1;
    void'(bytes.first(key));
    $display("%h %0d %0d %0d", bytes[-2], key, bytes.prev(key), bytes.sum());
    // > f1 -2 0 242
    counts.delete();
    $display("%0d %0d", counts["a"], counts.size());
    // > 7 0
  end
endmodule
