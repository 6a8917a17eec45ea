// `%p` shows the names of members and fields.
module t;
  typedef enum logic [1:0] {READ, WRITE} kind_t;
  typedef struct packed { kind_t kind; logic signed [3:0] offset; } access_t;
  typedef struct { string name; access_t accesses [$]; } trace_t;
  trace_t trace = '{"boot", '{'{WRITE, -2}, '{READ, 3}}};
  kind_t kinds [string] = '{"a": WRITE};
  initial begin
    $display("%p", trace);
    $display("%0d %p %p %p", WRITE, WRITE, kind_t'(3), kinds);
  end
endmodule

// > '{name:"boot", accesses:'{'{kind:WRITE, offset:-2}, '{kind:READ, offset:3}}}
// > 1 WRITE 3 '{"a":WRITE}
