//! Coverage: from `fud3 sim`, in builds, under `fud3 test`, and of Calyx programs.

use crate::space::{Space, assert_names, have};

/// `+N=1` and `+N=2` each take one arm, and `+N=3` fails.
pub const BENCH: &str = r#"module leaf(input bit clk, input int n);
  bit [1:0] q;
  always @(posedge clk)
    if (n == 1)
      q <= 1;
    else if (n == 2)
      q <= 2;
    else
      $error("<b>no such case</b>");
  never: assert property (@(posedge clk) n == 9 |-> q == 0);
endmodule
module tb;
  bit clk;
  int n = 1;
  leaf a(clk, n), b(clk, 1);
  covergroup cases @(posedge clk);
    coverpoint n { bins each[] = {[1:3]}; }
  endgroup
  cases seen = new;
  initial begin
    void'($value$plusargs("N=%d", n));
    repeat (10) #1 clk = !clk;
  end
endmodule
"#;

pub fn regression(cases: &str) -> Space {
    let space = Space::with(&format!(
        r#"let run = to: n: derive {{ from = verilog ./tb.sv; inherit to; set.sim.plusargs = ["+N=${{n}}"]; }};
        {cases}"#
    ));
    space.write("tb.sv", BENCH);
    space
}

#[track_caller]
fn assert_counts(lcov: &str, counts: &[(usize, u64)]) {
    for (line, count) in counts {
        assert!(lcov.contains(&format!("\nDA:{line},{count}\n")), "line {line} should have {count}:\n{lcov}");
    }
}

#[test]
fn both_engines_count_the_same_and_genhtml_reads_it() {
    let space = regression("");
    for engine in ["interp", "jit"] {
        let run =
            space.run(&format!("sim tb.sv +N=2 --engine {engine} --coverage-file {engine}.cov --coverage-file a.info"));
        assert_names(&run.stderr, &["assertion   0.0%  0 of 2; 2 vacuous", "bin  33.3%  1 of 3"]);
    }
    assert_eq!(space.read("interp.cov"), space.read("jit.cov"));
    assert_counts(&space.read("a.info"), &[(4, 10), (5, 5), (7, 5), (9, 0)]);
    if have("genhtml") {
        let made = space.command("genhtml").args(["--branch-coverage", "a.info", "-o", "html"]).output().unwrap();
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    }
}

#[test]
fn a_narrower_flag_counts_less_and_a_failed_run_still_counts() {
    let space = regression("");
    let said = space.refuses("sim tb.sv +N=3 --coverage-line --coverage-file a.info", &["no such case", "branch"]);
    assert!(!said.contains("toggle"), "{said}");
    assert_counts(&space.read("a.info"), &[(9, 5)]);
    assert!(!space.run("sim tb.sv").stderr.contains("coverage"));
}

#[test]
fn no_other_file_is_replaced_or_misread() {
    let space = regression("");
    space.write("notes.info", "mine");
    space.refuses("sim tb.sv --coverage-file notes.info", &["would replace notes.info"]);
    space.refuses("sim --coverage-file tb.sv", &[".info, .cov or .html"]);
    space.write("new.cov", r#"{"fud3-coverage":2}"#);
    space.refuses("new.cov --to lcov", &["new.cov", "version 2"]);
    space.write("cut.cov", r#"{"fud3-coverage":1,"tests":["#);
    space.refuses("cut.cov --to lcov", &["damaged"]);
}

#[test]
fn a_build_merges_runs() {
    let space = regression("target all = merge-coverage (genMap (run coverage) [1, 2]);");
    space.ok("build");
    assert_counts(&space.ok("out/all.cov --to lcov"), &[(5, 15), (7, 5), (9, 0)]);
}

#[test]
fn tests_merge_the_cases_that_pass_cached_or_not() {
    let space = regression(
        r#"test good = genMap (run bench-log) [1, 2];
        test bad = run bench-log 3;
        test refused = must-fail "no such" (run bench-log 4);"#,
    );
    space.ok("test good.1 --coverage");
    assert_counts(&space.read("out/coverage.info"), &[(5, 10), (7, 0)]);
    space.refuses("test --coverage", &["3 passed, 1 failed", "1 from the cache", "bin  66.6%", "out/coverage.html"]);
    assert_counts(&space.read("out/coverage.info"), &[(5, 15), (7, 5), (9, 0)]);
    space.ok("test good --coverage-min bin=66");
    space.refuses("test good --coverage-min bin=66 --coverage-min 99", &["below the 99%"]);
    space.refuses("test good --coverage-min state=1", &["state coverage", "no case"]);
    space.refuses("test --coverage-min lines=1", &["the kinds are line, "]);
}

#[test]
fn a_bench_with_c_is_counted_too() {
    if !have("cc") {
        return;
    }
    let space =
        Space::with("test c = derive { from = verilog ./tb.sv; to = bench-log; set.sim.c-sources = [./two.c]; };");
    space.write("two.c", "int two(void) { return 2; }\n");
    space.write(
        "tb.sv",
        "module tb;\n  import \"DPI-C\" function int two();\n  initial repeat (two())\n    $display;\nendmodule\n",
    );
    space.ok("test --coverage");
    assert_counts(&space.read("out/coverage.info"), &[(4, 2)]);
}

const CALYX: &str = r#"import "primitives/core.futil";
component idle() -> () {
  cells { r = std_reg(1); }
  wires { group set { r.in = 1'd1; r.write_en = 1'd1; set[done] = r.done; } }
  control { set; }
}
component main() -> () {
  cells { @external i = std_reg(8); add = std_add(8); lt = std_lt(8); c = idle(); }
  wires {
    comb group more { lt.left = i.out; lt.right = 8'd3; }
    group bump { add.left = i.out; add.right = 8'd1; i.in = add.out; i.write_en = 1'd1; bump[done] = i.done; }
    group clear { i.in = 8'd0; i.write_en = 1'd1; clear[done] = i.done; }
  }
  control {
    seq {
      while lt.out with more {
        bump;
      }
      if lt.out with more {
        bump;
        clear;
        invoke c()();
      }
      invoke c()();
      invoke i(in = 8'd7)();
    }
  }
}
"#;

#[test]
fn a_calyx_program_is_counted_at_its_own_lines() {
    let space = Space::with("test runs = derive { from = calyx ./p.futil; to = dat; };");
    space.write("p.futil", CALYX);
    let lcov = space.ok("p.futil --to lcov");
    assert_names(&lcov, &["SF:p.futil\n"]);
    assert_counts(&lcov, &[(11, 3), (12, 0), (17, 3), (20, 0), (21, 0), (22, 0), (25, 1)]);
    assert_names(&lcov, &["LF:14\nLH:10\n"]);
    space.ok("test --coverage");
    assert_eq!(space.read("out/coverage.info"), lcov);
}
