FIRRTL version 3.3.0
; Each memory is written with n + 1 at address 1 in each cycle n, and read there.
circuit Top :
  module Top :
    input clock : Clock
    input reset : UInt<1>

    reg n : UInt<3>, clock
    connect n, add(n, UInt(1))
    node next = add(n, UInt(1))

    mem old :
      data-type => UInt
      depth => 3
      read-latency => 2
      write-latency => 1
      reader => r
      writer => w
      read-under-write => old
    connect old.r.clk, clock
    connect old.r.en, UInt(1)
    connect old.r.addr, UInt(1)
    connect old.w.clk, clock
    connect old.w.en, UInt(1)
    connect old.w.addr, UInt(1)
    connect old.w.mask, UInt(1)
    connect old.w.data, next

    mem slow :
      data-type => { all : UInt<4>, odd : UInt<4> }
      depth => 2
      read-latency => 0
      write-latency => 2
      readwriter => p
      read-under-write => undefined
    connect slow.p.clk, clock
    connect slow.p.en, UInt(1)
    connect slow.p.addr, UInt(1)
    connect slow.p.wmode, neq(n, UInt(2))
    connect slow.p.wdata.all, next
    connect slow.p.wdata.odd, next
    connect slow.p.wmask.all, UInt(1)
    connect slow.p.wmask.odd, bits(n, 0, 0)

    smem fresh : UInt<4>[2][4], new
    write mport w = fresh[UInt(1)], clock
    connect w[bits(n, 0, 0)], next
    when orr(n) :
      read mport r = fresh[UInt(1)], clock

    cmem sums : UInt<4>[4]
    when neq(n, UInt(1)) :
      infer mport total = sums[UInt(1)], clock
      connect total, add(total, next)

    printf(clock, UInt(1), "%x %x%x %x%x %x\n", old.r.data, slow.p.rdata.all, slow.p.rdata.odd, r[0], r[1], total)
    stop(clock, eq(n, UInt(5)), 0)
; > 0 00 00 0
; > 0 00 00 1
; > 0 10 12 1
; > 1 22 32 4
; > 2 22 34 8
; > 3 44 54 d
