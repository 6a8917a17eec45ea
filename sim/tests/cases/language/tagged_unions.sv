module t;
  typedef union tagged { void None; string Name; struct { int a, b; } Pair; } value_t;
  typedef union tagged packed { void Idle; bit [3:0] Count; bit [1:0] Mode; } state_t;
  value_t value = tagged Pair '{1, 2};
  state_t state = tagged Mode 2'd3;
  initial begin
    case (value) matches
      tagged None: $display("none");
      tagged Pair '{.a, 3}: $display("three");
      tagged Pair '{a: .a, b: .b} &&& a < b: begin
        value = tagged Name "next";
        $display("%0d %0d", a, b);
      end
    endcase
    if (value matches tagged Name .name) $display("%s %p", name, value);
    $display("%b %0d", state, state matches tagged Count .n ? n : 9);
    state.Mode = 1;
    $display(state.Mode);
    value = tagged None;
    void'(value.Name.len());
  end
endmodule

// > 1 2
// > next '{Name:"next"}
// > 100011 9
// > 1
// > ERROR: tagged_unions.sv:20: `Name` is read, and is not what the union holds
// >        Time: 0  Scope: t
// error: is not what the union holds
