//! `fud3 sim`, and test benches as ops.

use std::io::{BufRead, BufReader};

use crate::space::{FUD3, Space, assert_names, have};
use crate::terminal::Terminal;

fn bench(body: &str) -> Space {
    let space = Space::new();
    space.write("t.sv", format!("module t #(parameter P = 0);\n{body}\nendmodule\n"));
    space
}

#[test]
fn output_and_notices_are_kept_apart() {
    let space =
        bench(r#"int n; initial begin #1 if ($value$plusargs("N=%d", n)) $display("%0d", n + P); $finish; end"#);
    for flags in ["", "--engine interp", "--engine=jit --no-opt all", "--force-rebuild"] {
        for arguments in [format!("sim {flags} t.sv -GP=2 +N=5"), format!("sim +N=5 -G P=2 t.sv {flags}")] {
            let run = space.run(&arguments);
            assert_eq!((run.code, run.stdout.as_str()), (0, "7\n"), "{arguments}: {}", run.stderr);
            assert_names(&run.stderr, &["t.sv:2", "$finish"]);
        }
    }
}

#[test]
fn each_kind_of_failure_names_its_line() {
    for (body, word) in [
        ("wire a = ;", "expected an expression"),
        ("initial $fatal(1, \"broke: %0d\", 6 * 7);", "broke: 42"),
        ("initial begin $error(\"first\"); #1 $error(\"second\"); end", "first of 2 failures"),
        ("initial assert (P == 1);", "ssert"),
    ] {
        let stderr = bench(body).refuses("sim t.sv", &["t.sv:2", word]);
        assert!(!stderr.contains("op `"), "{stderr}");
    }
}

#[test]
fn a_wrong_command_line_is_explained() {
    let space = bench("");
    space.refuses("sim absent.sv", &["there is no file absent.sv"]);
    space.refuses("sim t.sv --bogus", &["unknown flag `--bogus`"]);
    space.refuses("sim t.sv --engine fast", &["fast", "interp"]);
    space.refuses("sim t.sv --wave t.sv", &[".vcd or .fst"]);
    space.refuses("sim t.sv --top tt", &["tt"]);
    space.refuses("sim t.sv -GQ=1", &["`Q`"]);
    space.refuses("sim +N=1", &["no source files"]);
    assert_names(&space.ok("sim t.sv --help"), &["+incdir+", "--wave"]);
}

#[test]
fn the_log_level_may_follow_the_files() {
    assert_eq!(bench("initial $display(\"hi\");").ok("sim t.sv --log error"), "hi\n");
}

#[test]
fn includes_and_the_places_searched_are_dependencies() {
    let space = bench("`include \"n.svh\"\ninitial $display(\"%0d\", `N);");
    for (header, n) in [("late/n.svh", 1), ("late/n.svh", 2), ("early/n.svh", 3)] {
        space.write(header, format!("`define N {n}"));
        assert_eq!(space.ok("sim t.sv +incdir+early+late"), format!("{n}\n"));
    }
    std::fs::remove_file(space.file("early/n.svh")).unwrap();
    assert_eq!(space.ok("sim t.sv +incdir+early+late"), "2\n");
}

#[test]
fn the_run_uses_the_current_folder_and_standard_input_each_time() {
    let space = bench(
        r#"logic [7:0] m [1]; int n;
           initial begin $readmemh("in.hex", m); void'($fscanf(32'h8000_0000, "%d", n)); m[0] += n; $writememh("out.hex", m); end"#,
    );
    for (word, input, sum) in [("10", "1", "11"), ("20", "2", "22")] {
        space.write("in.hex", word);
        assert_eq!(space.pipe(input, "sim t.sv").code, 0);
        assert_eq!(space.read("out.hex").lines().last(), Some(sum));
    }
}

#[test]
fn logic_that_stays_in_the_interpreter_is_explained() {
    let explained = |body| bench(body).run("sim t.sv --explain").stderr;
    assert_names(&explained("bit c; int n; always @(posedge c) n <= n + 1;"), &["All combinational and clocked"]);
    assert_names(&explained("bit c; int q [$]; always @(posedge c) q.push_back(1);"), &["t.sv:2: this process in `t`"]);
}

#[test]
fn seeds_give_other_numbers_repeatably() {
    let space = bench("initial $display($urandom);");
    let [first, second, again] = [1, 2, 1].map(|seed| space.ok(&format!("sim t.sv --seed {seed}")));
    assert!(first == again && first != second);
}

#[test]
fn an_endless_run_prints_as_it_goes_and_ends_with_its_reader() {
    let space = bench("always #1 $display($time);");
    let mut child = space.fud3("sim t.sv").spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((first.trim(), output.status.code(), output.stderr.len()), ("1", Some(141), 0));
}

#[test]
fn a_bench_op_depends_on_what_it_reads_and_writes_nothing_of_the_users() {
    let space = bench(
        r#"logic [7:0] m [1];
           initial begin $readmemh("in.hex", m); $display("%0d", m[0] + `N); $writememh("in.hex", m); end"#,
    );
    for (word, printed) in [("10", "17\n"), ("20", "33\n"), ("20", "33\n")] {
        space.write("in.hex", word);
        assert_eq!(space.ok("t.sv --to bench-log -s sim.flags=-DN=1"), printed);
        assert_eq!(space.read("in.hex"), word);
    }
}

#[test]
fn a_failed_bench_op_shows_the_end_of_its_log() {
    let space = bench(r#"initial begin for (int i = 0; i < 9000; i++) $display("line %0d", i); $error("wrong"); end"#);
    let stderr = space.refuses("t.sv --to bench-log", &["t.sv:2", "wrong", "line 8999"]);
    assert!(!stderr.contains("line 10\n"));
}

#[test]
fn a_file_list_op_follows_paths_from_its_own_folder() {
    let space = Space::new();
    space.write("../home/my ip/all.f", "+incdir+inc\nrtl/t.sv");
    space.write(
        "../home/my ip/rtl/t.sv",
        "`include \"n.svh\"\nmodule t; reg r; initial #1 r = `N; final $display(r); endmodule",
    );
    for n in ["0", "1"] {
        space.write("../home/my ip/inc/n.svh", format!("`define N {n}"));
        assert_eq!(space.ok("'../home/my ip/all.f' --to bench-log").trim(), n);
    }
    space.ok("'../home/my ip/all.f' -o t.fst");
    assert!(space.file("t.fst").metadata().unwrap().len() > 300);
}

#[test]
fn a_bench_that_is_taken_for_calyx_is_shown_its_way_to_a_waveform() {
    let space = bench("logic [3:0] n = 1; initial #5 n = 9;");
    space.refuses("t.sv --to vcd", &["t.sv has no module `main`", "--through dump-bench"]);
    assert_names(&space.ok("t.sv --to vcd --through dump-bench"), &["$enddefinitions", "#5", "b1001"]);
}

#[test]
fn assertions_are_dropped_on_request() {
    let space = bench(
        "logic clk = 0, a = 1; initial #1 clk = 1;
        default clocking edges @(posedge clk); endclocking : edges
        default disable iff (!a);
        sequence twice(x); x ##[1:$] x [*2] ##1 x [->1]; endsequence
        property follows; int n; (a, n = 1) |=> twice($past(a)); endproperty : follows
        named: assert property (follows) else begin $error(\"%0d\", $sampled(a)); end
        if (1) cover sequence (twice(a)); else restrict property (a |-> s_eventually !a);
        always @(posedge clk) if (!a) assume property (a [=2]); else assert (!a) else $display(\"immediate\");",
    );
    assert_eq!(space.ok("sim t.sv"), "immediate\n");
    assert_eq!(space.ok("sim t.sv -gsupported-assertions"), "immediate\n");
    assert_eq!(space.ok("sim -gno-assertions t.sv"), "");
    bench("property open; a;").refuses("sim t.sv -gno-assertions", &["expected `endproperty`"]);
}

#[test]
fn a_long_run_shows_its_pace_on_a_terminal_and_leaves_no_trace_of_it() {
    if !have("tmux") {
        return;
    }
    let body = r#"bit clk; int n; always #5 clk = !clk; always @(posedge clk) n++; initial $display("begun");"#;
    let terminal = Terminal(bench(body));
    let command = format!("trap : INT; {FUD3} sim t.sv; echo over; cat");
    terminal.tmux(&["new-session", "-d", "-x", "120", "-y", "60", "sh", "-c", &command]);
    terminal.press(&[""], " a second");
    assert_names(&terminal.tmux(&["capture-pane", "-p"]), &["begun\ntime ", " cycles, "]);
    terminal.press(&["C-c"], "over");
    let screen = terminal.tmux(&["capture-pane", "-p"]);
    assert!(screen.starts_with("begun\n") && !screen.contains("cycles"), "{screen}");
}
