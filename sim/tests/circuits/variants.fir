FIRRTL version 4.0.0
circuit Top :
  type Command = {|idle, move : { by : SInt<4>, fast : UInt<1> }, say : UInt<4>[2]|}
  public module Top :
    input clock : Clock
    input reset : UInt<1>

    wire step : { by : SInt<2>, fast : UInt<1> }
    connect step.by, SInt(-2)
    connect step.fast, UInt(1)
    wire words : UInt<4>[2]
    connect words[0], UInt(0ha)
    connect words[1], UInt(0hb)

    reg command : Command, clock
    match command :
      say(text) :
        printf(clock, UInt(1), "say %x %x\n", text[0], text[1])
        stop(clock, UInt(1), 0)
      idle :
        printf(clock, UInt(1), "idle\n")
        connect command, Command(move, step)
      move(how) :
        printf(clock, UInt(1), "move %d %d as %b\n", how.by, how.fast, command)
        connect command, {|idle, move : { by : SInt<4>, fast : UInt<1> }, say : UInt<4>[2]|}(say, words)
; > idle
; > move -2 1 as 0111101000
; > say a b
