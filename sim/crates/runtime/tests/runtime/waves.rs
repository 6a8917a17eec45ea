//! Waveforms in both formats, as another reader sees them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use fud3_sim_ir::{Bits, Design, Form, Parts};
use fud3_sim_runtime::{Options, Program, Simulation};
use wellen::VarType;

use crate::harness::start;

const DESIGN: &str = r#"(precision -10)
    (scope #0 "top" "top" (variable "clk" clk#0) (variable "wide" wide#1 (range 0 69)) (variable "r" r#2))
    (scope #1 "sub" "sub" (in 0) (input "c" clk#0) (variable "m" m#3 (from 4)))
    (var clk#0 "clk" 1 (init 1'd0)) (var wide#1 "wide" 70) (var r#2 "r" real) (var m#3 "m" (array 2 2))
    (process thread
      (delay 64'd5) (assign clk#0 1'd1) (assign wide#1 70'h200000000000000001)
      (delay 64'd5) (assign r#2 (real 0.25)) (assign (element m#3 1'd1) 2'd2)
      (delay 64'd5) (assign clk#0 1'd0) (assign wide#1 70'd0) (assign wide#1 70'h200000000000000001))"#;

/// Each signal's changes, as `time=value` without leading zeros. `ballast` is only there to make a file large.
fn read(path: &Path) -> BTreeMap<String, String> {
    let mut waveform = wellen::simple::read(path).unwrap();
    let hierarchy = waveform.hierarchy();
    assert_eq!(hierarchy.timescale(), Some(wellen::Timescale::new(100, wellen::TimescaleUnit::PicoSeconds)));
    let vars: Vec<_> = hierarchy
        .all_vars()
        .filter(|&var| hierarchy[var].name(hierarchy) != "ballast")
        .map(|var| (hierarchy[var].full_name(hierarchy), hierarchy[var].signal_ref()))
        .collect();
    waveform.load_signals(&vars.iter().map(|(_, signal)| *signal).collect::<Vec<_>>());
    let describe = |signal| {
        let changes = waveform.get_signal(signal).unwrap().iter_changes().map(|(index, value)| {
            let digits = value.to_string();
            let value = u128::from_str_radix(&digits, 2).map_or(digits, |number| format!("{number:x}"));
            format!("{}={value}", waveform.time_table()[index as usize])
        });
        changes.collect::<Vec<_>>().join(" ")
    };
    vars.into_iter().map(|(name, signal)| (name.replace(".[", "["), describe(signal))).collect()
}

/// Checks both formats. In `bench`, `FILE` is the file's name.
#[track_caller]
fn check(bench: &str, is_asked_for: bool, expected: &[(&str, &str)]) {
    let folder = tempfile::tempdir().unwrap();
    for name in ["w.vcd", "w.fst"] {
        let path = folder.path().join(name);
        let (mut simulation, _) = start(&format!("{DESIGN} {}", bench.replace("FILE", name)), |options| {
            options.folder = folder.path().into();
            options.wave = is_asked_for.then(|| path.clone());
        });
        simulation.run().unwrap();
        let found = read(&path);
        assert_eq!(
            found.iter().map(|(name, changes)| (&**name, &**changes)).collect::<Vec<_>>(),
            expected,
            "in {name}"
        );
    }
}

#[test]
fn the_caller_gets_every_signal() {
    let expected = [
        ("top.clk", "0=0 5=1 15=0"),
        ("top.r", "0=0 10=0.25"),
        ("top.sub.c", "0=0 5=1 15=0"),
        ("top.sub.m[4]", "0=0"),
        ("top.sub.m[5]", "0=0 10=2"),
        ("top.wide", "0=0 5=200000000000000001"),
    ];
    check("", true, &expected);
}

#[test]
fn the_design_chooses_what_and_when() {
    let bench = r#"(process thread (delay 64'd1)
        (eval (builtin unit DumpFile "FILE"))
        (eval (builtin unit (DumpVars (scopes (*) signals (* (* 1 0))))))
        (delay 64'd2) (eval (builtin unit (SetDump false)))
        (delay 64'd9) (eval (builtin unit (SetDump true))))"#;
    check(bench, false, &[("top.sub.c", "1=0 3=x 12=1 15=0")]);
}

#[test]
fn a_depth_leaves_out_the_instances_below() {
    let bench = r#"(process thread
        (eval (builtin unit DumpFile "FILE"))
        (eval (builtin unit (DumpVars (scopes (* 0) signals (*))) 32'd1))
        (delay 64'd7) (eval (builtin unit Finish)))"#;
    check(bench, false, &[("top.clk", "0=0 5=1"), ("top.r", "0=0"), ("top.wide", "0=0 5=200000000000000001")]);
}

#[test]
fn a_long_run_fills_several_blocks() {
    let text = r#"(precision -10) (scope #0 "top" "top" (variable "ballast" big#0) (variable "n" n#1) (variable "idle" idle#2))
        (var big#0 "big" 160000) (var n#1 "n" 10) (var idle#2 "idle" 1)
        (process thread (while (lt n#1 10'd300)
          (delay 64'd3) (assign n#1 (add n#1 10'd1)) (assign (slice 10 big#0 0) n#1)))"#;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.fst");
    start(text, |options| options.wave = Some(path.clone())).0.run().unwrap();
    let expected: Vec<_> = (0..=300).map(|n| format!("{}={n:x}", 3 * n)).collect();
    let found = read(&path);
    assert_eq!([&found["top.n"], &found["top.idle"]], [&expected.join(" "), "0=0"]);
}

#[test]
fn the_formats_agree_on_every_width_and_after_any_wait() {
    let mut signals = String::new();
    let mut vars = String::new();
    let mut writes = String::new();
    for width in 1..=128 {
        signals += &format!(r#"(variable "v{width}" v#{width})"#);
        vars += &format!(r#"(var v#{width} "v{width}" {width})"#);
        writes += &format!("(assign v#{width} (not (add v#{width} (shl v#{width} 8'd{}))))", width / 3);
    }
    // The waits double, until they no longer fit two bytes.
    let text = format!(
        r#"(precision -10) (scope #0 "top" "top" (variable "ballast" n#0) {signals}) (var n#0 "n" 16) {vars}
        (process thread (while (lt n#0 16'd20000) (delay 64'd1)
          (if (when (eq (and n#0 (add n#0 16'd1)) 16'd0) {writes})) (assign n#0 (add n#0 16'd1))))"#
    );
    let folder = tempfile::tempdir().unwrap();
    let [vcd, fst] = ["w.vcd", "w.fst"].map(|name| {
        let path = folder.path().join(name);
        start(&text, |options| options.wave = Some(path.clone())).0.run().unwrap();
        read(&path)
    });
    assert!(vcd["top.v100"].contains(" 16384="), "{}", vcd["top.v100"]);
    assert_eq!(fst, vcd);
}

#[test]
fn a_run_may_end_at_time_0() {
    let bench = r#"(process thread
        (eval (builtin unit DumpFile "FILE"))
        (eval (builtin unit (DumpVars (scopes (*) signals (* (* 0 0))))))
        (eval (builtin unit Finish)))"#;
    check(bench, false, &[("top.clk", "0=0")]);
}

#[test]
fn a_file_that_cannot_be_made_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let (mut simulation, _) = start(DESIGN, |options| options.wave = Some(folder.path().join("absent/w.vcd")));
    assert!(simulation.run().unwrap_err().message.starts_with("cannot write the waveform"));
}

#[test]
fn a_file_with_nothing_to_show_still_declares_a_variable() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["w.vcd", "w.fst"] {
        let path = folder.path().join(name);
        start("(precision -10)", |options| options.wave = Some(path.clone())).0.run().unwrap();
        assert_eq!(read(&path), [("no_signals".to_owned(), "0=0".to_owned())].into());
    }
}

#[test]
fn signs_parameters_and_the_names_of_enums_are_kept() {
    let text = r#"(fud3-ir 2) (precision -10)
        (scope #0 "top" "top" (parameter "WIDE" 70'h200000000000000005) (parameter "RATIO" (real 0.5)) (parameter "NAME" "ab")
          (variable "delta" delta#0 (signed)) (variable "state" state#1) (variable "next" next#2))
        (var delta#0 "delta" 8) (var state#1 "state" 2) (var next#2 "next" 2)
        (process thread (delay 64'd5) (assign state#1 2'd2))"#;
    let mut design: Design = text.parse().unwrap();
    let values = vec![("IDLE".to_owned(), Bits::zero(2)), ("BUSY".to_owned(), Bits::from_u64(2, 2))];
    let form = Arc::new(Form { width: 2, signed: false, parts: Parts::Values(values) });
    design.scopes[0].signals[1..].iter_mut().for_each(|signal| signal.form = Some(form.clone()));
    let program = Arc::new(Program::new(Arc::new(design)).unwrap());

    let folder = tempfile::tempdir().unwrap();
    for name in ["w.vcd", "w.fst"] {
        let path = folder.path().join(name);
        let mut options = Options::default();
        options.wave = Some(path.clone());
        Simulation::new(program.clone(), options).run().unwrap();
        let changes = read(&path);
        let shown = ["top.WIDE", "top.RATIO", "top.NAME", "top.state"].map(|name| changes[name].as_str());
        assert_eq!(shown, ["0=200000000000000005", "0=0.5", "0=6162", "0=0 5=2"]);

        let waveform = wellen::simple::read(&path).unwrap();
        let hierarchy = waveform.hierarchy();
        let var =
            |name| hierarchy.all_vars().map(|var| &hierarchy[var]).find(|var| var.name(hierarchy) == name).unwrap();
        assert_eq!([var("delta").var_type(), var("WIDE").var_type()], [VarType::Integer, VarType::Parameter]);
        if name == "w.fst" {
            for signal in ["state", "next"] {
                assert_eq!(var(signal).enum_type(hierarchy).unwrap().1, [("00", "IDLE"), ("10", "BUSY")]);
            }
        }
    }
}
