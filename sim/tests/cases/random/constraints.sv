// Each line lists every value that came up, which must be every legal one.
typedef enum bit [2:0] {READ = 1, WRITE = 2, IDLE = 6} kind_e;

class header;
  rand bit [3:0] length;
  constraint short {length < 3;}
endclass

class packet;
  rand kind_e kind;
  rand bit [7:0] address;
  rand byte offset;
  rand header head = new;
  rand bit [1:0] payload[];
  int limit = 8;
  int hooks;

  constraint aligned {address % 4 == 0; address <= limit;}
  constraint by_kind {
    if (kind == IDLE) offset == 0;
    else offset inside {[-2 : -1], 100};
  }
  constraint sized {
    payload.size() == head.length + 1;
    unique {payload};
    foreach (payload[i]) i > 0 -> payload[i] > payload[i-1];
  }
  function void pre_randomize(); hooks += 1; endfunction
  function void post_randomize(); hooks += 1000; endfunction
endclass

class wide_packet extends packet;
  constraint aligned {address inside {250, 251};}
endclass

module t;
  packet p = new;
  bit kinds[int], addresses[int], offsets[int], sizes[int];

  task automatic list(ref bit seen[int]);
    foreach (seen[value]) $write("%0d ", value);
    $display(".");
    seen.delete();
  endtask

  initial begin
    repeat (100) begin
      assert (p.randomize());
      assert ((p.kind == IDLE) == (p.offset == 0) && p.payload.size() == p.head.length + 1);
      foreach (p.payload[i]) assert (i == 0 || p.payload[i] > p.payload[i-1]);
      {kinds[p.kind], addresses[p.address], offsets[p.offset], sizes[p.payload.size()]} = '1;
    end
    // > 1 2 6 .
    // > 0 4 8 .
    // > -2 -1 0 100 .
    // > 1 2 3 .
    // > 100100
    list(kinds);
    list(addresses);
    list(offsets);
    list(sizes);
    $display("%0d", p.hooks);

    // > 250 251 .
    p = wide_packet::new();
    repeat (30) if (p.randomize()) addresses[p.address] = 1;
    list(addresses);

    // > 7 8 .
    p.aligned.constraint_mode(0);
    repeat (30) if (p.randomize() with {address inside {[7 : limit]};}) addresses[p.address] = 1;
    list(addresses);

    // > 6 .
    p.offset = 0;
    p.offset.rand_mode(0);
    repeat (30) if (p.randomize()) kinds[p.kind] = 1;
    list(kinds);
  end
endmodule
