"""Prints a Calyx program for the dot product of 32 bytes with 32 bytes, LANES pairs at a time."""

import sys

lanes = int(sys.argv[1])
words = 32 // lanes
word = 8 * lanes


def each_lane(text: str) -> str:
    return "".join(text.format(n=n, next=n + 1, low=8 * n, high=8 * n + 7, word=word) for n in range(lanes))


cells = each_lane("""
    a{n} = std_bit_slice({word}, {low}, {high}, 8); wide_a{n} = std_pad(8, 21);
    b{n} = std_bit_slice({word}, {low}, {high}, 8); wide_b{n} = std_pad(8, 21);
    product{n} = std_mult_pipe(21); sum{next} = std_add(21);""")
multiply = each_lane("""
      a{n}.in = a.read_data; wide_a{n}.in = a{n}.out; product{n}.left = wide_a{n}.out;
      b{n}.in = b.read_data; wide_b{n}.in = b{n}.out; product{n}.right = wide_b{n}.out;
      product{n}.go = 1'd1;""")
add = each_lane("""
      sum{next}.left = sum{n}.out; sum{next}.right = product{n}.out;""")

print(f"""
import "primitives/core.futil";
import "primitives/binary_operators.futil";
import "primitives/memories/comb.futil";

component main() -> () {{
  cells {{
    @external a = comb_mem_d1({word}, {words}, 5);
    @external b = comb_mem_d1({word}, {words}, 5);
    @external dot = comb_mem_d1(21, 1, 1);
    index = std_reg(5); step = std_add(5); sum0 = std_wire(21); {cells}
  }}
  wires {{
    static<3> group multiply {{
      a.addr0 = index.out; b.addr0 = index.out; {multiply}
    }}
    static<1> group accumulate {{
      dot.addr0 = 1'd0; sum0.in = dot.read_data; {add}
      dot.write_data = sum{lanes}.out; dot.write_en = 1'd1;
      step.left = index.out; step.right = 5'd1; index.in = step.out; index.write_en = 1'd1;
    }}
  }}
  control {{ repeat {words} {{ seq {{ multiply; accumulate; }} }} }}
}}""")
