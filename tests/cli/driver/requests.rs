//! Files, states and streams in a request.

use super::texts;
use crate::space::assert_names;

#[test]
fn a_clean_run_prints_its_result_and_nothing_else() {
    let run = texts().run("a.txt --to=loud");
    assert_eq!((run.code, &*run.stdout, &*run.stderr), (0, "B\nA\n", ""));
}

#[test]
fn standard_input_is_read_for_a_state_with_no_file_or_for_a_dash() {
    let space = texts();
    assert_eq!(space.pipe("q\n", "--from text --to loud").stdout, "Q\n");
    assert_eq!(space.pipe("q\n", "- a.txt --from text --to pair -o -").stdout, "Q\nB\nA\n");
    space.refuses("--from text --from text --to pair", &["standard input"]);
    space.refuses("- --to loud", &["--from"]);
}

#[test]
fn an_open_standard_input_is_left_alone() {
    let space = texts();
    let mut child = space.fud3("a.txt --to text --through sort").spawn().unwrap();
    let _open = child.stdin.take();
    assert_eq!(child.wait_with_output().unwrap().stdout, b"a\nb\n");
}

#[test]
fn an_input_may_be_a_pipe() {
    assert_eq!(texts().pipe("q\n", "/dev/stdin --from text --to loud").stdout, "Q\n");
}

#[test]
fn an_output_may_be_a_device() {
    assert_eq!(texts().ok("a.txt --to loud -o /dev/stdout"), "B\nA\n");
}

#[test]
fn a_file_and_standard_output_get_the_same_bytes_when_a_state_occurs_twice() {
    let space = texts();
    space.ok("b.txt --through sort --through reverse -o 'new folder/text_1.txt' --dir 'new folder'");
    assert_eq!(space.read("new folder/text_1.txt"), "z\ny\nx\n");
    assert_eq!(space.ok("b.txt --through sort --through reverse --to text"), "z\ny\nx\n");
}

#[test]
fn several_inputs_and_outputs() {
    let space = texts();
    assert_eq!(space.ok("b.txt a.txt --to pair"), "X\nZ\nY\nB\nA\n");
    space.ok("a.txt b.txt -o a.loud -o b.loud");
    assert_eq!([space.read("a.loud"), space.read("b.loud")], ["B\nA\n", "X\nZ\nY\n"]);
}

#[test]
fn a_bind_overrides_the_order_of_the_files() {
    let space = texts();
    space.write("p.loud", "P");
    space.write("q.loud", "Q");
    assert_eq!(space.ok("p.loud q.loud --to pair --bind join.left=./q.loud"), "QP");
}

#[test]
fn a_choice_that_nobody_can_be_asked_about_gets_a_warning() {
    let space = texts();
    let run = space.run("a.txt b.txt -o r.loud -o r.count");
    assert_names(&run.stderr, &["warning", "--bind shout.src=a.txt", "b.txt"]);
    assert_eq!(space.read("r.loud"), "B\nA\n");
    assert_eq!(space.run("a.txt b.txt -o r.loud -o r.count --bind shout.src=b.txt").stderr, "");
    assert_eq!(space.read("r.count").trim(), "2");
}

#[test]
fn a_choice_that_a_derive_leaves_open_gets_one_warning() {
    let space = texts();
    space.write(
        "more.fud",
        "op quote (first : loud, second : count) -> (out : letter) { run = `cat ${first} ${second} > ${out}`; }
         target mixed = map (it: derive { from = [text it, text ./b.txt]; to = letter; }) [./a.txt, ./c.txt];",
    );
    space.write("c.txt", "c\n");
    let run = space.run("build mixed --load more.fud");
    assert_names(&run.stderr, &["warning", "could be fed by a.txt or b.txt", "ops.shout"]);
    assert_eq!(run.stderr.matches("`shout.src`").count(), 1, "{}", run.stderr);
    assert_eq!(space.run("build both").stderr, "");
}

#[test]
fn tags_are_set_and_demanded_on_the_command_line() {
    let space = texts();
    assert_eq!(space.ok("a.txt --to 'text{sorted=true}'"), "a\nb\n");
    space.refuses("a.txt --to 'text{sortd=true}'", &["sorted"]);
}

#[test]
fn a_late_tag_chooses_the_route() {
    let space = texts();
    assert_eq!([space.ok("a.txt --to verdict"), space.ok("b.txt --to verdict")], ["short\n", "long\n"]);
}

#[test]
fn a_through_op_that_does_not_fit_is_named() {
    let space = texts();
    space.refuses("a.txt --to loud --through address", &["`address`", "letter"]);
    space.refuses("a.txt --to loud --through srot", &["`sort`"]);
    space.refuses("a.txt --to pair --through loud", &["`join`"]);
}

#[test]
fn one_error_names_every_missing_option() {
    texts().refuses("a.txt --to letter", &["letter.to", "letter.from"]);
}

#[test]
fn a_request_that_makes_no_sense_is_refused() {
    let space = texts();
    space.refuses("a.txt", &["--to", "-o"]);
    space.refuses("absent.txt --to loud", &["absent.txt"]);
    space.refuses("a.txt -o x.unknown", &["x.unknown", "--to"]);
    space.refuses("a.txt b.txt -o x.loud -o ./x.loud", &["x.loud", "twice"]);
    space.refuses("a.txt --to loud -s letter.to", &["KEY=VALUE"]);
    space.refuses("a.txt --to loud --frobnicate", &["--frobnicate"]);
    space.refuses("biuld", &["`build`"]);
}

#[test]
fn no_output_replaces_an_input() {
    let space = texts();
    std::os::unix::fs::symlink("a.txt", space.file("link.txt")).unwrap();
    for flags in ["-o a.txt", "-o link.txt", "--to text --csv a.txt", "--to text --trace a.txt"] {
        space.refuses(&format!("a.txt --through sort {flags}"), &["a.txt", "would replace"]);
    }
    space.refuses("a.txt --to loud -o build.fud", &["build.fud", "input"]);
    assert!(space.read("build.fud").contains("state text"));
    assert_eq!(space.read("a.txt"), "b\na\n");
}

#[test]
fn a_reader_that_leaves_early_causes_no_message() {
    let space = texts();
    let mut child = space.fud3("--from text --to loud").spawn().unwrap();
    drop(child.stdout.take());
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), b"q\n").unwrap();
    assert_eq!(child.wait_with_output().unwrap().stderr, b"");
}
