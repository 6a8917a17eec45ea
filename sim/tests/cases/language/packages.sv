// A local name hides an imported one, and a package passes on what it exports.
package base;
  typedef enum {RED, GREEN} colour_t;
  localparam int SIZE = 4, DEPTH = 8;
  int shared = 1;
  function automatic int twice(int v); return 2 * v; endfunction
endpackage

package derived;
  import base::twice;
  export base::twice;
  localparam int AREA = twice(base::SIZE);
endpackage

localparam int OUTERMOST = 9;

module t import derived::*; ();
  import base::*;
  localparam int DEPTH = 2;
  colour_t colour = GREEN;
  initial begin
    base::shared += twice(SIZE);
    $display("%0d %0d %0d %0d %0d", colour, DEPTH, AREA, shared, $unit::OUTERMOST);
  end
endmodule

// > 1 2 8 9 9
