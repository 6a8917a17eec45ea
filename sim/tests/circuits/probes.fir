FIRRTL version 6.0.0
; All layers are enabled, and properties are left out.
circuit Top :
  layer Verification, bind, "verification" :
    layer Assert, inline :
  class About :
    output name : String
    propassign name, String("counter")

  module Counter :
    input clock : Clock
    output out : UInt<4>
    output state : Probe<{ count : UInt, twice : UInt }, Verification>
    output handle : RWProbe<UInt<4>>
    output size : Integer
    propassign size, Integer(4)
    object about of About

    reg count : UInt<4>, clock
    connect count, add(count, UInt(1))
    wire shown : UInt<4>
    connect shown, count
    connect out, shown
    define handle = rwprobe(shown)
    layerblock Verification :
      wire both : { count : UInt, twice : UInt }
      connect both.count, count
      connect both.twice, shl(count, 1)
      define state = probe(both)
      layerblock Assert :
        printf(clock, eq(count, UInt(1)), "{{HierarchicalModuleName}} at {{SimulationTime}} \{{x}}\n")

  public module Top enablelayer Verification :
    input clock : Clock
    input reset : UInt<1>

    inst counter of Counter
    connect counter.clock, clock
    node count = read(counter.state).count
    printf(clock, neq(count, UInt(1)), "%x %x\n", counter.out, read(counter.state.twice))
    force(clock, eq(count, UInt(1)), counter.handle, UInt(9))
    release(clock, eq(count, UInt(2)), counter.handle)
    stop(clock, eq(count, UInt(3)), 0)
; > 0 00
; > tb.top.counter at 3 {{x}}
; > 9 04
; > 3 06
