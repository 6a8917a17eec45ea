// Assignment patterns, by position, by name, by index and by default.
module t;
  typedef struct packed { logic [3:0] a, b; logic [7:0] c; } fields_t;
  localparam fields_t TABLE [3] = '{'{1, 2, 3}, '{a: 4, default: '1}, '{default: 0}};
  logic [7:0] down [2:0], up [0:2], grid [2][2];
  logic [3:0][3:0] packed_row;
  fields_t f;
  logic pick = 1;
  int i = 1;
  initial begin
    $display("%h %h %h", TABLE[0], TABLE[i], TABLE[2].c);
    down = '{1, 2, 3};
    up = down;
    $display("%0d %0d", down[0], up[0]);
    up = '{1: 9, default: 5};
    grid = '{2{'{6, 7}}};
    packed_row = '{default: 4'hc};
    $display("%0d %0d %0d %h", up[0], up[1], grid[1][1], packed_row);
    f = pick ? '{a: 1, b: 1, c: 1} : '{default: 0};
    $display("%h %h", f, fields_t'{8, 9, 10});
    up[1:2] = '{40, 50};
    down[2:1] = up[1:2];
    $display("%0d %0d %0d", down[2], down[1], down[0]);
  end
endmodule

// > 1203 4fff 00
// > 3 1
// > 5 9 7 cccc
// > 1101 890a
// > 40 50 3
