//! Designs in several languages, on the command line and in builds.

use crate::space::Space;

const BENCH: &str = r#"module tb; wire [7:0] y; answer a (y); initial #1 $display("%0d", y); endmodule"#;

fn answer(value: u8) -> String {
    format!(r#"(fud3-ir 1) (scope #0 "answer" "answer" (output "y" y#0)) (var y#0 "y" 8 (init 8'd{value}))"#)
}

#[test]
fn the_compile_depends_on_the_files_of_every_language() {
    let space = Space::new();
    space.write("tb.sv", BENCH);
    space.write("all.f", "tb.sv \"my answer.IR\"");
    for value in [1, 2] {
        let text = format!("\u{feff}{}", answer(value));
        space.write("my answer.IR", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        assert_eq!(space.ok("sim -f all.f"), format!("{value}\n"));
        assert_eq!(space.ok("all.f --to bench-log"), format!("{value}\n"));
    }
    space.refuses("sim tb.sv absent.ir", &["there is no file absent.ir"]);
}

#[test]
fn an_op_may_make_the_ir_that_another_compiles() {
    let space = Space::with(
        r#"let printed = derive { from = verilog ./answer.sv; to = sim-ir; };
           target log = derive { from = printed; to = bench-log; set = { sim.sources = [./tb.sv]; }; };"#,
    );
    space.write("tb.sv", BENCH);
    space.write("answer.sv", "module answer (output [7:0] y); assign y = 6 * 7; endmodule");
    space.ok("build log");
    assert_eq!(space.read("out/log.log"), "42\n");

    space.write("answer.txt", answer(3));
    assert_eq!(space.ok("answer.txt --from sim-ir --to bench-log -s sim.sources=tb.sv"), "3\n");
}

#[test]
#[cfg(not(feature = "veryl"))]
fn a_build_without_veryl_says_how_to_get_it() {
    let space = Space::new();
    space.write("a.veryl", "module A {}");
    space.refuses("sim a.veryl", &["a.veryl", "--features veryl"]);
}

#[test]
#[cfg(feature = "veryl")]
fn each_test_of_a_veryl_project_runs_and_a_new_file_is_noticed() {
    let test = |name, holds| format!("#[test({name})]\nmodule {name} {{\n initial {{ $assert({holds}); }}\n}}\n");
    let space = Space::new();
    space.write("ip/Veryl.toml", "[project]\nname = \"ip\"");
    space.write("ip/src/b.veryl", test("good", "1 == 1"));
    assert_eq!(space.ok("sim ip/Veryl.toml"), "test good: ok\n");
    assert_eq!(space.ok("ip/Veryl.toml --to bench-log"), "test good: ok\n");

    space.write("ip/src/a.veryl", test("bad", "1 == 2"));
    let run = space.run("sim ip/Veryl.toml");
    assert_eq!(run.code, 1);
    crate::space::assert_names(&run.stdout, &["test bad: FAILED\nip/src/a.veryl:3: assertion failed", "test good: ok"]);
    space.refuses("ip/Veryl.toml --to bench-log", &["1 of 2 tests failed: bad", "a.veryl:3"]);
    space.refuses("sim ip/Veryl.toml --wave a.vcd", &["choose a test with `--top`: bad, good"]);
    assert_eq!(space.ok("sim ip/src/b.veryl"), "test good: ok\n");
    assert_eq!(std::fs::read_dir(space.file("ip")).unwrap().count(), 2, "nothing is written to the project");
}
