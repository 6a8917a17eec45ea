// Arguments, options, and groups in classes.
module t;
  int x, y;

  covergroup ranged(ref int value, input int low, high);
    option.per_instance = 1;
    option.at_least = 2;
    coverpoint value { bins each[] = {[low:high]}; }
  endgroup

  covergroup weighted with function sample(bit p, bit q);
    coverpoint p { option.weight = 3; }
    coverpoint q { bins one = {1}; }
  endgroup

  class Packet;
    bit [1:0] size;
    covergroup sizes;
      coverpoint size;
    endgroup
    function new();
      sizes = new;
    endfunction
  endclass

  ranged gx = new(x, 0, 1);
  ranged gy = new(y, 0, 3);
  weighted w = new;

  initial begin
    automatic Packet packet = new;
    y = 3;
    gx.sample();
    $display("%.1f", gx.get_inst_coverage());
    // > 0.0
    repeat (2) begin gx.sample(); gy.sample(); end
    $display("%.1f %.1f %.1f", gx.get_inst_coverage(), gy.get_inst_coverage(), ranged::get_coverage());
    // > 50.0 25.0 37.5
    w.sample(0, 1);
    $display("%.1f", w.get_inst_coverage());
    // > 62.5
    w.set_inst_name("mine");
    $display(w.option.name);
    // > mine
    packet.size = 2;
    packet.sizes.sample();
    $display("%.1f", packet.sizes.get_coverage());
    // > 25.0
  end
endmodule
