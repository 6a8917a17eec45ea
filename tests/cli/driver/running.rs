//! The flags that say how to run and what to report.

use std::io::{BufRead, BufReader};

use super::{listing, texts};
use crate::space::assert_names;

#[test]
fn a_failing_tools_text_reaches_standard_error_even_when_quiet() {
    let space = texts();
    let before = listing(&space);
    space.refuses("a.txt --to loud --through fail -q", &["`fail`", "out of order"]);
    assert_eq!(listing(&space), before);
}

#[test]
fn an_output_that_a_tool_leaves_out_is_named_with_its_op() {
    let space = texts();
    space.write("more.fud", "op forget (src : text) -> (report : pair) { run = `cat ${src}`; }");
    space.refuses("a.txt --to pair --load more.fud", &["`forget`", "`report`"]);
}

#[test]
fn an_op_with_no_output_is_said_not_to_fit() {
    let space = texts();
    space.write("more.fud", "op show (src : text) -> () { run = `cat ${src}`; }");
    space.refuses("a.txt --to loud --through show --load more.fud", &["`show`", "it has no output"]);
}

#[test]
fn neither_a_target_nor_a_kept_file_replaces_a_source() {
    let space = texts();
    space.write("out/own.txt", "b\na\n");
    space.write("kept/text_1.txt", "mine\n");
    let more = "target own = (ops.sort { src = text ./out/own.txt; }).out;
        op add (src : text) -> (out : pair) { run = `cat ${src} ${./kept/text_1.txt} > ${out}`; }";
    space.write("more.fud", more);
    space.refuses("build own --load more.fud", &["out/own.txt", "input"]);
    space.refuses("a.txt --through sort --to pair --dir kept --load more.fud", &["text_1.txt", "input"]);
    assert_eq!([space.read("out/own.txt"), space.read("kept/text_1.txt")], ["b\na\n", "mine\n"]);
}

#[test]
fn a_sweep_that_shrinks_leaves_only_what_was_edited_or_is_read() {
    let space = texts();
    let more = "let loudly = file: derive { from = text file; to = loud; };
        target sweep = map (_: { it = loudly ./a.txt; }) (range 0 (toInt (readFile ./size)));
        target reader = loudly ./out/sweep/3/it.loud;";
    space.write("more.fud", more);
    space.write("size", "4");
    space.ok("build sweep both --load more.fud");
    space.write("out/sweep/2/it.loud", "mine");
    space.write("size", "1");
    assert_names(&space.run("build sweep reader --load more.fud").stderr, &["out/sweep/2/it.loud", "left alone"]);
    assert!(!space.file("out/sweep/1").exists());
    let left = ["sweep/0/it", "sweep/2/it", "sweep/3/it", "both/0"].map(|it| space.read(&format!("out/{it}.loud")));
    assert_eq!(left, ["B\nA\n", "mine", "B\nA\n", "B\nA\n"]);
    space.write("size", "0");
    space.ok("build sweep --load more.fud");
    assert!(!space.file("out/sweep/0").exists());
}

#[test]
fn a_long_sweep_keeps_just_its_files_as_it_grows_and_shrinks() {
    let space = texts();
    let more =
        "target sweep = map (_: derive { from = text ./a.txt; to = loud; }) (range 0 (toInt (readFile ./size)));";
    space.write("more.fud", more);
    for size in [300, 256, 129, 128, 400, 3, 260, 260, 0] {
        space.write("size", size.to_string());
        assert_eq!(space.run("build sweep --load more.fud").stderr, "");
        assert_eq!(std::fs::read_dir(space.file("out/sweep")).map_or(0, Iterator::count), size);
    }
}

#[test]
fn a_command_takes_a_list_of_many_thousands() {
    let space = texts();
    let more = r#"let many = map (n: "${n} x") (range 0 20000);
        op plain (src : text) -> (out : pair) { run = `printf '%s\n' a${many}z | cat > ${out}`; }
        op quoted (src : text) -> (out : pair) { run = `set -u; printf '%s\n' 'a${many}z' > ${out}`; }"#;
    space.write("more.fud", more);
    let lines: Vec<_> = (0..20000).map(|n| format!("{n} x")).collect();
    for op in ["plain", "quoted"] {
        let printed = space.ok(&format!("a.txt --to pair --through {op} --load more.fud"));
        assert!(printed == format!("a{}z\n", lines.join("\n")), "{op}");
    }
}

#[test]
fn force_rebuild_runs_every_step_and_deletes_nothing() {
    let space = texts();
    space.ok("a.txt --through stamp -o first.loud --dir kept");
    let first = space.read("first.loud");
    assert_eq!(space.ok("a.txt --through stamp --to loud --dir kept"), first);
    assert_ne!(space.ok("a.txt --through stamp --to loud --dir kept --force-rebuild"), first);
    assert_eq!(space.read("first.loud"), first);
}

#[test]
fn the_files_between_steps_are_kept_on_request() {
    let space = texts();
    let absolute = space.file("kept").display().to_string();
    for (flags, folder) in [("--keep", ".fud2"), (&*format!("--dir '{absolute}'"), "kept")] {
        space.ok(&format!("a.txt --through sort -o new/a.loud {flags}"));
        assert_eq!(space.read(&format!("{folder}/text_1.txt")), "a\nb\n");
    }
    space.write("../config/fud2.toml", "keep_build_dir = true");
    space.ok("b.txt --through sort --to loud");
    assert_eq!(space.read(".fud2/text_1.txt"), "x\ny\nz\n");
}

#[test]
fn verbose_comes_from_the_flag_or_the_config_and_quiet_wins() {
    let space = texts();
    let run = |flags: &str| space.run(&format!("a.txt --to loud --force-rebuild {flags}")).stderr;
    assert_names(&run("-v"), &["tr a-z A-Z"]);
    assert_names(&run("-s verbose=true"), &["tr a-z A-Z"]);
    assert_eq!(run("-qv"), "");
}

#[test]
fn durations_are_written_as_csv() {
    let space = texts();
    space.ok("a.txt --through sort -o '=a,b.loud' --csv times.csv");
    let mut reader = csv::Reader::from_path(space.file("times.csv")).unwrap();
    assert_eq!(reader.headers().unwrap(), vec!["filename", "duration"]);
    let rows: Vec<(String, u64)> = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["text_1.txt", "./=a,b.loud"]);
}

#[test]
fn keep_going_builds_what_does_not_depend_on_the_failure() {
    let space = texts();
    space.refuses("a.txt --through fail -o a.loud -o a.count -j 1 -k", &["`fail`"]);
    assert_eq!(space.read("a.count").trim(), "2");
}

#[test]
fn builds_started_together_in_one_folder_all_succeed() {
    let space = texts();
    let start = |name: &str| space.fud3(&format!("{name}.txt --through sort --to loud --keep")).spawn().unwrap();
    let builds = ["a", "b", "a", "b"].map(start).map(|build| build.wait_with_output().unwrap().stdout);
    assert_eq!(builds, [&b"A\nB\n"[..], b"X\nY\nZ\n", b"A\nB\n", b"X\nY\nZ\n"]);
}

#[test]
fn watch_builds_again_on_each_save_and_outlives_a_mistake() {
    let space = texts();
    let mut child = space.fud3("a.txt -o a.loud --watch").spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut wait_for = |text: &str| {
        while lines.next().expect("it ended").contains("watching").then(|| space.read("a.loud")).as_deref()
            != Some(text)
        {}
    };
    wait_for("B\nA\n");
    space.write("a.txt", "new\n");
    wait_for("NEW\n");
    let description = space.read("build.fud");
    space.write("build.fud", "op broken");
    wait_for("NEW\n");
    space.write("build.fud", description.replace("tr a-z A-Z", "tr n N"));
    wait_for("New\n");
    space.write("more.fud", "op hush (src : text) -> (out : loud) { cost = 0; run = `echo hush > ${out}`; }");
    space.write("fud3.toml", "plugins = [\"more.fud\"]");
    wait_for("hush\n");
    child.kill().unwrap();
    child.wait().unwrap();
}
