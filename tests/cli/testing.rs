//! `fud3 test`, `fud3 query`, and the files that a run is given.

use crate::space::{Space, assert_names, have};

/// `+N=3` fails, and `+N=9` never ends.
const BENCH: &str = r#"
    `include "word.svh"
    module tb;
      int n; logic clk = 0; int edges = 0;
      always #1 clk = !clk;
      always @(posedge clk) edges <= edges + 1;
      initial begin
        void'($value$plusargs("N=%d", n));
        $display("start %0d", n);
        #10 if (n == 3) $fatal(1, "bad <point> %0d", $urandom);
        if (n != 9) begin $display(`WORD); $finish; end
      end
    endmodule
"#;

fn benches(tests: &str) -> Space {
    let space = Space::with(&format!(
        r#"let run = n: derive {{ from = verilog ./tb.sv; to = bench-log; set.sim = {{ plusargs = ["+N=${{n}}"]; seed = n; }}; }};
        {tests}"#
    ));
    space.write("tb.sv", BENCH);
    space.write("word.svh", "`define WORD \"PASS\"\n");
    space
}

#[track_caller]
fn passes(space: &Space, arguments: &str, naming: &[&str]) -> String {
    let run = space.run(arguments);
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert_names(&run.stderr, naming);
    run.stderr
}

#[test]
fn a_failed_case_leaves_evidence_until_it_passes() {
    let space = benches("test smoke = map run [1, 3, 5];");
    space.write("sub/keep", "");
    let said = space.refuses(
        "-C sub test --junit r.xml --report r.html",
        &["2 passed, 1 failed", "smoke.1 (", "sim.seed = 3", "../out/failed/smoke.1.fst", "fud3 test smoke.1 -C sub"],
    );
    let failure = said.lines().find_map(|line| Some(&line[line.find("bad <point>")?..])).unwrap();
    let log = space.read("out/failed/smoke.1.log");
    assert!(log.starts_with("start 3\n") && log.contains(failure), "{log}");
    assert_eq!(log.matches("start 3").count(), 1, "{log}");
    assert_names(&space.ok("out/failed/smoke.1.fst --to wave-page"), &["<html"]);
    assert_names(&space.read("sub/r.xml"), &["tests=\"3\" failures=\"1\"", "bad &lt;point&gt;", "value=\"3\""]);
    assert!(space.file("sub/r.html").exists());
    let session = space.pipe("continue", "repl ':sim smoke.1'");
    assert_names(&(session.stdout + &session.stderr), &[failure]);

    space.refuses("test", &["2 passed, 1 failed (2 from the cache)"]);
    passes(&space, "test smoke.0", &["1 passed, 0 failed"]);
    assert!(space.file("out/failed/smoke.1.log").exists());
    space.write("tb.sv", BENCH.replace("n == 3", "n == 4"));
    passes(&space, "test", &["3 passed, 0 failed"]);
    assert!(!space.file("out/failed").exists());
}

#[test]
fn seeds_share_one_compile_and_cached_cases_start_nothing() {
    let space = benches("test smoke = map run (range 10 50);");
    let said = passes(&space, "test -v", &["40 passed"]);
    assert_eq!(["compile-bench", "run-bench"].map(|op| said.matches(op).count()), [1, 40]);
    assert!(!passes(&space, "test -v", &["(40 from the cache)"]).contains("-bench"));
}

#[test]
fn shards_cover_each_case_once() {
    let space = benches("test a = map run (range 0 5); test b = { x = run 1; y = [run 2]; };");
    assert_eq!(space.ok("test --list b"), "b.x\nb.y.0\n");
    let shards = [1, 2, 3].map(|index| space.ok(&format!("test --list --shard {index}/3"))).concat();
    let mut names: Vec<_> = shards.lines().collect();
    names.sort_unstable();
    assert_eq!(names, ["a.0", "a.1", "a.2", "a.3", "a.4", "b.x", "b.y.0"]);
    space.refuses("test --shard 0/3", &["I/N"]);
    space.refuses("test a.7", &["no member `7`"]);
}

#[test]
fn patterns_and_expected_failures() {
    let space = benches(
        r#"test good = [run 1 |> must-match "^PASS$" |> must-not-match "FAIL", run 3 |> must-fail "bad .point"];
        test bad = {
          absent = run 1 |> must-match "DONE";
          present = run 1 |> must-not-match "PA+";
          passes = run 1 |> must-fail "bad";
          other = run 3 |> must-fail "overflow";
          invalid = run 1 |> must-match "(";
        };"#,
    );
    passes(&space, "test good", &["2 passed, 0 failed"]);
    let reasons = [
        "`DONE` matches nowhere",
        "line 2 is: PASS",
        "there was none",
        "one that matches `overflow`",
        "unclosed group",
    ];
    assert_names(&space.refuses("test bad", &reasons), &["0 passed, 5 failed", "out/failed/bad.absent.fst"]);
}

#[test]
fn a_golden_file_is_written_only_on_request() {
    let space = benches("test same = run 1 |> golden ./golden/one.txt; test source = run 2 |> golden ./tb.sv;");
    space.refuses("test same", &["there is no golden/one.txt", "--update"]);
    passes(&space, "test same --update", &["Updated golden/one.txt", "1 passed"]);
    assert_eq!(space.read("golden/one.txt"), "start 1\nPASS\n");
    space.write("golden/one.txt", "\u{feff}start 1\r\nPASS\r\n");
    assert!(!passes(&space, "test same --update", &["1 passed"]).contains("Updated"));
    space.write("golden/one.txt", "start 1\nFAIL\n");
    space.refuses("test same", &["golden/one.txt:2", "- FAIL", "+ PASS"]);
    space.refuses("test source --update", &["would replace the input"]);
    space.refuses("test same --junit tb.sv", &["not a JUnit report"]);
    assert_eq!(space.read("tb.sv"), BENCH);
}

#[test]
fn a_bench_that_never_ends_runs_out_of_time() {
    let space = benches("test hang = run 9; test limited = run 9 |> timeLimit 0.5;");
    space.refuses("test limited", &["timed out", "`timeLimit`", "out/failed/limited.fst"]);
    assert_eq!(space.ok("test hang --list"), "hang\n");
    space.refuses("test hang -s sim.timeout=1", &["its timeout is 1s"]);
}

#[test]
fn a_bench_has_a_time_limit_only_in_a_test() {
    let space = Space::with(
        "state text { } op ask () -> (out : text) { run = `echo limit ${config.sim.timeout} >&2; false`; }
        test limit = (ops.ask {}).out;",
    );
    space.refuses("test", &["\n    limit 300\n"]);
    space.refuses("build limit", &["\nlimit 0\n"]);
    space.write("fud3.toml", "sim.timeout = 7");
    space.refuses("test", &["\n    limit 7\n"]);
}

#[test]
fn what_one_case_lacks_stops_no_other() {
    let space = benches(
        r#"state text { } tool absent-tool { }
        op ask () -> (out : text) { run = `${tools.absent-tool} > ${out}`; }
        test all = {
          fine = run 1;
          thrown = run (throw "no such point");
          tool = (ops.ask {}).out;
          source = derive { from = verilog ./gone.sv; to = bench-log; };
          broken = map (seed: derive { from = verilog ./bad.sv; to = bench-log; set.sim.seed = seed; }) [1, 2, 3];
        };"#,
    );
    space.write("bad.sv", "module bad; wire; endmodule");
    let reasons = ["no such point", "`absent-tool` was not found", "gone.sv", "all.broken.0 and 2 other cases"];
    assert_names(&space.refuses("test", &reasons), &["1 passed, 6 failed"]);
    space.refuses("build all.tool", &["all.tool: the tool `absent-tool`"]);
    space.refuses("build all.broken.1", &["all.broken.1 (sim.seed = 2): op `compile-bench` failed"]);

    space.write("build.fud", "test all = nothing;");
    space.refuses("test --junit r.xml", &["nothing"]);
    assert_names(&space.read("r.xml"), &["errors=\"1\"", "nothing"]);
}

#[test]
fn the_waveform_of_a_failed_run_is_delivered() {
    let space = benches("");
    for request in ["-o w.fst", "-o w.vcd --through dump-bench", "-o w.html --to wave-page"] {
        space.refuses(&format!("tb.sv {request} -s sim.plusargs=+N=3"), &["bad <point>"]);
    }
    assert_names(&space.read("w.vcd"), &["edges", "#9"]);
    assert_names(&space.read("w.html"), &["<html"]);
    assert!(space.file("w.fst").metadata().unwrap().len() > 0);
}

#[test]
fn a_run_opens_the_files_that_it_is_given() {
    let space = Space::with(
        r#"state hex { extensions = ["hex"]; }
        op assemble (word : String) -> (out : hex) { run = `echo ${word} > ${out}`; }
        let rom = word: (ops.assemble { inherit word; }).out |> named "rom.hex";
        let run = through: files: derive { from = verilog ./tb.sv; to = bench-log; inherit through; set.sim.files = files; };
        target builtin = run [] [rom "2a", ./data/tables];
        target icarus = run [ops.icarus-bench] [rom "2a", ./data/tables];
        target twice = run [] [rom "1", rom "2"];"#,
    );
    space.write("rom.hex", "ff");
    space.write("data/tables/sine.hex", "07");
    space.write(
        "tb.sv",
        r#"module tb; logic [7:0] a [0:0], b [0:0];
        initial begin $readmemh("./rom.hex", a); $readmemh("tables/sine.hex", b); $display("%h %h", a[0], b[0]); end endmodule"#,
    );
    space.ok("build builtin");
    assert_eq!(space.read("out/builtin.log"), "2a 07\n");
    assert_names(&space.pipe(":sim builtin", "repl").stdout, &["2a 07"]);
    space.refuses("build twice", &["two files called rom.hex"]);
    if have("iverilog") {
        space.ok("build icarus");
        assert_eq!(space.read("out/icarus.log"), "2a 07\n");
    }
}

#[test]
fn the_flags_of_sim_start_from_the_current_folder() {
    let space = benches("");
    space.write("sub/list.f", "+incdir+inc\ntb.sv\n");
    space.write("sub/tb.sv", BENCH.replace("word.svh", "own.svh"));
    space.write("sub/inc/own.svh", "`define WORD \"inner\"\n");
    assert_names(&space.pipe(":sim -f list.f\ncontinue", "-C sub repl").stdout, &["inner"]);
}

#[test]
fn a_query_follows_includes_and_runs_no_bench() {
    let space = benches(
        r#"let other = derive { from = verilog ./other.sv; to = bench-log; };
        test smoke = { hangs = run 9; inherit other; };
        target size = verilog (toFile "size.sv" (readFile other));
        target copies = map verilog (glob ./rtl/*.sv);"#,
    );
    space.write("other.sv", "module other; logic [7:0] m [0:0]; initial $readmemh(\"m.hex\", m); endmodule");
    space.write("m.hex", "1");
    space.write("rtl/a.sv", "");
    assert_eq!(space.ok("query reads smoke.hangs"), "build.fud\ntb.sv\nword.svh\n");
    assert_eq!(space.ok("query affected --tests m.hex"), "smoke\n", "either bench may open it");
    assert_eq!(space.ok("query affected word.svh"), "smoke.hangs\n");
    assert_eq!(space.ok("-C rtl query affected ../m.hex"), "smoke.other\nsize\n");
    assert_eq!(space.ok("query reads size"), "build.fud\nm.hex\nother.sv\n");
    assert_eq!(space.ok("query affected --targets rtl/a.sv README.md"), "copies\n");
    for file in ["build.fud", "fud3.toml", "rtl/gone.sv"] {
        assert_eq!(space.ok(&format!("query affected {file}")), "smoke\nsize\ncopies\n", "{file}");
    }
    assert_eq!(space.ok("query affected"), "");
    space.write("tb.sv", "module");
    assert_eq!(space.ok("query affected --tests rtl/a.sv"), "smoke\n");
    space.refuses("query reads smoke", &["compile-bench"]);
}

#[test]
fn a_run_removes_only_the_evidence_that_runs_have_left() {
    let space = benches("test old = run 3;");
    space.refuses("test", &["1 failed"]);
    space.write("out/failed/before.log", space.read("out/failed/old.log"));
    space.write("build.fud", space.read("build.fud").replace("test old = run 3", "test new = run 1"));
    passes(&space, "test", &["1 passed"]);
    let left: Vec<_> = space.file("out/failed").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["before.log"]);
}

#[test]
fn a_run_with_no_case_fails_but_a_shard_may_be_empty() {
    let space = benches("test none = map run []; test one = run 1;");
    space.refuses("test none", &["no case to run"]);
    passes(&space, "test --shard 2/2", &["0 passed"]);
}

#[test]
fn a_test_with_a_mistake_is_always_affected() {
    let space = benches("test sound = run 1; test typo = rn 1;");
    passes(&space, "test sound", &["1 passed"]);
    assert_eq!(space.run("query affected README.md").stdout, "typo\n");
    space.write("build.fud", space.read("build.fud") + "test torn = run (;");
    space.refuses("query affected README.md", &["build.fud"]);
}
