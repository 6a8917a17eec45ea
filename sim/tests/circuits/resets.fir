FIRRTL version 4.0.0
; An abstract reset takes on the kind of what drives it. A pulse between two edges tells the kinds apart.
circuit Top :
  module Sync :
    input clock : Clock
    input reset : Reset
    output count : UInt
    regreset r : UInt<4>, clock, reset, UInt(5)
    connect r, add(r, UInt(1))
    connect count, r

  module Async :
    input clock : Clock
    input io : { reset : Reset }
    output count : UInt
    wire local : Reset
    connect local, io.reset
    regreset r : UInt<4>, clock, local, UInt(5)
    connect r, add(r, UInt(1))
    connect count, r

  public module Top :
    input clock : Clock
    input reset : UInt<1>

    reg n : UInt<3>, clock
    connect n, add(n, UInt(1))
    reg late : UInt<3>, intrinsic(circt_clock_inv : Clock, clock)
    connect late, n
    node clear = or(reset, and(eq(n, UInt(3)), neq(n, late)))

    inst s of Sync
    connect s.clock, clock
    connect s.reset, clear
    inst a of Async
    connect a.clock, clock
    connect a.io.reset, asAsyncReset(clear)
    printf(clock, UInt(1), "%x %x %d\n", s.count, a.count, intrinsic(circt_has_been_reset : UInt<1>, clock, reset))
    stop(clock, eq(n, UInt(4)), 0)
; > 0 5 0
; > 5 5 1
; > 6 6 1
; > 7 5 1
; > 8 6 1
