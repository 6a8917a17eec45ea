; Calyx leaves ports unconnected, and takes a clock for a bit.
circuit Top:
    module inner:
        input mem_clk: UInt<1>
        input unused: UInt<4>
        output out: UInt<4>
        output done: UInt<1>
        ; COMPONENT START: inner
        out is invalid ; default initialization
        out <= UInt(0)
        when eq(unused, UInt(0)):
            out <= UInt(7)
        ; COMPONENT END: inner

    module Top:
        input clock: Clock
        input reset: UInt<1>
        ; COMPONENT START: Top
        inst mem of inner
        mem.mem_clk <= clock
        printf(clock, UInt(1), "%x %x\n", mem.out, mem.done)
        stop(clock, UInt(1), 0)
        ; COMPONENT END: Top
; > 7 0
