//! The command lines of fud2's users, on the standard library.

use crate::space::{Space, assert_names, have};

const DOUBLE: &str = r#"
import "primitives/core.futil";
import "primitives/memories/comb.futil";
import "parts/factor.futil";
component main() -> () {
  cells { @external word = comb_mem_d1(16, 1, 1); shift = std_lsh(16); by = factor(); }
  wires {
    group scale {
      word.addr0 = 1'd0; shift.left = word.read_data; shift.right = by.out;
      word.write_data = shift.out; word.write_en = 1'd1; scale[done] = word.done;
    }
  }
  control { scale; }
}"#;

fn shift_by(space: &Space, bits: u32) {
    let component = format!("comb component factor() -> (out: 16) {{ cells {{}} wires {{ out = 16'd{bits}; }} }}");
    space.write("parts/factor.futil", component);
}

fn program() -> Space {
    let space = Space::new();
    space.write("double.futil", DOUBLE);
    shift_by(&space, 1);
    let format = r#"{ "numeric_type": "bitnum", "is_signed": false, "width": 16 }"#;
    space.write("in.json", format!(r#"{{ "word": {{ "data": [21], "format": {format} }} }}"#));
    space
}

#[track_caller]
fn word(json: &str) -> serde_json::Value {
    serde_json::from_str::<serde_json::Value>(json).unwrap()["memories"]["word"][0].clone()
}

fn route(space: &Space, flags: &str) -> String {
    let plan = space.ok(&format!("double.futil -m plan {flags}"));
    plan.lines().map(|line| line.split(':').next().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_main_job_needs_no_config_and_nothing_on_path() {
    let mut space = program();
    space.path = "".into();
    let run = space.run("double.futil --to dat -s sim.data=in.json");
    assert_eq!(run.stderr, "");
    assert_eq!(word(&run.stdout), 42);
}

#[test]
fn a_test_suites_command_line_with_dead_keys_is_silent_when_quiet() {
    let flags =
        "-s 'calyx.flags= --nested' -s verilog.cycle_limit=9 -s sim.data=in.json -s 'jq.expr=.memories.word[0]'";
    let run = program().run(&format!("--from calyx --to jq {flags} double.futil -q"));
    assert_eq!((&*run.stdout, &*run.stderr), ("42\n", ""));
}

#[test]
fn the_preferred_simulator_is_used_unless_another_is_named() {
    let space = program();
    assert_eq!(route(&space, "--to dat"), "calyx-to-verilog native simulate");
    space.write("fud3.toml", "plan.prefer = \"cider\"");
    assert_eq!(route(&space, "--to dat"), "calyx-to-cider cider");
    assert_eq!(route(&space, "--to dat --through verilator"), "calyx-to-verilog verilator simulate");
    assert_eq!(route(&space, "--to vcd"), "calyx-to-verilog native trace");
}

#[test]
fn keys_that_are_both_a_value_and_a_table_can_be_used_together() {
    let space = program();
    space.write("x.fuse", "");
    space.write("../config/fud2.toml", "dahlia = \"/opt/fuse\"");
    assert_names(
        &space.run("x.fuse --to calyx -s 'dahlia.args=--a \"b c\"' -m cmds").stderr,
        &["/opt/fuse", "--a 'b c'"],
    );
}

#[test]
fn a_plan_saved_by_fud2_replays_under_the_old_names() {
    let space = program();
    let plan = r#"{ "stdins": [], "stdouts": ["v.sv"], "inputs": ["double.futil"], "outputs": ["v.sv"],
        "ast": { "assigns": [{ "vars": ["v.sv"], "value": { "name": "calyx-noverify", "args": ["double.futil"] } }] } }"#;
    assert_eq!(space.pipe(plan, "--planner json").stdout, space.ok("double.futil --to verilog-noverify"));
}

#[test]
fn the_data_file_is_not_overwritten_by_the_result() {
    program().refuses("double.futil -s sim.data=in.json -o in.json", &["in.json", "input"]);
}

#[test]
fn an_exported_ninja_file_runs_natives_and_follows_imports() {
    if !have("ninja") {
        return;
    }
    let space = program();
    space.ok("double.futil -s sim.data=in.json -o out.json -m gen --dir build");
    for (bits, expected) in [(1, 42), (2, 84)] {
        shift_by(&space, bits);
        super::export::ninja(&space, "build");
        assert_eq!(word(&space.read("out.json")), expected);
    }
}

#[test]
fn an_exported_ninja_file_runs_an_outside_simulator() {
    if !have("ninja") || !have("iverilog") {
        return;
    }
    let space = program();
    space.ok("double.futil -s sim.data=in.json --through icarus --to dat -m gen");
    super::export::ninja(&space, ".fud2");
    assert_eq!(word(&space.read(".fud2/dat_1.json")), 42);
}

#[test]
fn doctor_shows_the_version_of_a_simulator() {
    if have("iverilog") {
        assert_names(&Space::new().ok("doctor"), &["Icarus Verilog version", "calyx -> verilog"]);
    }
}

#[test]
fn a_request_that_the_library_cannot_meet_is_explained() {
    let space = program();
    space.refuses("double.futil --to dat --through simulate --through icarus", &["`simulate`", "before `icarus`"]);
    space.refuses("double.futil --to dat --through verilator --through icarus", &["`verilator`", "`icarus`"]);
    space.refuses("double.futil in.json --to dat", &["`in.json` would not be used"]);
}
