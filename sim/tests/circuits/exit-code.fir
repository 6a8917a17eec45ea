circuit Top :
  module Top :
    input clock : Clock
    input reset : UInt<1>
    stop(clock, not(reset), 42)
; > FATAL: exit-code.fir:5: stopped with the exit code 42
; >        Time: 3  Scope: tb.top
; error: exit code 42
