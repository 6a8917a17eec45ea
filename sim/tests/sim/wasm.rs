//! The WebAssembly engine, beyond what the random designs reach.

mod host;

use fud3_sim::{Engine, Settings};
pub use host::Module;

use crate::compile;

fn module(text: &str) -> Module {
    Module::new(&compile(text).unwrap().to_wasm(Settings::new()).unwrap())
}

fn refusal(text: &str) -> String {
    compile(text).unwrap().to_wasm(Settings::new()).unwrap_err().to_string()
}

/// Every signal must agree with the interpreter after each poke.
#[track_caller]
fn compare<'a>(text: &str, pokes: impl IntoIterator<Item = (&'a str, u64)>) {
    let mut reference = compile(text).unwrap().start(Settings::new().engine(Engine::Interpreter)).unwrap();
    let mut module = module(text);
    module.inputs().iter().for_each(|input| reference.poke(input, 0).unwrap());
    for (n, (input, value)) in pokes.into_iter().enumerate() {
        reference.poke(input, value).unwrap();
        assert_eq!(module.poke(input, value), 0);
        for name in module.names() {
            assert_eq!(module.peek_logic(&name), reference.peek_logic(&name).unwrap(), "{name} after poke {n}");
        }
    }
}

#[test]
fn it_starts_from_what_time_zero_leaves() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rom.hex"), "11 22\n@fff 33").unwrap();
    let design = compile(
        r#"module t (input [11:0] address, output [7:0] data, output logic [7:0] step = 7);
             logic [7:0] rom [4096];
             assign data = rom[address] + step;
             initial begin $readmemh("rom.hex", rom); if ($test$plusargs("MORE")) step++; $display("ready"); end
             final $writememh("rom.out", rom);
           endmodule"#,
    );
    let mut module =
        Module::new(&design.unwrap().to_wasm(Settings::new().folder(folder.path()).plusarg("MORE")).unwrap());
    assert_eq!(module.interface["printed"], "ready\n");
    assert_eq!(module.peek("t.data"), 0x19);
    module.poke("t.address", 0xfff);
    assert_eq!(module.peek("t.data"), 0x3b);
}

#[test]
fn a_circuit_prints_the_name_of_its_instance() {
    let circuit = r#"FIRRTL version 6.0.0
circuit Top :
  public module Top :
    input clock : Clock
    printf(clock, UInt<1>(1), "in {{HierarchicalModuleName}}")"#;
    let design = fud3_sim::Sources::new().text("t.fir", circuit).compile().unwrap();
    let mut module = Module::new(&design.to_wasm(Settings::new()).unwrap());
    module.poke("Top.clock", 1);
    assert_eq!(module.take_printed(), "in Top");
}

#[test]
fn starting_is_not_an_edge() {
    let mut module = module(
        r#"module t (input clk, other, output logic [3:0] n = 0);
             always @(posedge !clk) begin n <= n + 1; $display("edge"); end
           endmodule"#,
    );
    module.poke("t.other", 1);
    assert_eq!((module.peek("t.n"), module.take_printed()), (0, String::new()));
}

#[test]
fn operators_agree_at_their_edges() {
    let text = "module t (input [63:0] a, b);
        wire signed [63:0] sa = a, sb = b;
        wire [63:0] div = a / b, rem = a % b, sdiv = sa / sb, srem = sa % sb;
        wire [63:0] left = a << b, right = a >> b, arithmetic = sa >>> b, ones = $countones(a);
        wire signed [6:0] short_div = $signed(a[63:57]) / $signed(b[6:0]), short_shift = $signed(a[63:57]) >>> b[7:0];
        wire [127:0] product = a * b;
        wire signed [69:0] sx = {a, b[5:0]}, sy = sb, wide_div = sx / sy, wide_rem = sx % sy;
        wire [69:0] back = {b, 6'd1} / {a, 6'd0};
        wire signed [69:0] power = sx ** $signed(b[3:0]), short_power = $signed(a[7:0]) ** sb;
        wire less = sa < sb;
      endmodule";
    let values = [0, 1, 2, 63, 64, 65, 1 << 32, u32::MAX.into(), 1 << 63, (1 << 63) - 1, u64::MAX - 1, u64::MAX];
    compare(text, values.into_iter().flat_map(|a| [("t.a", a)].into_iter().chain(values.map(|b| ("t.b", b)))));
}

#[test]
fn a_long_kernel_runs_in_parts() {
    let text = "module t (input clk, input [8:0] select, output logic [15:0] picked);
        logic [15:0] r [400];
        for (genvar i = 0; i < 400; i++) always @(posedge clk) r[i] <= (r[(i + 1) % 400] ^ r[i] << 1) * 3 + i + select;
        assign picked = r[select];
      endmodule";
    compare(text, [5, 399, 400].into_iter().flat_map(|select| [("t.select", select), ("t.clk", 1), ("t.clk", 0)]));
}

#[test]
fn loops_of_gates_settle() {
    let text = "module t (input clk, d, output q);
        wire nq, set, reset, above, below;
        nand (above, below, set), (set, above, clk), (reset, set, clk, below), (below, reset, d);
        nand (q, set, nq), (nq, reset, q);
        logic [3:0] rises = 0;
        always @(posedge q) rises <= rises + 1;
      endmodule";
    let mut rng = fastrand::Rng::with_seed(1);
    compare(text, (0..80).map(|_| (if rng.bool() { "t.clk" } else { "t.d" }, rng.u64(..2))));
}

#[test]
fn a_block_wakes_only_for_its_list() {
    let text = "module t (input clk, input [1:0] select, a, output logic [3:0] y, n = 0);
        logic [3:0] seen [16];
        always @(select) y = {select, a};
        always @(posedge clk) begin seen[n] = a; n = n + 1; end
      endmodule";
    let mut rng = fastrand::Rng::with_seed(2);
    let mut poke = |_| [("t.select", rng.u64(..4)), ("t.a", rng.u64(..4)), ("t.clk", rng.u64(..2))];
    compare(text, [("t.select", 1)].into_iter().chain((0..30).flat_map(&mut poke)));
}

#[test]
fn a_time_step_that_never_ends_is_given_up() {
    let ring = "module t (input on); wire a, b; nand (a, b, on); and (b, a, a); endmodule";
    assert_eq!(module(ring).poke("t.on", 1), 2);
    let chase =
        "module t (input on); logic a = 0; wire b = a ^ on; always @(posedge b or negedge b) a <= !a; endmodule";
    assert_eq!(module(chase).poke("t.on", 1), 2);
}

#[test]
fn messages_come_in_order_and_stop_with_their_process() {
    let mut module = module(
        r#"module t (input clk, input [7:0] n);
             always @(posedge clk) begin
               $display("%s n=%h %0d", "first", n, 5);
               if (n > 1) $fatal(1, "too large");
               $display("second");
             end
             always @(posedge clk) if (n == 2) $finish;
           endmodule"#,
    );
    module.poke("t.clk", 1);
    assert!(module.take_printed().ends_with(" n=00 5\nsecond\n"));
    for (input, value) in [("t.clk", 0), ("t.n", 2), ("t.clk", 1)] {
        module.poke(input, value);
    }
    assert!(module.take_printed().ends_with(" n=02 5\nfatal at t.sv:4: too large\nfinish at t.sv:7: \n"));
}

#[test]
fn checks_in_logic_hold_while_they_fail() {
    let mut module = module(
        r#"module t (input [3:0] a, output logic [3:0] b);
             function automatic [3:0] half(input [3:0] x); assert (x != 9); return x / 2; endfunction
             always_comb begin
               b = half(a);
               if (b < 2) $error("b is %0d at %0t", b, $time);
             end
           endmodule"#,
    );
    assert_eq!(module.failed_checks(), "error at t.sv:5: b is 0 at 0\n");
    assert_eq!((module.poke("t.a", 3), module.failed_checks()), (0, "error at t.sv:5: b is 1 at 0\n".into()));
    assert_eq!((module.poke("t.a", 8), module.failed_checks()), (0, String::new()));
    assert_eq!(module.poke("t.a", 9), 1);
}

#[test]
fn clocks_are_told_from_resets_and_enables() {
    let clocks = |ports: &str, body: &str| {
        let module = module(&format!("module t (input {ports}); logic q, r; {body} endmodule"));
        let scope = module.interface["scopes"].as_array().unwrap().iter().find(|scope| scope["name"] == "t").unwrap();
        let inputs = scope["signals"].as_array().unwrap().iter().filter(|signal| signal["kind"] == "input");
        inputs.map(|input| input["clock"].as_bool()).collect::<Vec<_>>()
    };
    let reset = "always @(posedge tick or negedge rst_n) if (!rst_n) q <= 0; else q <= d;";
    assert_eq!(clocks("tick, rst_n, d", reset), [Some(true), None, None]);
    let gated = "wire g = clk_i & clk_en; always @(posedge g) q <= !q; always @(posedge button) r <= q;";
    assert_eq!(clocks("clk_i, clk_en, button", gated), [Some(true), Some(false), Some(false)]);
}

#[test]
fn what_needs_the_interpreter_is_refused_by_name() {
    let cases = [
        ("always #5 q = !q;", "a delay (`#`)"),
        ("always @(posedge clk) q <= #1 !q;", "a delay (`#`)"),
        ("initial begin @(posedge clk); q = 1; end", "waiting for an event"),
        ("initial wait (clk) q = 1;", "`wait`"),
        ("initial fork q = 1; join", "`fork`"),
        ("initial force q = 1;", "`force`"),
        ("task t; #1 q = 1; endtask initial t;", "a delay"),
        ("initial $monitor(q);", "`$monitor`"),
        ("always @(posedge clk) q <= $urandom;", "`$urandom`"),
        ("always @(posedge clk) $fdisplay(q, 1);", "`$fdisplay`"),
        ("always @(posedge clk) $display(\"%e\", q);", "the format `%e`"),
        ("string s = \"a\"; always @(posedge clk) $display(\"%s\", s);", "a string variable"),
        ("real r; always @(posedge clk) r <= r + 0.5;", "real numbers"),
        ("int list [$]; always @(posedge clk) list.push_back(1);", "queues"),
        ("always_comb $display(clk);", "`$display` or `$write` without a clock"),
        ("final $display(q);", "a `final` block"),
        ("initial $finish;", "`$finish` or `$stop` at time 0"),
        ("initial $fatal(1, \"bad width\");", "bad width"),
        ("always @(posedge clk) while (q != 3) q = q * 3;", "cannot be unrolled"),
        ("logic [7:0] huge [1 << 26];", "`t.huge` is too large"),
    ];
    for (item, name) in cases {
        let error = refusal(&format!("module t (input clk);\nint q;\n{item}\nendmodule"));
        assert!(error.starts_with("t.sv:3: ") && error.contains(name), "for `{item}`: {error}");
    }
}
