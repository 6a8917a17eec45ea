//! Requests, targets, options and saved plans.

use std::sync::Arc;

use super::{Project, STATES, assert_mentions, draw, parse_goal, shown};
use crate::{ErrorKind, FileRef, Goal, Steps};

fn project(more: &str) -> Project {
    Project::new(&format!(
        r#"{STATES}
        option level : Int = 1;
        op one (src : a) -> (out : b) {{ run = `one ${{config.level}} ${{src}}`; }}
        op two (src : b) -> (out : c) {{ run = `two ${{src}}`; }}
        {more}"#
    ))
}

#[test]
fn targets_land_under_out_by_index_and_field() {
    let project = project(
        "
        let at = level: derive { from = a ./x.a; to = b; set = { inherit level; }; };
        target sweep = map at [5, 6];
        target named = { given = a ./x.a; more.deep = [at 5]; };",
    );
    let build = project.lower(&parse_goal("build"));
    let places: Vec<_> =
        build.outputs.iter().map(|output| output.destination.as_ref().unwrap().to_str().unwrap()).collect();
    assert_eq!(places, ["out/sweep/0.b", "out/sweep/1.b", "out/named/given.a", "out/named/more/deep/0.b"]);
    assert_eq!(draw(&build), "one: [one][5][<x.a>]\none: [one][6][<x.a>]\n");
    assert_mentions(&project.refusal("build swep"), &["did you mean `sweep`"]);
    let typed = project.lower(&Goal::Expression("at 7".into()));
    assert_eq!(typed.outputs[0].destination.as_ref().unwrap().to_str(), Some("out/result.b"));
}

#[test]
fn a_field_cannot_lead_out_of_the_output_folder() {
    let project = project(r#"target t = { "../x" = a ./x.a; };"#);
    assert_mentions(&project.refusal("build"), &["`../x`"]);
}

#[test]
fn a_sweep_shares_one_rule_unless_the_body_looks_at_the_file() {
    let project = project(
        r#"
        op named (src : a) -> (out : b) { cost = 2; run = `named ${stem src}`; }
        let over = through: map (path: derive { from = a path; to = b; inherit through; }) [./x.a, ./y.a];
        target plain = over [];
        target by-name = over [ops.named];"#,
    );
    let build = project.lower(&parse_goal("build plain"));
    assert!(Arc::ptr_eq(&build.graph[build.steps[0]].rule, &build.graph[build.steps[1]].rule));
    assert_eq!(project.actions("build by-name"), "named: [named][x]\nnamed: [named][y]\n");
}

#[test]
fn a_shared_rule_is_not_reused_for_other_tags() {
    let project = project(
        "
        state d { tags = { n = 0; }; } state d1 = d { n = 1; };
        op say (src : d) -> (out : c) { run = `say ${src.n}`; }
        target t = map (src: (ops.say { inherit src; }).out) [d ./x, d1 ./x, d ./y];",
    );
    assert_eq!(project.actions("build"), "say: [say][0]\nsay: [say][1]\nsay: [say][0]\n");
}

#[test]
fn a_body_may_use_another_op_as_a_step_of_its_own() {
    let project = project(
        "
        state d { }
        op outer (src : a) -> (out : d) { run = `outer ${derive { from = src; to = c; }}`; }
        target t = map (path: derive { from = a path; to = d; set.level = 3; }) [./x.a, ./y.a];",
    );
    let for_file =
        |name, at: usize| format!("one: [one][3][<{name}>]\ntwo: [two][<#{at}.0>]\nouter: [outer][<#{}.0>]\n", at + 1);
    assert_eq!(project.actions("build"), for_file("x.a", 0) + &for_file("y.a", 3));
}

#[test]
fn one_error_names_every_option_that_is_missing() {
    let mut project = Project::new(&format!(
        r#"{STATES}
        ## Where it is.
        option p : Path; option q : Int; option r : String; option guarded : Int; option unused : Int;
        option under : Path = config.p + "/x";
        op one (src : a) -> (out : b) {{ run = `one ${{config.under}} ${{config.guarded or 0}} ${{config ? unused}}`; }}
        op two (src : b) -> (out : c) {{ run = `two ${{config.q}} ${{toInt config.r}}`; }}"#
    ));
    let error = project.workspace.lower(&parse_goal("x.a >c")).unwrap_err();
    assert_eq!(*error.kind(), ErrorKind::MissingOptions(vec!["p".into(), "q".into(), "r".into()]));
    assert_mentions(&error.to_string(), &["-s p=… -s q=…", "`p`: Where it is."]);
    assert_eq!(shown(project.workspace.plan(&parse_goal("x.a >c"))).steps.len(), 2);
    project.set(&[("p", "dir/"), ("q", "0x10"), ("r", "7")]);
    assert_eq!(project.actions("x.a >c"), "one: [one][<dir/x>][0][false]\ntwo: [two][16][7]\n");
}

#[test]
fn settings_are_checked_against_their_declarations() {
    let mut project = project("");
    project.set(&[("level", "two"), ("levle", "2")]);
    let shown: String = project.workspace.check_options().iter().map(|it| fud3_lang::render(it, false)).collect();
    assert_mentions(&shown, &["`level` takes Int", "`levle`", "did you mean `level`"]);
    assert_mentions(&project.refusal("x.a >b"), &["`level` takes Int"]);
}

#[test]
fn a_preferred_op_wins_over_a_cheaper_one() {
    let mut project = project("op dear (src : a) -> (out : b) { cost = 5; run = `dear`; }");
    project.set(&[("plan.prefer", "dear")]);
    assert_eq!(project.actions("x.a >b"), "dear: [dear]\n");
    project.set(&[("plan.prefer", "daer")]);
    assert_mentions(&project.refusal("x.a >b"), &["did you mean `dear`"]);
}

#[test]
fn wrong_names_in_a_request_are_explained() {
    let project = project("op pair (left : b, right : b) -> (out : a) { run = `pair ${left} ${right}`; }");
    assert_eq!(project.actions("p.b q.b >a @pair.left=./q.b"), "pair: [pair][<q.b>][<p.b>]\n");
    for (goal, word) in [
        ("x.a >c +tow", "did you mean `two`"),
        ("x.a >c +b", "`two` and `pair`"),
        ("x.a >two", "--through two"),
        ("x.zip >c", "--from"),
        ("x.a >c{", "TAG=VALUE"),
        ("p.b q.b >a @pair.lift=q.b", "`left` or `right`"),
        ("p.b q.b >a @pair.left=r.b", "`p.b` and `q.b`"),
        ("p.b q.b >a @pair", "OP.PORT=SOURCE"),
    ] {
        assert_mentions(&project.refusal(goal), &[word]);
    }
}

#[test]
fn the_longest_extension_counts_and_case_does_not_have_to_match() {
    let project =
        project(r#"state packed { extensions = ["tar.a"]; } op unpack (src : packed) -> (out : b) { run = `tar`; }"#);
    assert_eq!(project.actions("x.tar.a >b"), "unpack: [tar]\n");
    assert_eq!(project.actions("v1.2.A >b"), "one: [one][1][<v1.2.A>]\n");
}

#[test]
fn a_plan_replays_to_the_same_actions() {
    let project = Project::new(
        r#"
        state a { extensions = ["a"]; tags = { note = ""; }; } state b { tags = { mode = "x"; }; } state c { }
        op one (src : a) -> (out : b { mode = any; }) { run = `one ${src.note} ${out.mode}`; }
        op two (src : b { mode = "y, z"; }) -> (out : c) { run = `two ${src}`; }"#,
    );
    let goal = r#"x:a{note="p,\"q\""} >c"#;
    let plan = shown(project.workspace.plan(&parse_goal(goal)));
    let calls = plan.steps.into_iter().map(|step| step.call).collect();
    let mut steps = Steps { inputs: plan.inputs, calls, outputs: plan.outputs };
    assert_eq!(project.actions(goal), "one: [one][p,\"q\"][y, z]\ntwo: [two][<#0.0>]\n");
    assert_eq!(draw(&project.lower(&Goal::Steps(steps.clone()))), project.actions(goal));
    steps.calls[0].inputs[0] = FileRef::Output { step: 1, port: 0 };
    assert_mentions(&project.workspace.lower(&Goal::Steps(steps)).unwrap_err().to_string(), &["no earlier step"]);
}
