//! The FIRRTL front end.
//!
//! Each circuit under `tests/circuits` is called `Top`, gets a clock and one cycle of reset, and states what it prints
//! in `; > ` lines. One that must fail has a `; error: ` line for each piece of text that the error holds.

mod mistakes;
mod primitives;

use fud3_sim::{Settings, Sources};

use crate::mutation::compile_mutants;
use crate::{ENGINES, Run, run_on_both};

const BENCH: &str = "
    module tb;
      logic clock = 0, reset = 1;
      always #1 clock = !clock;
      initial begin #2 reset = 0; #1000 $fatal(1, \"it never stops\"); end
      Top top (.clock, .reset);
    endmodule";

fn circuits() -> impl Iterator<Item = (String, String)> {
    let paths = std::fs::read_dir("tests/circuits").unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.file_name().unwrap().display().to_string(), std::fs::read_to_string(&path).unwrap()))
}

fn run(name: &str, circuit: &str) -> Run {
    match Sources::new().text("tb.sv", BENCH).text(name, circuit).compile() {
        Ok(design) => run_on_both(&design),
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn each_circuit_prints_what_it_states() {
    let wrong = circuits().filter_map(|(name, text)| {
        let stated = |prefix| text.lines().filter_map(move |line| line.trim_start().strip_prefix(prefix));
        let Ok(Run { printed, error }) = std::panic::catch_unwind(|| run(&name, &text)) else { return Some(name) };
        let error = error.unwrap_or_default();
        let is_right = printed.lines().eq(stated("; > "))
            && stated("; error: ").all(|piece| error.contains(piece))
            && error.is_empty() == stated("; error: ").next().is_none();
        (!is_right).then(|| format!("{name} printed:\n{printed}{error}"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn ordinary_circuits_run_as_machine_code() {
    for (name, text) in circuits().filter(|(_, text)| !text.contains("force")) {
        let design = Sources::new().text("tb.sv", BENCH).text(&name, text).compile().unwrap();
        assert_eq!(design.interpreted().unwrap(), [""; 0], "{name}");
    }
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let text = include_str!("../circuits/old-chisel.fir");
    assert_eq!(run("t.fir", &format!("\u{feff}{}", text.replace('\n', "\r\n"))), run("t.fir", text));
}

#[test]
fn names_are_those_of_the_scalarized_convention() {
    let circuit = "FIRRTL version 4.0.0
circuit Top :
  module Negate :
    input x : SInt
    output y : SInt
    node minus = neg(x)
    connect y, minus
  public module Top :
    input a : { b : UInt<4>[2], b_0 : UInt<4>, none : UInt<0>, flip sum : SInt<8> }
    input a_b : UInt<4>[1]
    wire a_sum : UInt
    connect a_sum, add(add(a.b[0], a.b[1]), add(a.b_0, a_b[0]))
    inst inner of Negate
    connect inner.x, cvt(a_sum)
    connect a.sum, inner.y";
    let design = Sources::new().text("t.fir", circuit).compile().unwrap();
    for engine in ENGINES {
        let mut simulation = design.start(Settings::new().engine(engine)).unwrap();
        for (port, value) in [("a_b_0", 1), ("a_b_1", 2), ("a_b_0_0", 4), ("a_b_0_1", 8)] {
            simulation.poke(&format!("Top.{port}"), value).unwrap();
        }
        simulation.run_for(1).unwrap();
        let values = ["Top.a_sum_0", "Top.inner.minus", "Top.a_sum"].map(|name| simulation.peek(name).unwrap());
        assert_eq!(values, [15, 256 - 15, 256 - 15]);
        assert!(simulation.peek("Top.a_none").is_err());
    }
}

#[test]
fn files_and_plusargs() {
    let circuit = r#"FIRRTL version 6.0.0
circuit Top : %[[
  {"class": "firrtl.annotations.MemoryFileInlineAnnotation", "target": "~Top|Top>rom", "filename": "rom.hex", "hexOrBinary": "h"}
]]
  public module Top :
    input clock : Clock
    input reset : UInt<1>
    cmem rom : UInt<8>[4]
    node at = intrinsic(circt_plusargs_value<FORMAT = "AT=%d"> : { found : UInt<1>, result : UInt<2> })
    node loud = intrinsic(circt_plusargs_test<FORMAT = "LOUD"> : UInt<1>)
    infer mport word = rom[at.result], clock
    fprintf(clock, UInt<1>(1), "log%d.txt", at.result, "%x %d %d\n", word, at.found, loud)
    fflush(clock, UInt<1>(1))
    stop(clock, not(reset), 0)"#;
    let design = Sources::new().text("tb.sv", BENCH).text("t.fir", circuit).compile().unwrap();
    for engine in ENGINES {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("rom.hex"), "0a 1b 2c 3d").unwrap();
        design.start(Settings::new().engine(engine).folder(folder.path()).plusarg("+AT=2")).unwrap().run().unwrap();
        assert_eq!(std::fs::read_to_string(folder.path().join("log2.txt")).unwrap(), "2c 1 0\n2c 1 0\n");
    }
}

#[test]
fn a_file_fills_a_memory_of_aggregates() {
    let circuit = r#"FIRRTL version 6.0.0
circuit Top : %[[
  {"class": "firrtl.annotations.MemoryFileInlineAnnotation", "target": "~Top|Top>rom", "filename": "rom.hex", "hexOrBinary": "h"}
]]
  public module Top :
    input clock : Clock
    input reset : UInt<1>
    cmem rom : { tag : UInt<4>, none : UInt<0>, bytes : UInt<8>[2] }[3]
    infer mport word = rom[UInt(2)], clock
    fprintf(clock, not(reset), "log.txt", "%x %x %x", word.tag, word.bytes[0], word.bytes[1])
    stop(clock, not(reset), 0)"#;
    let design = Sources::new().text("tb.sv", BENCH).text("t.fir", circuit).compile().unwrap();
    for engine in ENGINES {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("rom.hex"), "11111 @2 abcde").unwrap();
        design.start(Settings::new().engine(engine).folder(folder.path())).unwrap().run().unwrap();
        assert_eq!(std::fs::read_to_string(folder.path().join("log.txt")).unwrap(), "a de bc");
    }
}

#[test]
fn escapes_of_chisel_and_circt_print_their_characters() {
    let circuit = r#"FIRRTL version 6.0.0
circuit Top :
  public module Top :
    input clock : Clock
    input reset : UInt<1>
    printf(clock, not(reset), "5 \u00B5s \uD83D\uDE00\u0025d \C2\B5 \\u0041 \uD800 \uZ\n")
    stop(clock, not(reset), 0)"#;
    let design = Sources::new().text("tb.sv", BENCH).text("t.fir", circuit).compile().unwrap();
    assert_eq!(run_on_both(&design).printed, "5 µs 😀%d µ \\u0041 \u{fffd} uZ\n");
}

#[test]
fn instances_share_a_file_unless_it_cannot_be_made() {
    let circuit = r#"FIRRTL version 6.0.0
circuit Log :
  public module Log :
    input clock : Clock
    fprintf(clock, UInt<1>(1), "logs/all.txt", "{{HierarchicalModuleName}};")"#;
    let bench = "module tb; logic clock = 0; Log a (clock), b (clock); initial repeat (4) #1 clock = !clock; endmodule";
    let design = Sources::new().text("tb.sv", bench).text("t.fir", circuit).compile().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let run = || design.start(Settings::new().folder(folder.path())).unwrap().run();
    assert!(run().unwrap_err().to_string().starts_with("t.fir:5: cannot write logs/all.txt"));
    std::fs::create_dir(folder.path().join("logs")).unwrap();
    run().unwrap();
    assert_eq!(std::fs::read_to_string(folder.path().join("logs/all.txt")).unwrap(), "tb.a;tb.b;tb.a;tb.b;");
}

#[test]
fn a_printed_circuit_keeps_the_time_of_its_bench() {
    let circuit = r#"FIRRTL version 6.0.0
circuit Clock :
  public module Clock :
    input clock : Clock
    printf(clock, UInt<1>(1), "{{SimulationTime}}")"#;
    let bench = "`timescale 1ns/1ps\nmodule tb; logic clock = 0; Clock c (clock); initial #5 clock = 1; endmodule";
    let printed = Sources::new().text("t.fir", circuit).compile().unwrap().to_ir();
    for (name, text) in [("t.fir", circuit), ("t.ir", &printed)] {
        assert_eq!(
            run_on_both(&Sources::new().text("tb.sv", bench).text(name, text).compile().unwrap()).printed,
            "5000"
        );
    }
}

#[test]
fn long_chains_are_no_trouble() {
    let guard = format!("{}reset{}", "or(".repeat(3000), ", UInt(0))".repeat(3000));
    let cases: String =
        (0..1000).map(|n| format!("    else when eq(n, UInt({n})) :\n      x <= UInt({})\n", n + 5)).collect();
    let circuit = format!(
        "circuit Top :\n  module Top :\n    input clock : Clock\n    input reset : UInt<1>\n    reg n : UInt<10>, clock
    n <= UInt(999)\n    wire x : UInt\n    x <= UInt(0)\n    when {guard} :\n      skip\n{cases}
    printf(clock, UInt(1), \"%d;\", x)\n    stop(clock, not(reset), 0)"
    );
    assert_eq!(run("t.fir", &circuit), Run { printed: "   0;1004;".into(), error: None });
}

#[test]
fn damaged_circuits_never_panic() {
    let code =
        |text: &str| text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(';')).collect::<String>();
    let compiled: usize = circuits().map(|(name, text)| compile_mutants(&name, &code(&text), 100)).sum();
    assert!(compiled > 50, "only {compiled} got past the checks");
}
