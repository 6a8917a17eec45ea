; The syntax of Chisel 3: no version, `<=`, quoted literals, and words as names.
circuit Top :
  module Gcd :
    input clock : Clock
    input reset : Reset
    output io : { flip in : { valid : UInt<1>, bits : { 0 : UInt<16>, 1 : UInt<16> } }, out : UInt, done : UInt<1> }

    io is invalid
    reg x : UInt, clock with :
      reset => (UInt<1>("h0"), x) @[Gcd.scala 14:14]
    reg reg : UInt<16>, clock with : (reset => (reset, UInt<16>("hffff"))) @[Gcd.scala 15:{1,9} a\]b.scala 1:1]
    node _T = gt(x, reg)
    when _T : @[Gcd.scala 17:15]
      node _x_T = sub(x, reg)
      x <= tail(_x_T, 1)
    else :
      reg <= sub(reg, x)
      skip
    when io.in.valid : x <= io.in.bits.0
    when io.in.valid :
      reg <= io.in.bits.1
    io.out <= validif(io.done, x)
    io.done <= eq(reg, UInt<1>("b0"))

  module Top :
    input clock : Clock
    input reset : UInt<1>

    inst gcd of Gcd
    gcd.clock <= clock
    gcd.reset <= reset
    reg first : UInt<1>, clock
    first <= reset
    wire request : { bits : { 1 : UInt<8>, spare : SInt<4>, 0 : UInt<8> }, valid : UInt<1> }
    request.bits.0 <= UInt(84)
    request.bits.1 <= UInt<8>("o22")
    request.bits.spare <= SInt<4>("h-3")
    request.valid <= first
    gcd.io.in <- request
    when and(gcd.io.done, not(reset)) :
      printf(clock, UInt<1>(1), "gcd=%d spare=%d shr=%b\t100%% \"%c\"\n", gcd.io.out, request.bits.spare, cat(UInt(1), shr(first, 4)), UInt(65))
      stop(clock, UInt<1>(1), 0)
      printf(clock, UInt<1>(1), "not after a stop\n")
; > gcd=    6 spare=-3 shr=10	100% "A"
