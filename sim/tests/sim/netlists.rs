//! The front end for Yosys's netlists: one that needs no tool, and then what Yosys makes of `tests/netlists/*.v`.

mod cells;

use std::process::Command;

use fud3_sim::{Design, Settings, Sources};

use crate::mutation::compile_mutants;
use crate::{ENGINES, have, run_on_both};

const SMALL: &str = include_str!("../netlists/small.json");

const TWICE: &str = r#"
    module twice #(parameter NAME = "") (input [1:0] a, output [2:0] y);
      assign y = NAME == "01" ? 2 * a : 0;
    endmodule"#;

/// The inputs change between the edges, and the outputs are printed after each change.
const BENCH: &str = r#"
    module tb;
      reg clk = 0, rst = 1;
      reg [63:0] in = 64'h2545f4914f6cdd1d, next;
      wire [255:0] out;
      dut dut (.clk(clk), .rst(rst), .in(in), .out(out));
      initial repeat (120) begin
        #1 clk = !clk;
        #1 $display("%h", out);
        next = in ^ in << 13; next = next ^ next >> 7; in = next ^ next << 17;
        #1 rst = &in[63:60];
        #1 $display("%h", out);
      end
    endmodule"#;

/// From processes to gates. Between them they leave the cells of each level.
const SCRIPTS: [&str; 7] = [
    "proc",
    "prep",
    "proc; opt; memory_dff; memory_share; opt_clean",
    "prep -flatten; memory -nomap; alumacc; opt",
    "synth -noabc",
    "synth -flatten",
    "synth -flatten -lut 4",
];

/// Runs Yosys on one file, and returns the netlist of `dut` after each script.
fn yosys(name: &str, text: &str, scripts: &[&str]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    let step = |(n, script)| format!("design -load source; {script}; write_json {n}.json;");
    let steps: Vec<String> = scripts.iter().enumerate().map(step).collect();
    let script = format!("hierarchy -top dut; design -save source; {}", steps.join(" "));
    let output = Command::new("yosys").args(["-q", name, "-p", &script]).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (0..scripts.len()).map(|n| std::fs::read_to_string(folder.path().join(format!("{n}.json"))).unwrap()).collect()
}

fn under_bench(name: &str, text: &str) -> String {
    let design =
        Sources::new().text("tb.sv", BENCH).text(name, text).compile().unwrap_or_else(|error| panic!("{error}"));
    let run = run_on_both(&design);
    assert_eq!((run.error, run.printed.lines().count()), (None, 240));
    run.printed
}

#[track_caller]
fn assert_same(expected: &str, printed: &str, what: &str) {
    let difference = expected.lines().zip(printed.lines()).enumerate().find(|(_, (one, other))| one != other);
    assert_eq!(difference, None, "{what}");
}

fn matches_its_source(source: &str) {
    if have("yosys") {
        let expected = under_bench("dut.v", source);
        for (script, netlist) in SCRIPTS.iter().zip(yosys("dut.v", source, &SCRIPTS)) {
            assert_same(&expected, &under_bench("dut.json", &netlist), script);
        }
    }
}

#[test]
fn operators_survive_synthesis() {
    matches_its_source(include_str!("../netlists/operators.v"));
}

#[test]
fn registers_and_latches_survive_synthesis() {
    matches_its_source(include_str!("../netlists/storage.v"));
}

#[test]
fn memories_survive_synthesis() {
    matches_its_source(include_str!("../netlists/memories.v"));
}

fn small(netlist: &str, bench: &str) -> fud3_sim::Result<Design> {
    Sources::new().text("t.json", netlist).text("twice.sv", TWICE).text("tb.sv", bench).compile()
}

#[test]
fn a_netlist_by_hand() {
    let bench = r#"
        module tb;
          reg clk = 0;
          wire [5:0] out;
          \small #(.START(1)) s (clk, out);
          initial repeat (3) begin #1 $display("%b", out); clk = 1; #1 clk = 0; end
        endmodule"#;
    let design = small(SMALL, bench).unwrap();
    let run = run_on_both(&design);
    let printed: Vec<_> = run.printed.lines().take(7).collect();
    assert_eq!(
        printed,
        ["100010", "{01}   0", "110100", "{10}  -1", "100110", "{11}  -2", "ERROR: t.json:50: it is three"]
    );
    assert!(run.error.is_some());
    assert_eq!(design.interpreted().unwrap(), [""; 0]);
}

/// Each field prints the 16 bits beside it. The texts are those of Python's `format`, which Amaranth promises.
const FIELDS: [(&str, u16, &str); 17] = [
    ("> hu", 0x2a, "2a"),
    ("> 6hu", 0x2a, "    2a"),
    ("> 6bu", 0, "     0"),
    ("> hs", 0xffd6, "-2a"),
    ("> os", 0x8000, "-100000"),
    (">06ds", 0xffd6, "000-42"),
    ("=06ds", 0xffd6, "-00042"),
    ("<06du", 42, "420000"),
    ("=*8H+#u", 0x2a, "+0X***2A"),
    (">}5d u", 42, "}} 42"),
    ("> d_u", 65535, "65_535"),
    ("=08d_u", 1234, "0_001_234"),
    ("=012b#_u", 5, "0b0_0000_0101"),
    ("<.4c", 0x4100, "A..."),
    ("> c", 0x4142, "AB"),
    ("U", 0x20ac, "€"),
    ("U", 0x41, "A"),
];

#[test]
fn print_cells_format_as_yosys_does() {
    let format: String = FIELDS.iter().map(|(field, ..)| format!("{{16:{field}}}|")).collect();
    let bits = FIELDS.iter().flat_map(|(_, value, _)| (0..16).map(move |at| (value >> at & 1).to_string()));
    let netlist = serde_json::json!({"modules": {"top": {
        "attributes": {"top": 1},
        "ports": {"clk": {"direction": "input", "bits": [2]}},
        "cells": {"$print": {
            "type": "$print",
            "parameters": {"FORMAT": format + "{0:> du}{0:> 3t}", "TRG_ENABLE": 1, "TRG_POLARITY": 1},
            "connections": {"EN": ["1"], "TRG": [2], "ARGS": bits.collect::<Vec<_>>()},
        }},
    }}});
    let bench = "module tb; reg clk = 0; top top (clk); initial #7 clk = 1; endmodule";
    let design = Sources::new().text("t.json", netlist.to_string()).text("tb.sv", bench).compile().unwrap();
    let expected = FIELDS.iter().map(|(.., text)| format!("{text}|")).collect::<String>() + "0  7";
    assert_eq!(run_on_both(&design).printed, expected);
    let reread = Sources::new().text("t.ir", design.to_ir()).compile().unwrap();
    assert_eq!(run_on_both(&reread).printed, expected);
}

#[test]
fn a_real_parameter_reaches_a_black_box() {
    let twice = TWICE.replace(r#"NAME == "01""#, "NAME == 1.5");
    let sources = Sources::new().text("t.json", SMALL.replace(r#""01 ""#, r#""1.500000""#)).text("twice.sv", twice);
    let mut simulation = sources.compile().unwrap().start(Settings::new()).unwrap();
    simulation.poke("small.core.count", 2).unwrap();
    assert_eq!(simulation.peek("small.box.y").unwrap(), 4);
}

#[test]
fn flattened_registers_keep_their_names() {
    let design = small(SMALL, "").unwrap();
    for engine in ENGINES {
        let mut simulation = design.start(Settings::new().engine(engine)).unwrap();
        simulation.run_for(1).unwrap();
        simulation.poke("small.core.count", 2).unwrap();
        simulation.run_for(1).unwrap();
        assert_eq!(["small.core.swapped", "small.box.y"].map(|name| simulation.peek(name).unwrap()), [1, 4]);
    }
}

#[test]
fn mistakes_are_reported_at_their_lines() {
    let mistakes = [
        (r#""$_NOT_""#, r#""$_NOPE_""#, 11, "`$_NOPE_` cell is not supported"),
        (r#""$_NOT_""#, r#""$_TBUF_""#, 11, "tri-state"),
        (r#""$_DFF_P_""#, r#""$_FF_""#, 12, "formal"),
        (r#""A": [3], "Y": [4]"#, r#""Y": [4]"#, 11, "has no connection `A`"),
        (r#""A": [3], "Y": [4]"#, r#""A": [3], "Y": [2]"#, 11, "bit 2 has two drivers"),
        (r#""A": [3], "Y": [4]"#, r#""A": [-3], "Y": [4]"#, 11, "the number of a bit"),
        (r#""A": [3], "Y": [4]"#, r#""A": [3] "Y": [4]"#, 11, "expected `,` or `}`"),
        (r#""A_WIDTH": 2"#, r#""A_WIDTH": 3"#, 22, "has 2 bits at `A`, but its `A_WIDTH` is 3"),
        (r#", "CLK_POLARITY": 1"#, "", 27, "has no parameter `CLK_POLARITY`"),
        (r#""q": [7]"#, r#""r": [7]"#, 33, "has no port `r`"),
        (r#""type": "toggle""#, r#""type": "small""#, 33, "`small`"),
        (r#""type": "twice""#, r#""type": "thrice""#, 34, "`thrice`"),
        (r#""output", "bits": [3]"#, r#""inout", "bits": [3]"#, 9, "`inout`"),
        (r#""size": 3"#, r#""size": 30000000000"#, 56, "more than 4 GiB"),
        (r#""modules""#, r#""memories""#, 1, "this JSON is not a netlist"),
    ];
    for (right, wrong, line, message) in mistakes {
        let sources = Sources::new().text("t.json", SMALL.replacen(right, wrong, 1)).text("twice.sv", TWICE);
        let error = sources.top("small").compile().map(drop).expect_err(wrong).to_string();
        assert!(error.contains(message) && error.contains(&format!("t.json:{line}:")), "{wrong}:\n{error}");
    }
    for other in ["", "[1, 2]", r#"{"modules": {"data": [1], "format": {}}}"#, &"{\"a\":".repeat(100_000)] {
        assert!(small(other, "").unwrap_err().to_string().contains("not a netlist"), "{other:.40}");
    }
}

#[test]
fn damaged_netlists_never_panic() {
    let whole = SMALL.replace(r#""blackbox": 1"#, "").replace(r#""NAME": "01 ""#, "");
    let compiled = compile_mutants("t.json", &whole, 400) + compile_mutants("t.json", &cells::netlist(0), 200);
    assert!(compiled > 50, "only {compiled} got past the checks");
}
