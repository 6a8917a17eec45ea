//! Tags, forward, backward and late.

use std::sync::Arc;

use super::{Project, assert_mentions, draw, parse_goal, shown};
use crate::{Build, Error};

const COMPILER: &str = r#"
    state code { extensions = ["c"]; }
    state object { extensions = ["o"]; tags = { debug = false; level = 0; }; }
    state fat = object { debug = true; };
    state report { extensions = ["r"]; }
    state profile { extensions = ["p"]; }
    option level : Int = 1;
    op compile (src : code) -> (out : object { debug = any; level = config.level; }) { run = `cc ${out.debug}`; }
    op compile-fat = compile { debug = true; } { cost = 2; };
    op tune (src : object) -> (out : object { level = src.level + 10; }) { run = `tune`; }
    op size (src : object) -> (out : report) { when = src.level < 20; run = `size ${src.level}`; }
    op measure (src : fat) -> (out : profile) { run = `measure`; }
"#;

#[test]
fn tags_go_forward_and_when_reads_them() {
    let mut project = Project::new(COMPILER);
    assert_eq!(project.actions("x.c >report +tune"), "compile: [cc][false]\ntune: [tune]\nsize: [size][11]\n");
    assert_eq!(project.actions("x:object{level=7} >report"), "size: [size][7]\n");
    project.set(&[("level", "30")]);
    assert_mentions(&project.refusal("x.c >report"), &["size"]);
}

#[test]
fn a_demand_goes_back_to_the_any() {
    let project = Project::new(COMPILER);
    assert_eq!(project.actions("x.c >profile +tune"), "compile: [cc][true]\ntune: [tune]\nmeasure: [measure]\n");
    assert_eq!(project.actions("x.c >object{debug=true}"), "compile: [cc][true]\n");
    assert_eq!(project.actions("x.c >report +compile-fat"), "compile-fat: [cc][true]\nsize: [size][1]\n");
    assert_mentions(&project.refusal("x.o >profile"), &["debug"]);
    assert_mentions(&project.refusal("x.c >object{debgu=true}"), &["did you mean `debug`"]);
    assert_mentions(&project.refusal("x.c >object{level=high}"), &["level", "Int"]);
}

#[test]
fn a_direct_call_demands_too() {
    let project = Project::new(&format!(
        "{COMPILER}
        let tuned = (ops.tune {{ src = (ops.compile {{ src = code ./x.c; }}).out; }}).out;
        target good = (ops.measure {{ src = tuned; }}).out;
        target bad = (ops.measure {{ src = object ./x.o; }}).out;"
    ));
    assert_eq!(project.eval("{ inherit (tuned) debug level; }"), "{ debug = false; level = 11; }");
    assert_eq!(project.actions("build good"), "compile: [cc][true]\ntune: [tune]\nmeasure: [measure]\n");
    assert_mentions(&project.refusal("build bad"), &["demands `debug = true`", "build.fud:"]);
}

const LOOP: &str = r#"
    state seed { extensions = ["seed"]; }
    state number { extensions = ["n"]; tags = { value = 0; steps = 0; }; }
    state answer { extensions = ["ans"]; }
    let number-in = file: toInt (readFile file);
    op read (src : seed) -> (out : number { value = number-in out; }) { run = `cp ${src} ${out}`; }
    op halve (src : number) -> (out : number { value = number-in out; steps = src.steps + 1; }) {
      when = src.value > 1;
      run = `halve ${src}`;
    }
    op finish (src : number) -> (out : answer) { when = src.value <= 1; run = `finish ${src.steps}`; }
    target both = map (path: derive { from = seed path; to = answer; }) [./x.seed, ./y.seed];
"#;

/// Lowers a goal to its end, as if the files awaited in each round held `result(round)`.
fn finished(project: &mut Project, goal: &str, result: fn(usize) -> &'static str) -> Result<Arc<Build>, Error> {
    project.workspace.refresh();
    let mut round = 0;
    loop {
        let build = project.workspace.lower(&parse_goal(goal))?;
        if build.awaited.is_empty() {
            return Ok(build);
        }
        build.awaited.iter().for_each(|awaited| project.workspace.resume(awaited, result(round).as_bytes()));
        round += 1;
    }
}

#[test]
fn late_tags_make_a_loop_whose_length_depends_on_the_data() {
    let mut project = Project::new(LOOP);
    let plan = shown(project.workspace.plan(&parse_goal("x.seed >answer")));
    assert_eq!((plan.waits, plan.steps.len(), plan.outputs.len()), (true, 1, 0));
    let build = shown(finished(&mut project, "x.seed >answer", |round| ["4\n", "2\n", "1\n"][round]));
    let halved = "read: [cp][<x.seed>][<out.n>]\nhalve: [halve][<#0.0>]\nhalve: [halve][<#1.0>]\nfinish: [finish][2]\n";
    assert_eq!(draw(&build), halved);
    assert_eq!(shown(finished(&mut project, "x.seed >answer", |_| "1")).graph.len(), 2);
}

#[test]
fn the_loops_of_a_sweep_wait_together() {
    let mut project = Project::new(LOOP);
    assert_eq!(project.lower(&parse_goal("build")).awaited.len(), 2);
    assert_eq!(shown(finished(&mut project, "build", |round| ["2", "1"][round])).outputs.len(), 2);
}

#[test]
fn an_endless_loop_and_a_bad_result_name_their_op() {
    let mut project = Project::new(LOOP);
    project.set(&[("plan.max_rounds", "3")]);
    shown(finished(&mut project, "x.seed >answer", |round| ["8", "4", "2", "1"][round]));
    let endless = finished(&mut project, "x.seed >answer", |_| "2").unwrap_err();
    assert_mentions(&endless.to_string(), &["`halve`", "3 rounds", "plan.max_rounds"]);
    let garbled = finished(&mut project, "x.seed >answer", |_| "many").unwrap_err();
    assert_mentions(&garbled.to_string(), &["\"many\"", "op `read`"]);
}

#[test]
fn a_command_may_wait_for_an_inputs_text_but_not_for_its_own() {
    let mut project = Project::new(&format!(
        "{LOOP}
        state copy {{ }} state knot {{ }}
        op quote (src : number) -> (out : copy) {{ run = `say ${{readFile src}}`; }}
        op tie (src : seed) -> (out : knot) {{ run = `say ${{readFile out}}`; }}"
    ));
    let build = shown(finished(&mut project, "x.seed >copy", |_| "7"));
    assert_mentions(&draw(&build), &["quote: [say][7]"]);
    assert_mentions(&project.refusal("x.seed >knot"), &["its own output", "`tie`"]);
}

#[test]
fn a_tag_may_read_a_given_file() {
    let mut project = Project::new(
        r#"
        state a { extensions = ["a"]; } state b { tags = { big = false; }; } state c { }
        op look (src : a) -> (out : b { big = length (lines (readFile src)) > 1; }) { run = `look`; }
        op small (src : b) -> (out : c) { when = !src.big; run = `small`; }
        op large (src : b) -> (out : c) { when = src.big; run = `large`; }"#,
    );
    project.write("x.a", "1\n");
    assert_eq!(project.actions("x.a >c"), "look: [look]\nsmall: [small]\n");
    project.write("x.a", "1\n2\n");
    assert_eq!(project.actions("x.a >c"), "look: [look]\nlarge: [large]\n");
}
