// Functions that size the design run during elaboration, and start afresh at each call.
package sizes;
  function automatic int factorial(int n);
    return n <= 1 ? 1 : n * factorial(n - 1);
  endfunction
endpackage

module t;
  localparam WIDTH = bits_for(sizes::factorial(5));
  localparam [WIDTH-1:0] MIRRORED = mirror(3);
  function integer bits_for(input integer value);
    for (bits_for = 0; value > 0; bits_for = bits_for + 1) value = value >> 1;
  endfunction
  function [WIDTH-1:0] mirror(input [WIDTH-1:0] v);
    integer i;
    for (i = 0; i < WIDTH; i = i + 1) mirror[i] = v[WIDTH-1-i];
  endfunction
  initial $display("%0d %b %b", WIDTH, MIRRORED, mirror(5));
endmodule

// > 7 1100000 1010000
