//! Veryl: files, projects and their tests.

use fud3_sim::{Disk, Result, Sources};

use crate::{Run, run_on_both};

const COUNTER: &str = "
module Counter (clk: input clock, rst: input reset, gain: input logic<8>, count: output logic<8>, next: output logic<8>) {
    assign next = count + gain;
    always_ff { if_reset { count = 100; } else { count = next; } }
}";

const FIXTURE: &str = "
    inst clk: $tb::clock_gen #(period: 10);
    inst rst: $tb::reset_gen #(cycles: 2) (clk);
    var gain: logic<8>; var count: logic<8>; var next: logic<8>;
    inst dut: Counter (clk, rst, gain, count, next);";

/// Compiles the first of these files, and runs each of its tests.
fn outcomes(files: &[(&str, &str)]) -> Result<Vec<(String, Run)>> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let tests = Sources::new().file(folder.path().join(files[0].0)).compile_tests(&Disk)?;
    let refused = |error: fud3_sim::Error| Run { printed: String::new(), error: Some(error.to_string()) };
    Ok(tests.into_iter().map(|(name, design)| (name, design.map_or_else(refused, |it| run_on_both(&it)))).collect())
}

#[track_caller]
fn printed(files: &[(&str, &str)]) -> String {
    let [(_, run)] = outcomes(files).unwrap().try_into().unwrap();
    assert_eq!(run.error, None, "{}", run.printed);
    run.printed
}

#[track_caller]
fn assert_fails(files: &[(&str, &str)], pieces: [&str; 2]) {
    let error = outcomes(files).map_or_else(|it| it.to_string(), |mut it| it.remove(0).1.error.unwrap_or_default());
    assert!(pieces.iter().all(|piece| error.contains(piece)), "{pieces:?} are not in:\n{error}");
}

fn test(body: &str) -> String {
    format!("#[test(t)] module t {{\n{body}\n}}")
}

#[test]
fn a_native_test_runs_under_each_kind_of_clock_and_reset() {
    let body = r#"
        function advance (by: input logic<8>) { gain = by; $assert(next == count + by); clk.next(); }
        function note (x: output logic<8>) { x = count; }
        var noted: logic<8>;
        var cycles: u32;
        always_comb { note(noted); }
        always_ff (clk, rst) { if_reset { cycles = 0; } else { cycles += 1; } }
        initial {
            rst.assert();
            for i in 1..=4 { advance(i as 8); }
            let twice: logic<8> = count * 2;
            $display("%0d %0d %0d at %0d", noted, twice, cycles, $time());
            rst.assert(1);
            clk.next(0);
            $assert(count == 100, "not reset: %0d", count);
        }"#;
    let source = format!("{COUNTER}\n{}", test(&format!("{FIXTURE}{body}")));
    for (clock, reset) in [("posedge", "async_low"), ("negedge", "sync_high")] {
        let manifest = format!("[project]\nname = \"p\"\n[build]\nclock_type = \"{clock}\"\nreset_type = \"{reset}\"");
        assert_eq!(printed(&[("Veryl.toml", &manifest), ("src/a.veryl", &source)]), "110 220 4 at 60\n");
    }
}

#[test]
fn each_test_is_a_design_of_its_own() {
    let source = r#"
        module Noisy { initial { $display("no test instantiates this"); } }
        #[test(inline)] embed (inline) sv{{{ module a; initial $display("inline"); endmodule }}}
        #[test(included)] include(inline, "b.sv");
        #[test(ignored)] #[ignore] module ignored { initial { $display("ignored"); } }
        #[test(goes_on)] module goes_on { initial { $assert_continue(1 == 2); $display("went on"); } }
        #[test(stops)] module stops { initial { $assert(1 == 2, "is %0d", 7); $display("went on"); } }
        #[test(python, Noisy)] embed (cocotb) py{{{ pass }}}"#;
    let outcomes = outcomes(&[("a.veryl", source), ("b.sv", "module b; initial $display(\"included\"); endmodule")]);
    let [inline, included, goes_on, stops, python] = outcomes.unwrap().try_into().unwrap();
    assert_eq!((&*inline.0, &*inline.1.printed, &*included.1.printed), ("inline", "inline\n", "included\n"));
    assert!(goes_on.1.printed.contains("went on") && goes_on.1.error.unwrap().ends_with("a.veryl:6: assertion failed"));
    assert!(!stops.1.printed.contains("went on") && stops.1.error.unwrap().ends_with("a.veryl:7: is 7"));
    assert!(python.1.error.unwrap().contains("a cocotb test is not supported"));

    let named = Sources::new().text("a.veryl", source.replace("#[test(included)]", "//")).top("ignored");
    assert_eq!(run_on_both(&named.compile().unwrap()).printed, "ignored\n");
}

#[test]
fn random_numbers_keep_to_their_range_and_follow_their_seed() {
    let body = r#"gen nibble: type = bit<4>; var seed: u64;
        var r: $tb::random::<i8>; var n: $tb::random::<nibble>;
        var x: i8; var y: nibble; var first: i8; var signs: bit<5>; var nibbles: bit<16>;
        initial {
            r.seed(7);
            first = r.get();
            for _i in 0..300 { x = r.get_range(-2, 2); signs[x + 2] = 1; y = n.get(); nibbles[y] = 1; $assert(x * x <= 4); }
            r.seed(7);
            x = r.get();
            seed = r.get_seed();
            $display("%b %h %0d %0d", signs, nibbles, x == first, seed);
        }"#;
    assert_eq!(printed(&[("a.veryl", &test(body))]), "11111 ffff 1 7\n");
}

#[test]
fn a_test_may_write_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let body = r#"var f: $tb::file;
        initial { f.open("log"); f.write("%0d\n", 1); f.close(); f.append("log"); f.write("two"); f.flush(); }"#;
    let design = Sources::new().text("a.veryl", test(body)).top("t").compile().unwrap();
    design.start(fud3_sim::Settings::new().folder(folder.path())).unwrap().run().unwrap();
    assert_eq!(std::fs::read_to_string(folder.path().join("log")).unwrap(), "1\ntwo");
}

#[test]
fn dependencies_and_the_standard_library_are_found() {
    let top = r#"var a: logic<8>; var gray: logic<8>;
        inst u: middle::Middle (a);
        inst g: $std::gray_encoder #(WIDTH: 8) (i_bin: a, o_gray: gray);
        initial { $display("%0d %0d", a, gray); }"#;
    let depends = |name, entry| format!("[project]\nname = \"{name}\"\n[dependencies]\n{entry}");
    let files = [
        ("top/Veryl.toml", &*depends("top", "middle = { path = \"../m\" }")),
        ("top/t.veryl", &test(top)),
        ("top/inner/Veryl.toml", ""),
        ("top/inner/broken.veryl", "another project's"),
        ("m/Veryl.toml", &depends("m", "leaf = { path = \"../l\", properties = { N = 12 } }")),
        ("m/src/m.veryl", "pub module Middle (a: output logic<8>) { assign a = leaf::Numbers::N; }"),
        ("l/Veryl.toml", "[project]\nname = \"l\"\n[properties]\nN = 1"),
        ("l/l.veryl", "pub package Numbers { const N: u32 = $prop::N; }"),
    ];
    assert_eq!(printed(&files), "12 10\n");
}

#[test]
fn veryl_and_other_languages_instantiate_each_other() {
    let veryl = "module Twice (a: input logic<8>, y: output logic<8>) {
        var half: logic<8>; inst u: $sv::plus (a, y: half); inst v: $sv::plus (a: half, y); }
        module Unused { initial { $display(\"not a top beside a bench\"); } }";
    let plus = crate::compile("module plus (input [7:0] a, output [7:0] y); assign y = a + 1; endmodule").unwrap();
    let bench = r#"module tb; wire [7:0] y; Twice t (8'd5, y); initial #1 $display("%0d", y); endmodule"#;
    let sources = Sources::new().text("a.veryl", format!("{veryl}\n{}", test(""))).text("plus.ir", plus.to_ir());
    assert_eq!(sources.compile_tests(&Disk).unwrap().len(), 1);

    let sources = sources.text("tb.sv", bench);
    assert!(sources.compile_tests(&Disk).unwrap().is_empty());
    assert_eq!(run_on_both(&sources.compile().unwrap()).printed, "7\n");
}

#[test]
fn mistakes_of_every_stage_are_at_their_place_in_veryl() {
    for (body, wanted) in [
        ("var a: logic", "Unexpected token"),
        ("/* é */ let a: logic = missing;", "missing"),
        ("inst u: $sv::absent;", "there is no module `absent`"),
        ("initial { $fatal(1, \"broke\"); }", "broke"),
    ] {
        let line = if body.ends_with("logic") { "a.veryl:3" } else { "a.veryl:2" };
        assert_fails(&[("a.veryl", &test(body))], [wanted, line]);
    }
    let embedded = "#[test(t)]\nembed (inline) sv{{{\nmodule t;\n  initial begin x = {1'b1}; end\nendmodule\n}}}";
    assert_fails(&[("a.veryl", embedded)], ["`x` is not declared", "a.veryl:4:17"]);
    let included = [("a.veryl", "#[test(t)] include(inline, \"t.sv\");"), ("t.sv", "module t;\n\nwire;\nendmodule")];
    assert_fails(&included, ["expected", "t.sv:3"]);
    for (lines, wanted) in [
        ("[build]\nreset_type = \"sometimes\"", "unknown variant `sometimes`"),
        ("[dependencies]\nfar = { git = \"far\", version = \"1\" }", "`far` has no `path`"),
        ("[dependencies]\nnear = { path = \"near\" }", "there is no file"),
    ] {
        assert_fails(&[("Veryl.toml", &format!("[project]\nname = \"p\"\n{lines}"))], [wanted, "Veryl.toml:4"]);
    }
}
