FIRRTL version 3.3.0
circuit Top :
  module Top :
    input clock : Clock
    input reset : UInt<1>
    printf(clock, reset, "{{%d}} {{SimulationTime}}\n", reset)
    ; > {{1}} {{SimulationTime}}
    assert(clock, not(reset), UInt<1>(1), "must be 100% full")
    ; > ERROR: old-formats.fir:8: must be 100% full
    ; >        Time: 1  Scope: tb.top
    ; error: must be 100% full
    stop(clock, not(reset), 0)
