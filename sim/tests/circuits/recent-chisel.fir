FIRRTL version 7.0.0
circuit Top : %[[
  {"class": "firrtl.transforms.BlackBoxInlineAnno", "target": "~|Seven", "name": "seven.svh", "text": "`define SEVEN 7\n"},
  {"class": "firrtl.transforms.BlackBoxInlineAnno", "target": "~|Seven", "name": "Seven.sv",
   "text": "`include \"seven.svh\"\nmodule Seven(output [7:0] y); assign y = `SEVEN; endmodule\n"}
]]
  layer Checks, bind :

  extmodule Seven knownlayer Checks requires "numbers", "more" :
    output y : UInt<8>

  public module Top :
    input clock : Clock
    input reset : UInt<1>
    inst seven of Seven
    intrinsic(circt_debug_var<name = "reset", typeName = "Bool">, reset)
    printf(clock, reset, "%0d\n", seven.y)
    ; > 7
    intrinsic(circt_chisel_ifelsefatal<format = "Assertion failed\n">, clock, reset, UInt<1>(1)) @[Top.scala 38:9]
    ; > FATAL: recent-chisel.fir:19: Assertion failed (from Top.scala 38:9)
    ; >        Time: 3  Scope: tb.top
    ; error: Assertion failed (from Top.scala 38:9)
