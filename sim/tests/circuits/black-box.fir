FIRRTL version 4.0.0
circuit Top : %[[
  { "class": "firrtl.transforms.DedupGroupAnnotation", "target": "~Top|Top", "group": "]" },
  {
    "class": "firrtl.transforms.BlackBoxInlineAnno",
    "target": "Top.Scale_1",
    "name": "Scale.sv",
    "text": "module Scale #(parameter BY = 1, HUGE = 0, RAW = 0, NAME = \"\", parameter real GAIN = 0)\n  (input [7:0] io_in_0, output [7:0] io_out);\n  assign io_out = io_in_0 * BY;\n  initial $display(\"%m %s %0d %0d %.2f\", NAME, HUGE, RAW, GAIN);\nendmodule\n"
  }
]]
  extmodule Scale_1 :
    output io : { flip in : SInt<8>[1], out : SInt<8> }
    defname = Scale
    parameter BY = -3
    parameter HUGE = 36893488147419103232
    parameter RAW = '4\'d9'
    parameter NAME = "triple"
    parameter GAIN = 2.5E-1

  public module Top :
    input clock : Clock
    input reset : UInt<1>
    inst scale of Scale_1
    connect scale.io.in[0], SInt(7)
    printf(clock, UInt(1), "%0d\n", scale.io.out)
    stop(clock, UInt(1), 0)
; > tb.top.scale triple 36893488147419103232 9 0.25
; > -21
