typedef enum logic [1:0] {LOW = 1, HIGH = 2} level_e;

class item;
  rand logic [3:0] index;
  rand logic [7:0] data[];
  rand level_e level;
  rand integer signed_value;
  logic [7:0] table_[4] = '{5, 6, 7, 8};
  logic unset;

  function logic [7:0] twice(logic [3:0] n);
    return 2 * n;
  endfunction

  constraint c {
    table_[index] == 7;
    data.size() == index;
    foreach (data[i]) i == 0 || data[i] == data[i-1] + twice(index);
    data[0] ==? 8'b0000_0?1?;
    data[0] inside {[7 : 9]};
    if (unset === 1'bx) level != LOW;
    signed_value * 2 == -6 && signed_value inside {[-9 : 9]};
  }
endclass

module t;
  item it = new;
  logic [3:0] plain;
  initial begin
    // > x xx
    $display("%0d %b", it.index, it.level);
    // > 2 '{7, 11} HIGH -3
    if (it.randomize()) $display("%0d %p %s %0d", it.index, it.data, it.level.name(), it.signed_value);
    // > 1001
    if (std::randomize(plain) with {plain dist {9 := 1, 3 := 0};}) $display("%b", plain);
  end
endmodule
