FIRRTL version 4.0.0
; The last connect wins, leaf by leaf, whether the index is static or not.
circuit Top :
  type Link = { data : UInt<4>, flip ready : UInt<1> }
  public module Top :
    input clock : Clock
    input reset : UInt<1>

    reg n : UInt<2>, clock
    connect n, add(n, UInt(1))

    wire row : const UInt<4>[3]
    connect row[0], UInt(0h1)
    connect row[1], UInt(0b10)
    connect row[2], UInt(0d3)
    wire grid : UInt[3][2]
    connect grid[0], row
    connect grid[1], row
    connect grid[bits(n, 0, 0)][n], UInt(9)
    when eq(n, UInt(2)) : connect grid[0][0], UInt(7) else : connect grid[1][2], UInt(8)

    wire links : Link[2]
    wire chosen : Link
    connect links[0].data, UInt(4)
    connect links[1].data, UInt(5)
    connect links[0].ready, UInt(0)
    connect links[1].ready, UInt(0)
    connect chosen, links[bits(n, 1, 1)]
    connect chosen.ready, UInt(1)

    wire `0free` : UInt<4>
    invalidate `0free`
    when eq(n, UInt(3)) :
      ; A register counts whatever the conditions around its declaration.
      reg inner : UInt<4>, clock
      connect inner, add(inner, UInt(2))
      connect `0free`, inner

    node picked = mux(reset, row, grid[1])
    printf(clock, UInt(1), "%x%x%x %x%x%x ", grid[0][0], grid[0][1], grid[0][2], grid[1][0], grid[1][1], grid[1][2])
    printf(clock, UInt(1), "%x %x %b%b %x\n", picked[n], chosen.data, links[0].ready, links[1].ready, `0free`) : named
    stop(clock, andr(n), 0)
; > 923 128 1 4 10 0
; > 123 198 9 4 10 2
; > 729 123 3 5 01 4
; > 123 128 0 5 01 6
