//! The parts of Calyx that are newer than the crates which hold its IR.

use serde_json::{Value, json};

use crate::calyx::{RUN, answer, example, parsed};
use crate::space::{Space, assert_names, have};

const IMPORTS: &str = r#"import "primitives/binary_operators.futil"; import "primitives/memories/comb.futil";"#;

/// A group that stores a port at an index of `out`.
fn store(index: u32, port: &str) -> String {
    format!(
        "group s{index} {{ out.addr0 = 2'd{index}; out.write_data = {port}; out.write_en = 1'd1; s{index}[done] = out.done; }}"
    )
}

/// A group that sets a register.
fn set(group: &str, register: &str, port: &str) -> String {
    format!("group {group} {{ {register}.in = {port}; {register}.write_en = 1'd1; {group}[done] = {register}.done; }}")
}

/// `p.futil`, whose `main` has a memory `out` of four bytes.
fn program(definitions: &str, cells: &str, wires: &[&str], control: &str) -> Space {
    let space = Space::new();
    let cells = format!("@external out = comb_mem_d1(8, 4, 2); {cells}");
    let wires = wires.join("\n");
    let main =
        format!("component main() -> () {{\ncells {{ {cells} }}\nwires {{ {wires} }}\ncontrol {{ {control} }} }}");
    space.write("p.futil", format!("{IMPORTS}\n{definitions}\n{main}"));
    space
}

fn result(space: &Space, args: &str) -> Value {
    parsed(&space.ok(&format!("p.futil --to dat -s sim.cycle_limit=500 -s 'calyx.args={args}'")))
}

/// Checks `out` with and without optimization, and after the program has been printed halfway.
#[track_caller]
fn gives(space: &Space, expected: [u64; 4]) {
    for args in ["-p all", "-p no-opt"] {
        assert_eq!(result(space, args)["memories"]["out"], json!(expected), "{args}");
    }
    space.ok("p.futil -o printed/p.futil -s 'calyx.args=-p pre-opt'");
    assert_eq!(
        parsed(&space.ok("printed/p.futil --to dat -s sim.cycle_limit=500"))["memories"]["out"],
        json!(expected)
    );
}

#[test]
fn a_literal_may_have_any_width() {
    let cells = "high = std_bit_slice(64, 56, 63, 8); low = std_slice(300, 8); wide = std_add(300);";
    let wires = "high.in = 64'xffffffffffffffff; wide.left = 300'd5; wide.right = 300'b11; low.in = wide.out;";
    gives(&program("", cells, &[wires, &store(0, "high.out"), &store(1, "low.out")], "s0; s1;"), [255, 8, 0, 0]);
}

#[test]
fn go_and_done_may_have_other_names() {
    let unit = format!(
        "component unit(@go start: 1, go: 8) -> (@done finish: 1, done: 8) {{
           cells {{ r = std_reg(8); }} wires {{ {} done = r.out; }} control {{ keep; }} }}
         static<1> component quick(@go kick: 1) -> (value: 8) {{
           cells {{ r = std_reg(8); }}
           wires {{ static<1> group g {{ r.in = 8'd9; r.write_en = 1'd1; }} value = r.out; }} control {{ g; }} }}",
        set("keep", "r", "go")
    );
    let wires = [&*store(0, "u.done"), &store(1, "q.value")];
    let space =
        program(&unit, "u = unit(); q = quick();", &wires, "invoke u(go = 8'd7)(); static invoke q()(); s0; s1;");
    gives(&space, [7, 9, 0, 0]);
    assert_names(&space.ok("p.futil --to verilog"), &["input logic start", "input logic [7:0] go"]);
}

const SOURCES: &str = "
component small() -> (value: 8) { cells {} wires { value = 8'd1; done = go; } control {} }
component big(more: 4) -> (value: 8, spare: 1) { cells {} wires { value = 8'd42; done = go; } control {} }
component narrow() -> (value: 4) { cells {} wires { done = go; } control {} }
component user() -> (seen: 8) {
  cells { ref source = small(); r = std_reg(8); }
  wires { group g { r.in = source.value; r.write_en = 1'd1; g[done] = r.done; } seen = r.out; }
  control { invoke source()(); g; }
}";

#[test]
fn a_ref_cell_takes_a_cell_that_offers_more() {
    let with = |cells, control| program(SOURCES, cells, &[&store(0, "u.seen")], control);
    gives(&with("b = big(); u = user();", "invoke b()(); invoke u[source = b]()(); s0;"), [42, 0, 0, 0]);
    with("b = narrow(); u = user();", "invoke u[source = b]()(); s0;")
        .refuses("p.futil --to dat", &["p.futil:14:11", "`b` cannot stand for `ref source = small`", "`value`"]);
    with("u = user();", "invoke u()(); s0;").refuses("p.futil --to dat", &["no cell is passed", "`source`"]);
}

#[test]
fn a_component_may_stand_for_a_primitive_whose_go_has_another_name() {
    let definitions = "
      component offset(in: 8, @go @interval(1) write_en: 1) -> (out: 8, @done done: 1) {
        cells { r = std_reg(8); add = std_add(8); }
        wires { add.left = in; add.right = 8'd10; r.in = add.out; r.write_en = write_en; out = r.out; done = r.done; }
        control {} }
      component plain() -> () { cells { ref r = std_reg(8); } wires {} control { invoke r(in = 8'd1)(); } }
      component fancy() -> () { cells { ref r = offset(); } wires {} control { invoke r(in = 8'd2)(); } }";
    let cells = "o = offset(); r = std_reg(8); p = plain(); f = fancy();";
    let control = "invoke p[r = o]()(); invoke f[r = r]()(); s0; s1;";
    gives(&program(definitions, cells, &[&store(0, "o.out"), &store(1, "r.out")], control), [11, 2, 0, 0]);
}

#[test]
fn the_top_runs_with_any_names_and_any_ref_cells() {
    let wires = [&*set("init", "r", "8'd6"), &store(0, "r.out")];
    let plain = program("", "r = std_reg(8);", &wires, "init; s0;").read("p.futil");
    let renamed = plain.replace("main() -> ()", "main(@go start: 1, @reset rst: 1) -> (@done finish: 1)");
    let references = plain.replace("@external", "ref").replace("r = std_reg", "ref r = std_reg");
    let other_top = references.replace("main()", "top<\"toplevel\"=1>()");
    for text in [renamed, references, other_top] {
        let space = Space::new();
        space.write("p.futil", &text);
        assert_eq!(result(&space, "-p all")["memories"]["out"], json!([6, 0, 0, 0]), "{text}");
        if have("iverilog") {
            assert_eq!(parsed(&space.ok("p.futil --to dat --through icarus"))["memories"]["out"][0], 6, "{text}");
        }
    }
}

#[test]
fn an_implicit_port_keeps_its_name() {
    program("", "reset = std_reg(1);", &[], "").refuses("p.futil --to verilog", &["p.futil:4:47", "a port that every"]);
}

#[test]
fn parallel_invokes_may_read_one_cell() {
    let peek = format!(
        "component peek() -> (value: 8) {{
           cells {{ ref from = std_reg(8); ref flag = std_reg(1); r = std_reg(8); }}
           wires {{ {} value = r.out; }} control {{ if flag.out {{ copy; }} }} }}",
        set("copy", "r", "from.out")
    );
    let wires = [&*set("init", "x", "8'd5"), &set("raise", "f", "1'd1"), &store(0, "a.value"), &store(1, "b.value")];
    let control = "init; raise; par { invoke a[from = x, flag = f]()(); invoke b[from = x, flag = f]()(); } s0; s1;";
    gives(&program(&peek, "x = std_reg(8); f = std_reg(1); a = peek(); b = peek();", &wires, control), [5, 5, 0, 0]);
}

#[test]
fn ref_memories_of_the_top_are_ports_and_still_take_data() {
    let space = example();
    space.write("p.futil", space.read("p.futil").replace("@external", "ref"));
    assert_names(&space.ok("p.futil --to verilog"), &["output logic [2:0] a_addr0"]);
    assert_eq!(parsed(&space.ok(RUN))["memories"], answer()["memories"]);
    if have("iverilog") {
        assert_eq!(parsed(&space.ok(&format!("{RUN} --through icarus")))["memories"], answer()["memories"]);
    }
}

#[test]
fn a_fast_seq_loses_no_cycle_between_its_children() {
    let add = "add.left = r.out; add.right = 8'd1; r.in = add.out; r.write_en = 1'd1;";
    let groups = format!("group d {{ {add} d[done] = r.done; }} static<1> group t {{ {add} }}");
    let with = |control| program("", "r = std_reg(8); add = std_add(8);", &[&groups, &store(0, "r.out")], control);
    let space = with("@fast seq { t; d; t; d; t; s0; }");
    assert_eq!(result(&space, "-p no-opt"), json!({"cycles": 7, "memories": {"out": [5, 0, 0, 0]}}));
    gives(&space, [5, 0, 0, 0]);
    gives(&with("repeat 3 { @fast seq { d; t; d; } } s0;"), [9, 0, 0, 0]);
    with("@fast seq { t; d; s0; }").refuses("p.futil --to dat", &["p.futil:7:29", "by turns"]);
}

#[test]
fn a_fast_seq_waits_where_a_group_would_see_an_old_done() {
    let add = "add.left = r.out; add.right = 8'd1; r.in = add.out; r.write_en = 1'd1;";
    let bump = format!(
        "component bump() -> () {{
           cells {{ ref r = std_reg(8); add = std_add(8); }} wires {{ group d {{ {add} d[done] = r.done; }} }} control {{ d; }} }}"
    );
    let wires = [&*format!("static<1> group t {{ {add} }}"), &store(0, "r.out")];
    let control = "@fast seq { t; invoke b[r = r]()(); t; invoke b[r = r]()(); } s0;";
    gives(&program(&bump, "r = std_reg(8); add = std_add(8); b = bump();", &wires, control), [4, 0, 0, 0]);

    let products = "static<3> group t { m.left = 8'd2; m.right = 8'd3; m.go = 1'd1; }
      group d { m.left = 8'd5; m.right = 8'd7; m.go = !m.done ? 1'd1; r.in = m.out; r.write_en = m.done; d[done] = r.done; }";
    let cells = "r = std_reg(8); m = std_mult_pipe(8);";
    gives(&program("", cells, &[products, &store(0, "r.out")], "@fast seq { t; d; } s0;"), [35, 0, 0, 0]);
}

#[test]
fn an_fsm_drives_ports_groups_and_other_fsms() {
    let machines = "
      fsm count {
        0 : {} => { count[start] -> 1, default -> 0, },
        1 : { add.left = r.out; add.right = 8'd1; r.in = add.out; r.write_en = 1'd1; } => 2,
        2 : {} => { r.out == 8'd3 -> 3, r.out > 8'd0 -> 1, r.out < 8'd9 -> 3, default -> 0, },
        3 : { count[done] = 1'd1; } => 0,
      }
      fsm outer {
        0 : {} => { outer[start] -> 1, default -> 0, },
        1 : { count[start] = !count[done] ? 1'd1; } => { count[done] -> 2, default -> 1, },
        2 : { s0[go] = !s0[done] ? 1'd1; } => { s0[done] -> 3, default -> 2, },
        3 : { outer[done] = 1'd1; } => 0,
      }";
    let wires = [machines, &store(0, "r.out"), &set("again", "r", "8'd1"), &store(1, "r.out"), &store(2, "r.out")];
    gives(&program("", "r = std_reg(8); add = std_add(8);", &wires, "outer; again; s1; count; s2;"), [3, 1, 3, 0]);
}

#[test]
fn an_fsm_may_take_the_place_of_control() {
    let unit = "component unit() -> (value: 8) {
      cells { r = std_reg(8); add = std_add(8); }
      wires {
        fsm f {
          0 : {} => { go -> 1, default -> 0, },
          1 : { add.left = r.out; add.right = 8'd1; r.in = add.out; r.write_en = 1'd1; } => 2,
          2 : { done = 1'd1; } => 0,
        }
        value = r.out;
      }
      control {} }";
    gives(&program(unit, "u = unit();", &[&store(0, "u.value")], "invoke u()(); invoke u()(); s0;"), [2, 0, 0, 0]);
}

#[test]
fn papercuts_are_warnings() {
    let space = program("", "one = comb_mem_d1(8, 1, 1);", &[&store(0, "one.read_data")], "s0;");
    let message = ["p.futil:5:9", "reads `one.read_data`, but does not drive `one.addr0`"];
    let run = space.run("p.futil --to dat");
    assert_names(&run.stderr, &message);
    assert_eq!(parsed(&run.stdout)["cycles"], 1);
    space.refuses("p.futil --to dat -s 'calyx.args=-x papercut:warnings-as-error'", &message);
}

#[test]
fn an_attribute_without_effect_gets_a_warning() {
    let space = program("", "@eternal @pos{1, 2} r = std_reg(8);", &[&store(0, "r.out")], "@one_hot seq { s0; }");
    let warnings = space.run("p.futil --to dat").stderr;
    assert_names(&warnings, &["p.futil:4:48: the attribute `eternal` has no effect", "`one_hot`"]);
    assert!(!warnings.contains("`pos`"), "{warnings}");
}

#[test]
fn synthesis_takes_the_passes_and_memories_that_are_passed_on() {
    let swap = "component swap() -> () {
      cells { ref m = comb_mem_d1(8, 4, 2); ref rom = comb_mem_d1(8, 4, 2); }
      wires { group g { rom.addr0 = 2'd0; m.addr0 = 2'd0; m.write_data = rom.read_data; m.write_en = 1'd1; g[done] = m.done; } }
      control { g; g; } }";
    let cells = "own = comb_mem_d1(8, 4, 2); s = swap(); spare = std_reg(8);";
    let space = program(swap, cells, &[], "invoke s[m = own, rom = out]()(); invoke s[m = out, rom = own]()();");
    assert!(!space.ok("p.futil --to synth-verilog").contains("spare"));
    assert_names(
        &space.ok("p.futil --to synth-verilog -s 'calyx.args=-p no-opt'"),
        &["spare", "output logic [1:0] out_addr0"],
    );
    program("", "own = comb_mem_d1(8, 4, 2);", &[&store(0, "own.read_data")], "s0;")
        .refuses("p.futil --to synth-verilog", &["p.futil:4:47", "`own` is never written"]);
}

#[test]
fn an_extern_reads_the_projects_files() {
    let rom = "extern \"rtl/rom.sv\" { comb primitive rom() -> (word: 8); }";
    let space = program(rom, "r = rom();", &[&store(0, "r.word")], "s0;");
    space.write(
        "rtl/rom.sv",
        "module rom #(parameter FILE = \"roms/a.hex\") (output logic [7:0] word);
           logic [7:0] m [0:0]; initial $readmemh(FILE, m); assign word = m[0];\nendmodule\n",
    );
    for (text, word) in [("2a", 42), ("07", 7)] {
        space.write("roms/a.hex", text);
        gives(&space, [word, 0, 0, 0]);
        if have("iverilog") {
            assert_eq!(parsed(&space.ok("p.futil --to dat --through icarus"))["memories"]["out"][0], word);
        }
    }
}

#[test]
fn a_checkout_that_is_not_built_leaves_the_built_in_compiler() {
    let space = example();
    space.write("checkout/Cargo.toml", "");
    assert_eq!(parsed(&space.ok(&format!("{RUN} -s calyx.base=checkout"))), answer());
}

#[test]
fn the_conversion_to_float_needs_no_go() {
    let cells = "convert = std_intToFp(8, 4, 4, 8);";
    let wires = ["convert.in = 8'd3;", &store(0, "convert.out")];
    // 1.5 times 2, with an exponent that is biased by 7.
    gives(&program("import \"primitives/float/intToFp.futil\";", cells, &wires, "s0;"), [0b0100_0100, 0, 0, 0]);
}
