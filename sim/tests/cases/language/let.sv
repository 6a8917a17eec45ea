// A `let` stands for its expression, with its arguments put in as they are written.
package rules;
  localparam LIMIT = 10;
  let clamp(x) = x > LIMIT ? LIMIT : x;
endpackage

module t;
  import rules::*;
  logic [3:0] a = 12, b = 9;
  localparam LIMIT = 3;
  let sum(x, y = 1) = x + y;
  let field(word, high, low) = word[high:low];
  let low(bit [1:0] x) = x;
  let size(untyped x) = $bits(x);
  let larger(x, y) = x > y ? x : y;
  let is_ready = a > b;
  logic [sum(2, 3):0] wide;
  wire [4:0] total = sum(a, b);

  initial begin
    let a_twice = 2 * a;
    #1 $display("%0d %0d %0d", total, sum(a, b), sum(.x(b)));
    // > 21 5 10
    $display("%b %0d %0d", field(a, 3, 2), low(b), size(wide));
    // > 11 1 6
    $display("%0d %0d %0d %0d", larger(larger(b, 2), a), is_ready, clamp(a), a_twice);
    // > 12 1 10 24
  end
endmodule
