// Corners in which the standard is little known, or Icarus Verilog takes more than it.
module empty;
  int id;
endmodule

module follower (input wire value = 0, output wire result);
  assign result = value;
endmodule

module t;
  empty cells[2], single;
  wire result;
  // A name that is declared later is not there for `.*`.
  follower f (.*);
  wire value = 1;

  // A first value is no event.
  int source = 1, copy = 0;
  always @(source) copy = source;

  int calls, first;
  function bit count;
    calls++;
    return 1;
  endfunction

  initial begin
    #1 cells[1].id = {{0{count()}}, count()};
    $display("%0d %0d %0d %0d", cells[1].id, calls, result, copy);
    // > 1 2 0 0
    $srandom(5);
    first = $urandom;
    $srandom(5);
    $display("%0d %0d", $urandom == first, $urandom == first);
    // > 1 0
  end
endmodule
