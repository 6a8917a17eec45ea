package shapes;
  typedef enum logic [1:0] {DOT, LINE = 3} kind;
endpackage

module t;
  typedef struct packed {bit [3:0] x; logic y;} point;
  typedef bit node;
  node [2:0] nodes;
  point points[2][$];
  int counts[string];
  logic signed [1:0][3:0] pairs;
  initial begin
    $display($typename(nodes),, $typename(pairs),, $typename(integer),, $typename(1.5),, $typename(counts));
    // > bit[2:0] logic signed[1:0][3:0] integer real int$[string]
    $display($typename(shapes::DOT));
    // > enum{DOT=2'd0,LINE=2'd3}shapes::kind
    $display($typename(points));
    // > struct packed{bit[3:0] x;logic y;}t.point$[0:1][$]
  end
endmodule
