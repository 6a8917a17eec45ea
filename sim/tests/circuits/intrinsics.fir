FIRRTL version 3.3.0
circuit Top :
  intmodule Gate :
    input in : Clock
    input en : UInt<1>
    output out : Clock
    intrinsic = circt_clock_gate

  module Top :
    input clock : Clock
    input reset : UInt<1>

    reg n : UInt<3>, clock
    connect n, add(n, UInt(1))
    inst gate of Gate
    connect gate.in, clock
    connect gate.en, lt(n, UInt(2))
    reg gated : UInt<3>, gate.out
    connect gated, add(gated, UInt(1))
    reg halved : UInt<3>, intrinsic(circt_clock_div<pow2 = 1> : Clock, clock)
    connect halved, add(halved, UInt(1))

    node size = intrinsic(circt_sizeof : UInt<32>, add(n, n))
    node two = intrinsic(circt_mux2cell : UInt, bits(n, 1, 1), UInt(7), UInt(1))
    node four = intrinsic(circt_mux4cell : UInt, bits(n, 1, 0), UInt(3), UInt(4), UInt(5), UInt(6))
    when eq(n, UInt(6)) :
      printf(clock, UInt(1), "%d %d %0d %d %d %d\n", gated, halved, size, two, four, intrinsic(circt_isX : UInt<1>, n))
      stop(clock, UInt(1), 0)
; > 2 3 4 7 4 0
