//! Modules of different front ends in one design. The text of the IR stands for all but SystemVerilog.

use fud3_sim::{Design, Result, Settings, Sources};

use crate::{compile, run_on_both};

const COUNTER: &str = r#"(fud3-ir 1)
(scope #0 "counter" "counter" (input "clk" clk#0) (input "step" step#1) (output "count" n#2) (output "same" n#2))
(scope #1 "log" block (in 0) (variable "last" last#3 (from 2)) (net "step" step#1))
(var clk#0 "clk" 1)
(var step#1 "step" 8)
(var n#2 "n" 8 (init 8'd100))
(var last#3 "last" (array 8 2) (in 1))
(process (clocked (rise clk#0))
  (update n#2 (add n#2 step#1))
  (update (element last#3 1'h1) n#2)
  (if (when (eq n#2 8'd250) (eval (builtin unit (report error (at "counter.log" 0) "full"))))))"#;

/// It instantiates `scale` one level down.
const WRAPPER: &str = r#"(fud3-ir 1)
(scope #0 "wrapper" "wrapper" (input "a" a#0) (output "y" y#1))
(scope #1 "inner" "helper" (in 0))
(scope #2 "box" "scale" (in 1) (input "a" a#0) (output "y" y#1))
(external 2 (parameter "BY" 32'd3 (signed)) (parameter "NAME" "triple"))
(var a#0 "a" 8)
(var y#1 "y" 8)"#;

const SCALE: &str = r#"
    module scale #(parameter BY = 1, NAME = "") (input [7:0] a, output [7:0] y);
      assign y = a * BY;
      initial $display("%m is %s", NAME);
    endmodule"#;

const USER: &str = r#"module tb; wire [7:0] y; wrapper w (8'd5, y); initial #1 $display("%0d", y); endmodule"#;

fn mix(texts: &[(&str, &str)]) -> Result<Design> {
    texts.iter().fold(Sources::new(), |sources, (name, text)| sources.text(*name, *text)).compile()
}

fn printed(texts: &[(&str, &str)]) -> String {
    let run = run_on_both(&mix(texts).unwrap());
    assert_eq!(run.error, None);
    run.printed
}

#[track_caller]
fn assert_refused(texts: &[(&str, &str)], pieces: [&str; 2]) {
    let error = mix(texts).unwrap_err().to_string();
    assert!(pieces.iter().all(|piece| error.contains(piece)), "{error}");
}

#[test]
fn a_bench_drives_several_instances_and_reaches_inside_them() {
    let bench = r#"
        module tb;
          logic clk = 0;
          wire [7:0] count, same;
          wire [15:0] pair;
          counter one (.step(8'd1), .*);
          counter many [1:0] (clk, {8'd3, 8'd2}, pair, );
          initial begin
            #1 $display("%0d %0d", count, same);
            repeat (20) #1 clk = !clk;
            one.log.last[2] = 7;
            $display("%0d %0d %0d %0d", count, same, pair[15:8], pair[7:0]);
            $display("%0d %0d %0d", one.log.last[2], one.log.last[3], many[1].log.step);
          end
        endmodule"#;
    assert_eq!(printed(&[("tb.sv", bench), ("c.ir", COUNTER)]), "100 100\n110 110 130 120\n7 109 3\n");
}

#[test]
fn a_failure_names_its_own_file_and_its_instance() {
    let bench =
        "module tb; logic clk = 0; counter dut (.clk, .step(8'd150)); initial repeat (4) #1 clk = !clk; endmodule";
    let run = run_on_both(&mix(&[("tb.sv", bench), ("c.ir", COUNTER)]).unwrap());
    assert!(run.printed.contains("Scope: tb.dut.log"), "{run:?}");
    assert_eq!(run.error.as_deref(), Some("c.ir:11: full"));
}

#[test]
fn an_external_takes_its_parameters_and_its_place_in_the_hierarchy() {
    let texts = [("tb.sv", USER), ("w.ir", WRAPPER), ("s.v", SCALE)];
    assert_eq!(printed(&texts), "tb.w.inner.box is triple\n15\n");

    let mut alone = mix(&texts[1..]).unwrap().start(Settings::new().stdout(std::io::sink())).unwrap();
    alone.poke("wrapper.a", 7).unwrap();
    assert_eq!((alone.peek("wrapper.y"), alone.peek("wrapper.inner.box.a")), (Ok(21), Ok(7)));
}

#[test]
fn an_external_may_come_from_any_front_end() {
    let wrapper = WRAPPER.replace(r#" (parameter "BY" 32'd3 (signed)) (parameter "NAME" "triple")"#, "");
    let scale = compile("module scale (input [7:0] a, output [7:0] y); assign y = a + 1; endmodule").unwrap().to_ir();
    assert_eq!(printed(&[("tb.sv", USER), ("w.ir", &wrapper), ("s.ir", &scale)]), "6\n");
}

#[test]
fn the_output_of_an_external_keeps_its_first_value() {
    let scale = r#"module scale #(BY = 0, NAME = "") (input [7:0] a, output reg [7:0] y = 42); endmodule"#;
    assert_eq!(printed(&[("tb.sv", USER), ("w.ir", WRAPPER), ("s.v", scale)]), "42\n");
}

#[test]
fn library_folders_and_files_supply_modules_of_any_language() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("scale.v", SCALE), ("w.ir", WRAPPER), ("c.ir", COUNTER)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let path = |name| folder.path().join(name).display().to_string();
    let flags = ["-y".into(), path(""), "-v".into(), path("w.ir"), "-v".into(), path("c.ir")];
    let mut sources = Sources::new().text("tb.sv", USER);
    sources.read_flags(&flags, &fud3_sim::Disk, &|_| None).unwrap();
    let design = sources.compile().unwrap();
    assert_eq!(run_on_both(&design).printed, "tb.w.inner.box is triple\n15\n");
    assert!(!design.to_ir().contains("counter"), "a library's module is no top");
}

#[test]
fn each_module_keeps_its_own_timescale() {
    let pulse =
        "`timescale 1us/1us\nmodule pulse (output reg p); initial begin #2 p = 1; $display($time); end endmodule";
    let bench = "`timescale 1ns/1ns\nmodule tb; pulse u (p); initial @(posedge p) $display($time); endmodule";
    let printed = printed(&[("tb.sv", bench), ("p.ir", &compile(pulse).unwrap().to_ir())]);
    assert_eq!(printed.split_whitespace().collect::<Vec<_>>(), ["2", "2000"]);
}

#[test]
fn mismatches_are_errors_at_their_place() {
    for (from, to, wanted) in [
        ("[7:0] a", "[6:0] a", "the port `a` of `scale` has 7 bits, but has 8 bits here"),
        ("output [7:0] y", "input [7:0] y", "the port `y` of `scale` is an input, but is an output here"),
        ("[7:0] a", "[7:0] b", "`scale` has no port `a`"),
        ("BY = 1", "TIMES = 1", "`scale` has no parameter `BY`"),
        ("module scale", "module scales", "there is no module `scale`"),
    ] {
        assert_refused(&[("w.ir", WRAPPER), ("s.v", &SCALE.replace(from, to))], [wanted, "w.ir:5"]);
    }
    for (items, wanted) in [
        ("counter c (.clock(1));", "`counter` has no port `clock`"),
        ("counter #(.W(1)) c ();", "`counter` has no parameter `W`"),
        ("counter c (); initial $display(c.log.first);", "`tb.c.log` has no `first`"),
        ("countr c ();", "did you mean `counter`?"),
        ("endmodule module counter;", "`counter` is declared twice"),
    ] {
        assert_refused(
            &[("tb.sv", &format!("module tb;\n{items}\nendmodule")), ("c.ir", COUNTER)],
            [wanted, "tb.sv:2"],
        );
    }
    assert_refused(&[("a.ir", COUNTER), ("b.ir", COUNTER)], ["`counter` is declared twice", "b.ir:2"]);
}

#[test]
fn a_module_that_instantiates_itself_is_an_error() {
    let endless = r#"(fud3-ir 1) (scope #0 "m" "m") (scope #1 "again" "m" (in 0)) (external 1)"#;
    assert_refused(&[("tb.sv", "module tb; m m (); endmodule"), ("m.ir", endless)], ["never ends", "m.ir:1"]);
}

#[test]
fn a_bench_is_warned_of_a_wrong_width_and_of_two_drivers() {
    let bench = "module tb;\n wire [3:0] low; wire [7:0] both;\n counter a (.count(low), .same(both)), b (.same(both));
        endmodule";
    let warnings = mix(&[("tb.sv", bench), ("c.ir", COUNTER)]).unwrap().warnings().concat();
    assert!(warnings.contains("the port `count` of `counter` has 8 bits, but this has 4 bits"), "{warnings}");
    assert!(warnings.contains("`tb.both` has more than one driver"), "{warnings}");
}
