// One of each construct that the parser knows. It is parsed, and mutated, but never elaborated.
`timescale 1ns / 10ps
`define MAX(a, b = 0) ((a) > (b) ? (a) : (b))
`define SHOW(x) $display(`"x = %0d`", x)

package shapes;
  typedef enum logic [1:0] { IDLE, RUN[2] = 1 } state_t;
  typedef struct packed signed { logic [3:0] high, low; } pair_t;
  typedef union packed { pair_t pair; byte whole; } either_t;
  typedef later_t;
  localparam pair_t ZERO = '{default: '0};
  function automatic int twice(input int n, m = 2);
    return n * m;
  endfunction : twice
endpackage

interface bus #(parameter type word_t = logic [7:0]) (input clk);
  word_t data;
  modport source (output data, input clk, import task send(word_t w)), sink (input .low(data[0]));
endinterface

primitive toggle (q, clk);
  output reg q;
  input clk;
  initial q = 1;
  table
    (01) : 0 : 1;  // rises
    r : 1 : 0;
    (?0) : ? : -;
  endtable
endprimitive

module old_style (a, .b({c, d}), );
  input [3:0] a;
  output c, d;
  reg c;
  specify
    specparam RISE = 1:2:3;
    (a *> c) = RISE;
  endspecify
  nand #(1, 2) g[1:0] (d, a[0], a[1]);
  toggle #1 (d, a[2]);
  task pulse;
    input integer n;
    repeat (n) @(negedge a[0]) c = #1 'b0;
  endtask
endmodule

module everything import shapes::*; #(W = 8, int D = `MAX(W), localparam type T = shapes::pair_t) (
  input wire clk, rst,
  output var logic signed [W-1:0] out [2],
  bus.source port,
  interface any
);
  timeunit 1us;
  (* keep = "yes" *) wire (strong1, strong0) [1:0] #2 net = 2'b1x;
  typedef port.word_t word_t;
  int queue [$:4], dynamic [], map [string], wild [*];
  event done;
  genvar j;
  defparam inner.W = 3;
  old_style #(.W(bit [1:0])) inner (.a, .b(), .*), other [3:0] (1, , 2);
  assign {out[0][0], out[1][W-1-:2]} = {<<2{net, 1'b0}}, port.data = W'(signed'(net)) ** 2;

  for (genvar i = 0; i < D; i += 2) begin : lane
    if (i == 0) assign net[i] = 0;
    else case (i) 1, 2: ; default: named: begin $error("no"); end endcase
  end

  always_ff @(posedge clk iff !rst or (negedge rst, done))
    unique casez (net) 2'b1?: out[0] <= repeat (2) @(edge clk) 1; default out[0]++; endcase
  always @(*) priority if (net inside {0, [1:$]}) ; else if (rst) -> done; else ->> #1 done;
  check: assert final (W > 0) else $fatal(1);

  initial begin : main
    automatic pair_t p = pair_t'{high: 1, low: 2};
    dynamic = new[4](dynamic);
    foreach (out[i, k]) `SHOW(out[i][k]);
    for (int a = 0, byte b = 1; a < 2; a++, b <<= 1) continue;
    do void'(queue.pop_front()); while (queue.sum with (item * 2) > 0);
    real late = 1.5e3;
    fork #1.5ns wait (rst) disable main; forever @done break; join_any
    wait fork;
    force net = '{2{1}};
    release net;
    \escaped.name = $root.everything.W ? $unit::x : $bits(type(p));
  end
endmodule
bind everything old_style probe ();
