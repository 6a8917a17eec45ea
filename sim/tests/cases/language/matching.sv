// Wildcards in `casez`, `casex`, `inside` and `==?`, written in place or kept in a parameter.
module t;
  localparam logic [3:0] HIGH = 4'b1???;
  function automatic int kind(logic [3:0] v);
    casez (v)
      HIGH: return 1;
      {2'b01, 2'b?1}, 4'd4: return 2;
      default: return 3;
    endcase
  endfunction
  function automatic int band(int v);
    unique case (v) inside
      [-5:0]: return 1;
      1, 3: return 2;
      default: return 3;
    endcase
  endfunction
  logic [3:0] v = 4'b0101;
  int members [3] = '{2, 5, 9};
  string name = "two";
  initial begin
    $display("%0d %0d %0d %0d", kind(9), kind(7), kind(4), kind(6));
    $display("%0d %0d %0d", band(-2), band(3), band(2));
    $display("%b %b %b %b", v inside {4'b0?0?}, v inside {[6:9], 1}, v ==? 4'bx1x1, v !=? HIGH);
    $display("%b", v inside {members});
    casex (v) 4'b1xxx: $display("high"); 4'bx1x1: $display("odd"); endcase
    priority case (1'b1) v[1]: $display("1"); v[2]: $display("2"); v[0]: $display("0"); endcase
    case (v) 21: $display("too wide"); 5: $display("five"); endcase
    case (name) "one": $display(1'b0); "two": $display(1'b1); endcase
  end
endmodule

// > 1 2 2 3
// > 1 2 3
// > 1 0 1 1
// > 1
// > odd
// > 2
// > five
// > 1
