//! The main job: a Calyx program and its data, with nothing else installed.

use serde_json::{Value, json};

use crate::space::{Space, assert_names};

pub const RUN: &str = "p.futil --to dat -s sim.data=d.json";
pub const PROGRAM: &str = include_str!("../../examples/dot-product.futil");

/// The example, as `p.futil` and `d.json`.
pub fn example() -> Space {
    let space = Space::new();
    space.write("p.futil", PROGRAM);
    space.write("d.json", include_str!("../../examples/dot-product.data"));
    space
}

fn alone() -> Space {
    let mut space = example();
    space.path = space.file("../home").into();
    space
}

pub fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error} in:\n{text}"))
}

pub fn answer() -> Value {
    let a = [3, 1, -4, 1, 5, -9, 2, 6];
    let b = [2, 7, 1, 8, 2, -1, 1, 3];
    let dot: i32 = a.iter().zip(b).map(|(a, b)| a * b).sum();
    // Four cycles for each product, and the store.
    json!({"cycles": 8 * 4 + 1, "memories": {"a": a, "b": b, "dot": [dot]}})
}

#[test]
fn the_way_through_firrtl_needs_nothing_installed() {
    let space = alone();
    let run = space.run(&format!("{RUN} --through firrtl-native"));
    // As in fud2, the memories are `ref` cells, so the compiler does not know how long a store takes.
    let expected = json!({"cycles": 35, "memories": answer()["memories"]});
    assert_eq!((&parsed(&run.stdout), &*run.stderr), (&expected, ""));
    space.ok("p.futil --to firrtl -o saved.txt");
    assert_eq!(
        parsed(&space.ok("saved.txt --from firrtl --to dat --through firrtl-native -s sim.data=d.json")),
        expected
    );
}

#[test]
fn the_result_is_all_that_is_printed() {
    let run = alone().run(RUN);
    assert_eq!(run.stderr, "");
    assert_eq!(run.stdout, serde_json::to_string_pretty(&answer()).unwrap() + "\n");
}

#[test]
fn new_data_compiles_nothing() {
    let space = alone();
    let steps = || {
        let log = space.run(&format!("{RUN} -v")).stderr;
        ["native.calyx", "native.record-memories", "native.hex-to-dat"].map(|native| log.contains(native))
    };
    assert_eq!(steps(), [true, true, true]);
    assert_eq!(steps(), [false, false, false]);
    space.write("d.json", space.read("d.json").replace("[3, 1,", "[4, 1,"));
    assert_eq!(steps(), [false, false, true]);
    assert_eq!(parsed(&space.ok(RUN))["memories"]["dot"][0], answer()["memories"]["dot"][0].as_i64().unwrap() + 2);
}

#[test]
fn saved_verilog_and_simulators_still_check_the_data() {
    let space = alone();
    space.ok("p.futil -o 'my design.sv' -o saved.exe");
    space.write("short.json", space.read("d.json").replace("[3, 1,", "["));
    for saved in ["'my design.sv'", "saved.exe"] {
        assert_eq!(parsed(&space.ok(&format!("{saved} --to dat -s sim.data=d.json"))), answer());
        space.refuses(&format!("{saved} --to dat -s sim.data=short.json"), &["short.json:2:", "`a`", "6 values", "8"]);
    }
}

#[test]
fn a_run_of_n_cycles_passes_at_limit_n() {
    let space = alone();
    space.ok(&format!("{RUN} -s sim.cycle_limit=33"));
    space.refuses(&format!("{RUN} -s sim.cycle_limit=32"), &["32 cycles", "sim.cycle_limit"]);
    space.refuses("p.futil --to vcd -s sim.cycle_limit=5", &["sim.cycle_limit"]);
    assert_names(&space.ok("p.futil --to vcd -s sim.cycle_limit=5 -s trace.partial=true"), &["$enddefinitions"]);
}

#[test]
fn files_from_windows() {
    let space = alone();
    for name in ["p.futil", "d.json"] {
        let text = format!("\u{feff}{}", space.read(name).replace('\n', "\r\n"));
        space.write(name, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    }
    assert_eq!(parsed(&space.ok(RUN)), answer());
}

#[test]
fn the_top_component_may_have_another_name() {
    let space = alone();
    let idle = "comb component main() -> (out: 1) { cells {} wires { out = 1'd1; } }";
    space.write("p.futil", PROGRAM.replace("component main", "component kernel<\"toplevel\"=1>") + idle);
    assert_eq!(parsed(&space.ok(RUN)), answer());
}

#[test]
fn imports_and_what_would_shadow_them_are_dependencies() {
    let space = alone();
    let program = PROGRAM.replace("= std_sadd(32);", "= combine();");
    space.write("p.futil", format!("import \"combine.futil\";\n{program}"));
    let dot = |file: &str, body: &str| {
        space.write(
            file,
            format!("comb primitive combine(left: 32, right: 32) -> (out: 32) {{ assign out = {body}; }}"),
        );
        parsed(&space.ok(&format!("{RUN} -s calyx.lib_path=lib")))["memories"]["dot"][0].clone()
    };
    assert_eq!(dot("lib/combine.futil", "right"), 18);
    assert_eq!(dot("lib/combine.futil", "left + 1"), 8);
    assert_eq!(dot("combine.futil", "left + 2"), 16);
}

#[test]
fn an_address_out_of_range_is_refused() {
    let space = alone();
    space.write("p.futil", PROGRAM.replace("a = comb_mem_d1(32, 8, 3)", "a = comb_mem_d1(32, 6, 3)"));
    space.refuses("p.futil --to dat", &["main.a", "addr0 is 6"]);
}

#[test]
fn two_drivers_of_a_port_are_refused() {
    let space = alone();
    space.write(
        "p.futil",
        PROGRAM.replace("add.left = sum.out;", "add.left = sum.out; add.left = index.out == 3'd5 ? 32'd1;"),
    );
    space.refuses(RUN, &["Multiple assignment", "add.left"]);
}

#[test]
fn the_in_process_ops_need_nothing_installed() {
    let space = alone();
    assert_eq!(
        space.ok("p.futil --to jq -s sim.data=d.json -s 'jq.expr=.cycles as $c | .memories[\"a\"][0] + $c'"),
        "36\n"
    );
    space.write("last.jq", "\u{feff}.toplevel.main.index.out | max\r\n");
    assert_eq!(space.ok("p.futil --to jq --through vcd_json --through dat-to-jqfile -s jq.file=last.jq"), "7\n");
    assert_eq!(parsed(&space.ok("p.futil --to yxi"))["memories"][2]["name"], "dot");
    assert_names(&space.ok("p.futil --to primitive-uses-json"), &["std_smult_pipe"]);
    assert_names(&space.ok("p.futil --to synth-verilog"), &["output logic [2:0] a_addr0"]);
    assert_names(&space.ok("p.futil --to cider"), &["primitive std_reg", "component main"]);
    assert_names(&space.ok("p.futil --to firrtl"), &["circuit main"]);
    space.write(
        "a.rpt",
        "1. Utilization by Hierarchy\n---\n\n+-+\n| Instance | FFs |\n| main | 5 |\n|   a<b | 5 |\n+-+\n",
    );
    assert_names(&space.ok("a.rpt --to flamegraph"), &["<svg", "a&lt;b (5 ff"]);
}
