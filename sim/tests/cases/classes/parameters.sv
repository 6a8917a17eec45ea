package containers;
  class stack #(type T = int, int DEPTH = 2);
    typedef stack#(T, DEPTH) this_type;
    static int stacks;
    local T items[$];
    function new();
      stacks++;
    endfunction
    function bit push(T item);
      if (items.size() == DEPTH) return 0;
      items.push_back(item);
      return 1;
    endfunction
    function T pop();
      return items.pop_back();
    endfunction
    static function int bits();
      return DEPTH * $bits(T);
    endfunction
  endclass

  class logged #(type BASE = stack) extends BASE;
    function string says();
      return $sformatf("%0d bits", bits());
    endfunction
  endclass
endpackage

module t;
  import containers::*;
  stack plain = new;
  stack #(int, 2) same = new;
  stack #(.DEPTH(1), .T(byte))::this_type narrow = new;
  logged #(stack #(shortint, 3)) mixed = new;
  initial begin
    // Each specialization has its own statics.
    // > 2 1
    $display("%0d %0d", stack#()::stacks, stack#(byte, 1)::stacks);
    same = plain;
    // > 1 0 -1
    $display("%0d %0d %0d", narrow.push(8'hff), narrow.push(1), narrow.pop());
    // > 48 bits
    $display(mixed.says());
  end
endmodule
