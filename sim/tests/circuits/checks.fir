FIRRTL version 4.0.0
; A failed `assert` lets the run go on. The check that Chisel's own `assert` becomes ends it.
circuit Top :
  public module Top :
    input clock : Clock
    input reset : UInt<1>

    reg n : UInt<3>, clock
    connect n, add(n, UInt(1))
    cover(clock, reset, UInt(1), "") : seen
    assume(clock, orr(n), not(reset), "")
    assert(clock, neq(n, UInt(1)), UInt(1), "n is %d", n) : not_one
    when gt(n, UInt(1)) :
      intrinsic(circt_chisel_ifelsefatal<format = "Assertion failed: %d\n", label = "a">, clock, UInt(0), UInt(1), n)
; > ERROR: checks.fir:12: n is 1
; >        Time: 3  Scope: tb.top
; > FATAL: checks.fir:14: Assertion failed: 2
; >        Time: 5  Scope: tb.top
; error: checks.fir:12: n is 1
