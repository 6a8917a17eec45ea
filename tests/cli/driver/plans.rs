//! The modes that show a plan, and the replay of a saved one.

use super::{listing, texts};
use crate::space::assert_names;

#[test]
fn a_plan_has_a_line_for_each_step_and_needs_no_options() {
    let space = texts();
    let plan = "sort: a.txt -> text_1.txt\naddress: text_1.txt -> to.letter\n";
    assert_eq!(space.ok("a.txt --through sort -o to.letter -m plan"), plan);
    assert!(space.ok("a.txt b.txt --to pair -m plan").ends_with("join: loud_1.loud, loud_2.loud -> pair_1.pair\n"));
    assert_eq!(space.ok("build -m plan"), "shout: a.txt -> out/both/0.loud\nshout: b.txt -> out/both/1.loud\n");
}

#[test]
fn every_name_of_a_planner_gives_the_same_plan() {
    let space = texts();
    for name in ["legacy", "enumerate", "inductive", "sat"] {
        assert_eq!(space.ok(&format!("a.txt b.txt --to pair --planner {name}")), "B\nA\nX\nZ\nY\n");
    }
}

#[test]
fn looking_at_a_plan_changes_no_file() {
    let space = texts();
    space.write("build.ninja", "mine");
    let before = listing(&space);
    for mode in ["plan", "dot", "cmds", "emit", "emit-json"] {
        space.ok(&format!("a.txt -o a.loud --dir kept --csv times.csv -m {mode}"));
    }
    assert_eq!((listing(&space), space.read("build.ninja")), (before, "mine".into()));
}

#[test]
fn commands_are_listed_on_standard_error() {
    let run = texts().run("a.txt --to loud -m cmds");
    assert_eq!((run.code, &*run.stdout, &*run.stderr), (0, "", "tr a-z A-Z < a.txt > loud_1.loud\n"));
}

#[test]
fn the_graph_marks_the_plan_and_quotes_names() {
    let space = texts();
    space.write("a \"b\".txt", "");
    let dot = space.ok("'a \"b\".txt' --to loud -m dot --no-std");
    let line = |word: &str| dot.lines().find(|line| line.contains(word)).unwrap();
    assert!(dot.starts_with("digraph plan {"));
    assert!(line("shout").contains("penwidth=3") && !line("stamp").contains("penwidth=3"));
    assert_names(&dot, &[r#"a \"b\".txt"#]);
}

#[test]
fn a_plan_with_a_late_tag_is_shown_that_far_and_not_exported() {
    let space = texts();
    let run = space.run("a.txt --to verdict -m plan");
    assert_eq!(run.stdout, "count: a.txt -> count_1.count\n");
    assert_names(&run.stderr, &["`count`"]);
    for mode in ["gen", "emit", "emit-json"] {
        space.refuses(&format!("a.txt --to verdict -m {mode}"), &["`count`", "late"]);
    }
}

#[test]
fn a_saved_plan_replays() {
    let space = texts();
    let plan = space.ok("b.txt a.txt --through sort --bind sort.src=a.txt --to pair -m emit-json");
    assert_names(&plan, &["\"version\": 1"]);
    assert_eq!(space.pipe(&plan, "--planner json").stdout, "X\nZ\nY\nA\nB\n");
    assert_eq!(space.pipe(&plan, "--planner json -m emit-json").stdout, plan);
}

#[test]
fn a_saved_plan_keeps_the_tags_that_were_set_and_chosen() {
    let space = texts();
    let more = "state raw { extensions = [\"raw\"]; }
        op cook (src : raw) -> (out : text { sorted = any; }) { run = `echo ${out.sorted} > ${out}`; }
        op tell (src : text) -> (out : pair) { run = `echo ${src.sorted} > ${out}`; }";
    space.write("more.fud", more);
    space.write("x.raw", "");
    for request in ["x.raw --to 'text{sorted=true}'", "a.txt --from 'text{sorted=true}' --to pair"] {
        let plan = space.ok(&format!("{request} --load more.fud -m emit-json"));
        assert_eq!(space.pipe(&plan, "--planner json --load more.fud").stdout, "true\n");
    }
}

fn plan_of_fud2(steps: &[(&str, &str, &str)]) -> String {
    let assign = |&(op, from, to)| serde_json::json!({ "vars": [to], "value": { "name": op, "args": [from] } });
    let assigns: Vec<_> = steps.iter().map(assign).collect();
    let ast = serde_json::json!({ "assigns": assigns });
    serde_json::json!({ "stdins": [], "stdouts": [], "inputs": ["a.txt"], "outputs": ["r"], "ast": ast }).to_string()
}

#[test]
fn a_plan_saved_by_fud2_replays() {
    let space = texts();
    let run = space.pipe(&plan_of_fud2(&[("sort", "a.txt", "between"), ("shout", "between", "r")]), "--planner json");
    assert_eq!((&*run.stderr, &*space.read("r")), ("", "A\nB\n"));
}

#[test]
fn a_bad_plan_is_refused() {
    let space = texts();
    let cases = [
        ("{\n\"inputs\": 3".into(), "line 2"),
        ("{ \"version\": 2 }".into(), "version 2"),
        (plan_of_fud2(&[("shuot", "a.txt", "r")]), "`shout`"),
        (plan_of_fud2(&[("shout", "nothing", "r")]), "`nothing`"),
        (plan_of_fud2(&[("shout", "a.txt", "s")]), "`r`"),
        (plan_of_fud2(&[("join", "a.txt", "r")]), "`join`"),
        (plan_of_fud2(&[("shout", "a.txt", "s"), ("shout", "s", "r")]), "`loud`"),
        (space.ok("--from text --to loud -m emit-json"), "standard input"),
    ];
    for (plan, word) in cases {
        let run = space.pipe(&plan, "--planner json");
        assert_eq!(run.code, 1, "{plan}");
        assert_names(&run.stderr, &[word]);
    }
}
