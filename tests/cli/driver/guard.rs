//! No file of the user's is lost, and `out/` holds nothing stale.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;

use super::texts;
use crate::space::{Space, assert_names, have};

const DUT: &str = "module dut; endmodule\n";

fn listed_bench() -> Space {
    let space = Space::new();
    space.write("dut.sv", DUT);
    space.write("tb.sv", "module tb; dut d(); initial $display(\"hi\"); endmodule\n");
    space.write("all.f", "dut.sv\ntb.sv\n");
    space
}

#[test]
fn an_output_does_not_replace_a_file_that_a_step_found_and_read() {
    let space = listed_bench();
    symlink(".", space.file("here")).unwrap();
    // The later tries find the steps in the cache.
    for output in ["dut.sv", "dut.sv", "here/dut.sv"] {
        space.refuses(&format!("all.f --to bench-log -o {output}"), &["would replace the input dut.sv"]);
    }
    assert_eq!(space.read("dut.sv"), DUT);
}

#[test]
fn an_output_does_not_replace_a_file_in_a_folder_that_is_an_input() {
    let space = texts();
    space.write("notes/own.txt", "mine");
    space.write("more.fud", "op gather (src : text) -> (out : pair) { run = `ls ${./notes} > ${out}`; }");
    space.refuses("a.txt --to pair --through gather --load more.fud -o notes/own.txt", &["the input notes"]);
    assert_eq!(space.read("notes/own.txt"), "mine");
}

#[test]
fn a_flag_without_its_file_does_not_eat_a_source_but_replaces_its_own_kind() {
    let space = texts();
    for flag in ["--trace", "--csv", "--report"] {
        space.refuses(&format!("{flag} a.txt b.txt --to loud"), &[flag, "would replace a.txt"]);
        space.ok(&format!("{flag} side{flag} b.txt --to loud"));
        space.ok(&format!("{flag} side{flag} b.txt --to loud"));
    }
    assert_eq!(space.read("a.txt"), "b\na\n");
}

#[test]
fn a_file_on_the_side_does_not_replace_one_that_a_bench_read() {
    let space = Space::new();
    space.write("times.csv", "filename,duration\nmine,1\n");
    space.write("tb.sv", "module tb; initial $display($fopen(\"times.csv\", \"r\") != 0); endmodule");
    space.refuses("tb.sv --to bench-log --csv times.csv", &["would replace the input times.csv"]);
    assert_names(&space.read("times.csv"), &["mine"]);
}

#[test]
fn a_kept_file_replaces_only_an_earlier_kept_file() {
    let space = texts();
    space.write("text_1.txt", "mine");
    space.refuses("a.txt --through sort --to loud --dir .", &["text_1.txt", "did not make"]);
    assert_eq!(space.read("text_1.txt"), "mine");
    space.ok("a.txt --through sort --to loud --dir kept");
    space.ok("b.txt --through sort --to loud --dir kept");
    assert_eq!(space.read("kept/text_1.txt"), "x\ny\nz\n");
}

#[test]
fn a_built_in_file_does_not_replace_an_edited_copy_unless_told_to() {
    let space = Space::new();
    space.write("tb.sv", "mine");
    space.refuses("get-rsrc tb.sv", &["-o tb.sv"]);
    space.ok("get-rsrc tb.sv -o tb.sv");
    space.ok("get-rsrc tb.sv");
}

fn sweep(sizes: &str) -> String {
    let head = "state result { extensions = [\"txt\"]; }
        option n : Int = 0;
        op measure () -> (out : result) { run = `test ${config.n} != 3; echo ${config.n} > ${out}`; }
        let point = n: derive { from = []; to = result; set = { inherit n; }; };";
    format!("{head} target sweep = map point {sizes};")
}

fn results(space: &Space) -> [Option<String>; 3] {
    [0, 1, 2]
        .map(|index| Some(std::fs::read_to_string(space.file(&format!("out/sweep/{index}.txt"))).ok()?.trim().into()))
}

#[test]
fn a_failed_build_leaves_no_earlier_result_under_a_name_that_has_changed() {
    let space = Space::with(&sweep("[2, 4, 8]"));
    space.ok("build");
    space.write("build.fud", sweep("[2, 3, 4]"));
    space.refuses("build", &["measure"]);
    assert_eq!(results(&space), [Some("2".into()), None, None]);
    space.write("build.fud", sweep("[2, 4, 8]"));
    space.ok("build");
    space.write("build.fud", sweep("[2, 3, 4]"));
    space.refuses("build -k", &["measure"]);
    assert_eq!(results(&space), [Some("2".into()), None, Some("4".into())]);
}

#[test]
fn a_target_that_is_removed_takes_its_files_along_unless_they_were_edited() {
    let space =
        Space::with(&(sweep("[2]") + "target old = point 5; target edited = point 6; target list = [point 7];"));
    space.ok("build old edited list");
    space.write("out/edited.txt", "mine");
    space.write("build.fud", sweep("[2]"));
    space.ok("build sweep");
    assert!(space.file("out/old.txt").exists());
    space.ok("build");
    assert!(!space.file("out/old.txt").exists() && !space.file("out/list").exists());
    assert_eq!(space.read("out/edited.txt"), "mine");
}

#[test]
fn an_exported_build_settles_whatever_its_paths_hold_and_spares_what_it_reads() {
    if !have("ninja") {
        return;
    }
    let space = listed_bench();
    space.write("a;b &c/tb.sv", space.read("tb.sv"));
    let ninja = || space.command("ninja").args(["-C", ".fud2"]).output().unwrap();
    space.ok("'a;b &c/tb.sv' -s sim.sources=dut.sv -o tb.log -m gen");
    assert!(ninja().status.success());
    assert_names(&String::from_utf8_lossy(&ninja().stdout), &["no work to do"]);
    space.write("a;b &c/tb.sv", "module tb; initial $display(\"new\"); endmodule");
    ninja();
    assert_eq!(space.read("tb.log"), "new\n");

    space.ok("all.f --to bench-log -o dut.sv -m gen");
    assert!(!ninja().status.success());
    assert_eq!(space.read("dut.sv"), DUT);
}

#[test]
fn watch_sees_a_link_or_a_folder_on_the_way_replaced() {
    let space = texts();
    for (file, text) in [("v1/in/a.txt", "one"), ("v2/in/a.txt", "two"), ("v3/in/a.txt", "three"), ("ip/keep", "")] {
        space.write(file, text);
    }
    symlink("../v1", space.file("ip/current")).unwrap();
    let mut child = space.fud3("ip/current/in/a.txt -o results/a.loud --watch").spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut wait_for = |text: &str| {
        assert!(lines.any(|line| line.contains("watching") && space.read("results/a.loud") == text));
    };
    wait_for("ONE");
    symlink("../v2", space.file("next")).unwrap();
    std::fs::rename(space.file("next"), space.file("ip/current")).unwrap();
    wait_for("TWO");
    std::fs::rename(space.file("v2"), space.file("v2.old")).unwrap();
    std::fs::rename(space.file("v3"), space.file("v2")).unwrap();
    wait_for("THREE");
    child.kill().unwrap();
    child.wait().unwrap();
}

const FAILS: &str = "module tb; int seen = 0; initial begin #1 seen = 5; #1 $fatal(1, \"bad point\"); end endmodule";

#[test]
fn a_failed_runs_waveform_is_written_up_to_the_failure() {
    let space = Space::new();
    space.write("tb.sv", FAILS);
    for _ in 0..2 {
        let run = space.run("tb.sv --to vcd --through dump-bench");
        assert_eq!(run.code, 1);
        assert_names(&run.stdout, &["seen", "b101 "]);
    }
    for (flags, file) in [("--to fst", "w.fst"), ("--to wave-page", "w.html")] {
        space.refuses(&format!("tb.sv {flags} -o {file}"), &["bad point"]);
        assert!(space.file(file).metadata().unwrap().len() > 0);
    }
    space.refuses("tb.sv -o tb.log", &["bad point"]);
    assert!(!space.file("tb.log").exists());
}

#[test]
fn a_bench_that_reports_an_error_or_stops_fails_under_icarus() {
    if !have("iverilog") {
        return;
    }
    let space = Space::new();
    for statement in ["$error(\"wrong\");", "assert (m[0] === 1);", "$stop;", "$readmemh(\"absent.hex\", m);"] {
        space.write("tb.sv", format!("module tb; reg m [0:0]; initial begin $write(\"x\"); {statement} end endmodule"));
        space.refuses("tb.sv --to bench-log --through icarus-bench", &["icarus-bench"]);
    }
    space.write("tb.sv", "module tb; initial $warning(\"no ERROR: here\"); endmodule");
    space.ok("tb.sv --to bench-log --through icarus-bench");
}
