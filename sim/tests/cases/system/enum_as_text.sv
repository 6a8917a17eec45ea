// `%s` prints the name of an enum's member.
module t;
  enum {IDLE, BUSY} state = BUSY;
  initial $display("[%s] [%6s] [%-6s] %0d", state, state, state, state);
endmodule

// > [BUSY] [  BUSY] [BUSY  ] 1
