//! `fud3 sim --lint-only` and `-E`, the flags and waivers of warnings, and the op `lint`.

use crate::space::{Space, assert_names};

/// Its one warning is PORTWIDTH, on line 4.
const NARROW: &str = "module leaf (input [7:0] p); initial $display(p); endmodule
module t;
  reg [3:0] y = 1;
  leaf u (y);
endmodule
";

fn warnings(space: &Space, arguments: &str) -> String {
    let run = space.run(&format!("sim --lint-only {arguments}"));
    assert_eq!((run.code, run.stdout.as_str()), (0, ""), "{}", run.stderr);
    run.stderr
}

#[test]
fn one_run_reports_syntax_errors_and_the_mistakes_of_other_modules() {
    let space = Space::new();
    space.write("t.sv", "module a;\nwire x = ;\nwire y = );\nendmodule\nmodule b;\ninitial nowhere = 1;\nendmodule\n");
    let told = space.refuses("sim --lint-only t.sv", &["t.sv:2", "t.sv:3", "t.sv:6"]);
    assert_eq!(told.matches("error").count(), 3, "{told}");
}

#[test]
fn flags_hide_a_warning_or_make_it_an_error() {
    let space = Space::new();
    space.write("t.sv", NARROW);
    assert_names(&warnings(&space, "t.sv"), &["warning[PORTWIDTH]", "t.sv:4"]);
    for flags in ["-Wno-PORTWIDTH", "-Wno-WIDTH -Wno-DECLFILENAME", "-Wno-widthexpand", "-Wno-lint -Werror"] {
        assert_eq!(warnings(&space, &format!("t.sv {flags}")), "");
    }
    space.refuses("sim t.sv -Werror-PORTWIDTH", &["error[PORTWIDTH]"]);
    space.refuses("sim t.sv -Werror --lint-only", &["error[PORTWIDTH]"]);
    assert_names(&warnings(&space, "t.sv -Werror-LATHC"), &["no warning LATHC", "did you mean `LATCH`?"]);
}

#[test]
fn comments_switch_a_warning_off_where_they_stand() {
    let space = Space::new();
    space.write("inner.svh", "leaf included (y);\n");
    space.write(
        "t.sv",
        "`define QUIET /* verilator lint_save */ /*verilator lint_off WIDTH*/
         module leaf (input [7:0] p); endmodule
         module t; reg [3:0] y;
           // verilator lint_off PORTWIDTH
           `include \"inner.svh\"
           /* verilator lint_on PORTWIDTH */
           leaf first (y);
           `QUIET leaf hidden (y); /* verilator lint_restore */
           `ifdef ABSENT /* verilator lint_off WIDTH */ `endif
           initial $display(\"// verilator lint_off WIDTH\");
           leaf second (y);
         endmodule",
    );
    let told = warnings(&space, "t.sv");
    assert_names(&told, &["t.sv:7", "t.sv:11"]);
    assert_eq!(told.matches("warning").count(), 2, "{told}");
}

#[test]
fn a_vlt_file_waives_warnings_and_may_not_change_results() {
    let space = Space::new();
    space.write("t.sv", NARROW);
    for (rule, waives) in [
        ("lint_off -rule WIDTH", true),
        ("lint_off -rule WIDTH -file \"*.sv\" -lines 3 - 4", true),
        ("lint_off -file \"t.?v\" -contents \"leaf u\"", true),
        ("lint_off -rule WIDTHEXPAND -file \"*\" -match \"Input port connection 'p' expects*\"", true),
        ("lint_off -rule WIDTHEXPAND -file \"*\" -match \"Input port connection 'q' expects*\"", false),
        ("lint_off -rule WIDTH -file \"t.sv\" -lines 5", false),
        ("lint_off -rule WIDTH -file \"other.sv\"", false),
        ("lint_off -rule LATCH", false),
        ("lint_off\nlint_on -rule PORTWIDTH -file \"t.sv\"", false),
    ] {
        space.write("w.vlt", format!("`verilator_config\r\n// Ours.\r\npublic -module \"t\" -var \"y\"\r\n{rule}\r\n"));
        assert_eq!(warnings(&space, "w.vlt t.sv").is_empty(), waives, "{rule}");
    }
    space.write("w.vlt", "`verilator_config\ntiming_off -file \"t.sv\"\n");
    space.refuses("sim t.sv w.vlt", &["w.vlt:2", "`timing_off` changes"]);
    space.write("w.vlt", "`verilator_config\n\nlint_off -rlue WIDTH\n");
    space.refuses("sim t.sv w.vlt", &["w.vlt:3", "`-rlue`"]);
}

#[test]
fn dash_e_prints_the_expanded_bytes() {
    let space = Space::new();
    space.write("lib/n.svh", "`define TWICE(x) x + x");
    space.write("t.sv", "`include \"n.svh\"\n`ifdef N\nparameter P = `TWICE(`N);\n`endif");
    assert_eq!(space.ok("sim -E t.sv -y lib -DN=4").trim(), "parameter P = 4 + 4;");
    space.write("t.sv", "\n`ONE\n`TWO");
    space.refuses("sim t.sv -E", &["t.sv:2", "t.sv:3"]);
}

#[test]
fn the_op_gives_the_warnings_and_fails_on_an_error() {
    let space = Space::new();
    space.write("t.sv", NARROW);
    space.write("t.f", "-Wno-WIDTH t.sv");
    assert_names(&space.ok("t.sv --to lint-report"), &["warning[PORTWIDTH]", "t.sv:4"]);
    assert_eq!(space.ok("t.f --to lint-report"), "");
    space.refuses("t.sv --to lint-report -s lint.flags=-Werror", &["error[PORTWIDTH]"]);
}

#[test]
fn flags_mean_what_they_mean_in_their_own_tool() {
    let space = Space::new();
    let top = |name| format!("module {name} #(P = 1); initial $display(\"{name} %0d\", P); endmodule\n");
    space.write("t.sv", top("a") + &top("b"));
    assert_eq!(space.ok("sim t.sv -GP=010"), "a 8\nb 8\n");
    assert_eq!(space.ok("sim t.sv -GP=-0x10 -Pb.P=010"), "a -16\nb 10\n");

    space.write("r.sv", "module r; initial $display($urandom); endmodule");
    assert_eq!(space.ok("sim r.sv +verilator+seed+7"), space.ok("sim --seed 1 r.sv --seed 7"));
    assert_ne!(space.ok("sim r.sv +verilator+seed+7"), space.ok("sim r.sv"));

    space.write("u.sv", "module u; int n = 2;\ninitial unique case (n) 0, 1: ; endcase endmodule");
    space.refuses("sim u.sv", &["u.sv:2"]);
    space.ok("sim u.sv --no-assert-case");
}
