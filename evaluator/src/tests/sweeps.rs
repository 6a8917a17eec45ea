//! What a sweep needs: made files as options, list ports, parameters, maps, and failures as values.

use std::time::Duration;

use expect_test::expect;

use super::{Project, STATES, assert_mentions, parse_goal};
use crate::{Build, Format, Goal};

const OPS: &str = r#"
    option seed : Int = 0;
    option data : Path;
    option files : [Path] = [];
    op make (n : Int) -> (out : b) { run = `make ${n} ${out}`; }
    op compile (src : a) -> (out : b) { run = `cc ${src} ${out}`; }
    op run (src : b) -> (out : c) {
      run = `run ${config.seed} ${src} ${optional (config ? data) config.data} ${config.files} ${out}`;
    }
    let made = n: (ops.make { inherit n; }).out;
    let run = set: derive { from = a ./x.a; to = c; set = { seed = set; }; };
"#;

fn project(more: &str) -> Project {
    Project::new(&format!("{STATES}{OPS}{more}"))
}

fn awaited(project: &Project, expression: &str) -> std::sync::Arc<Build> {
    project.lower(&Goal::Value(expression.into()))
}

#[test]
fn a_made_file_is_a_path_option_and_a_dependency() {
    let project = project(
        r#"target t = derive {
          from = a ./x.a;
          to = c;
          set = { data = made 1; files = [made 2 |> named "fw.hex", ./y.a, a ./z.a, named "n" (toFile "m" "")]; };
        };"#,
    );
    expect![[r#"
        compile: [cc][<x.a>][<out.b>]
        make: [make][1][<out.b>]
        make: [make][2][<out.b>]
        named: [<tool cp>][-RL][--][<#2.0>][<fw.hex>]
        run: [run][0][<#0.0>][<#1.0>][<#3.0>][<y.a>][<z.a>][<literal n>][<out.c>]
    "#]]
    .assert_eq(&project.actions("build"));
}

#[test]
fn a_plan_lists_the_steps_behind_its_options() {
    for (to, ops) in [("c", &["make", "compile", "run"][..]), ("b", &["make", "compile"])] {
        let project = project(&format!("target t = derive {{ from = a ./x.a; to = {to}; set.data = made 1; }};"));
        let plan = project.workspace.plan(&parse_goal("build")).unwrap();
        assert_eq!(plan.steps.iter().map(|step| &step.call.op).collect::<Vec<_>>(), ops);
        let build = project.lower(&parse_goal("build"));
        assert_eq!(build.steps.iter().map(|&action| &*build.graph[action].rule.op).collect::<Vec<_>>(), ops);
    }
}

#[test]
fn a_renamed_file_can_feed_a_port_and_be_read() {
    let mut project =
        project(r#"let renamed = named "y.a" (made 1); target t = derive { from = a renamed; to = b; };"#);
    expect![[r#"
        make: [make][1][<out.b>]
        named: [<tool cp>][-RL][--][<#0.0>][<y.a>]
        compile: [cc][<#1.0>][<out.b>]
    "#]]
    .assert_eq(&project.actions("build"));
    let build = awaited(&project, "readFile renamed");
    project.workspace.resume(&build.awaited[0], b"text");
    assert_eq!(project.eval("[readFile renamed, baseNameOf renamed]"), r#"["text", "y.a"]"#);
}

#[test]
fn a_parameter_that_is_set_from_a_path_can_still_be_added_to() {
    let project =
        project(r#"let f = dir: derive { from = a ./x.a; to = c; set = { data = dir; files = [dir + "/x"]; }; };"#);
    assert_eq!(project.workspace.type_of("f").unwrap().to_string(), "Path -> c");
}

#[test]
fn list_ports_and_parameters() {
    let project = project(
        r#"state obj { tags = { debug = false; }; }
        op build (src : a) -> (out : obj { debug = any; }) { run = `build ${out.debug} ${src}`; }
        op link (objects : [obj { debug = true; }], script : Path, last : a, entry : String = "seed${config.seed}")
          -> (out : c) { run = `ld ${entry} ${script} ${objects} ${last} ${out}`; }
        let objects = map (path: (ops.build { src = a path; }).out) [./1.a, ./2.a];
        target t = [
          (ops.link { inherit objects; script = made 1; last = a ./3.a; }).out,
          (ops.link { objects = []; script = ./s.ld; last = a ./3.a; entry = "main"; }).out,
        ];"#,
    );
    expect![[r#"
        build: [build][true][<1.a>]
        build: [build][true][<2.a>]
        make: [make][1][<out.b>]
        link: [ld][seed0][<#2.0>][<#0.0>][<#1.0>][<3.a>][<out.c>]
        link: [ld][main][<s.ld>][<3.a>][<out.c>]
    "#]]
    .assert_eq(&project.actions("build"));
    assert_mentions(&project.refusal("x.a >b +make"), &["`make` cannot be planned with", "parameter `n`"]);
    let error = project.workspace.type_of("ops.link { objects = []; last = a ./3.a; }").unwrap_err();
    assert_mentions(&error.to_string(), &["lacks `script`"]);
}

#[test]
fn the_planner_gives_a_list_port_one_file_and_parameters_their_defaults() {
    let project = Project::new(&format!(
        "{STATES} op pack (all : [a], level : Int = 3) -> (out : b) {{ when = level > 0; run = `pack ${{level}} ${{all}}`; }}"
    ));
    assert_eq!(project.actions("x.a >b"), "pack: [pack][3][<x.a>]\n");
}

#[test]
fn a_map_is_a_target_with_named_members() {
    let project = project(r#"target t = genMap run [4, 8]; target u = ["small": run 1, "n${2}": run 2];"#);
    let build = project.lower(&parse_goal("build t u.n2"));
    let members: Vec<_> = build.members().iter().map(ToString::to_string).collect();
    assert_eq!(members, ["t.4 (seed = 4)", "t.8 (seed = 8)", "u.n2 (seed = 2)"]);
    assert_eq!(build.outputs[0].destination.as_deref(), Some("out/t/4.c".as_ref()));
    assert_eq!(project.eval(r#"[u.small == run 1, u ? large, (["a": 1].b or 2) == 2]"#), "[true, false, true]");
    let twice = project.workspace.eval("genMap id [1, 1]", Format::Text).unwrap_err();
    assert_mentions(&twice.to_string(), &["the key \"1\" twice"]);
}

#[test]
fn steps_that_read_no_differing_option_are_one_action() {
    let project = project("test t = map run (range 0 100);");
    let build = project.lower(&parse_goal("test"));
    assert_eq!(build.graph.len(), 101);
    let (compile, _) = build.graph.iter().next().unwrap();
    assert_eq!(build.purpose(compile).unwrap(), "t");
}

#[test]
fn a_default_that_reads_another_option_is_not_shared_between_configs() {
    let project = project(
        r#"option twice : Int = 2 * config.seed;
        op one (src : a) -> (out : b) { cost = 0; run = `one ${config.twice}`; }
        op two (src : b) -> (out : c) { cost = 0; run = `two ${config.twice}`; }
        target t = map run [1, 2];"#,
    );
    assert_eq!(project.actions("build"), "one: [one][2]\ntwo: [two][2]\none: [one][4]\ntwo: [two][4]\n");
}

#[test]
fn a_failure_is_a_value() {
    let mut project = project(
        r#"op quote (src : b) -> (out : c) { cost = 9; run = `say ${readFile src}`; }
        let results = map attempt [run 1, run 2, (ops.quote { src = made 3; }).out];
        let table = map (result: if result.ok then "fine" else result.log) results;"#,
    );
    let build = awaited(&project, "table");
    assert!(build.awaited.iter().all(|it| it.may_fail));
    assert_eq!(build.awaited.iter().map(|it| it.needs_text).collect::<Vec<_>>(), [false, false, true]);
    project.workspace.resume(&build.awaited[0], b"");
    project.workspace.resume_failed(&build.awaited[1], "bad seed");
    project.workspace.resume_failed(&build.awaited[2], "bad input");
    assert!(awaited(&project, "table").awaited.is_empty());
    assert_eq!(project.eval("table"), r#"["fine", "bad seed", "bad input"]"#);
}

#[test]
fn the_files_that_a_table_reads_are_built_in_one_round() {
    let project = project("let files = map made [1, 2, 3, 4]; let size = file: toInt (readFile file);");
    for expression in [
        "map size files",
        "sum (map size files)",
        "unlines (map readFile files)",
        r#"foldl (text: file: text + "${size file}") "" files"#,
        "filter (file: size file > 1) files",
        "sortOn size files",
        "sort (a: b: size a < size b) files",
        "maximum (map size files)",
        r#"toCSV ["n"] (map (file: { n = size file; }) files)"#,
        r#""${size (made 1)} ${size (made 2) + size (made 3)} ${min (size (made 4)) 0}""#,
        "toJSON (genMap (n: (readJSON (made n)).area + 1) [1, 2, 3, 4])",
    ] {
        assert_eq!(awaited(&project, expression).awaited.len(), 4, "{expression}");
    }
    assert_eq!(awaited(&project, "any (file: size file > 1) files").awaited.len(), 1, "the rest may not be needed");
}

#[test]
fn a_shared_value_that_waits_is_evaluated_once() {
    let project = project("let double = n: x: if n == 0 then x else double (n - 1) (x + x);");
    assert_eq!(awaited(&project, "double 60 (toInt (readFile (made 1)))").awaited.len(), 1);
}

#[test]
fn a_time_limit_holds_for_each_step() {
    let project = project("target t = timeLimit 2 (run 1); target u = timeLimit 0 t;");
    let limits = |goal| project.lower(&parse_goal(goal)).graph.iter().map(|it| it.1.rule.timeout).collect::<Vec<_>>();
    assert_eq!(limits("build t"), [Some(Duration::from_secs(2)); 2]);
    assert_eq!(limits("build u"), [None; 2]);
}

#[test]
fn a_string_cannot_hold_a_file_that_has_no_path() {
    let project = project("");
    for expression in [
        "toString (made 1)",
        r#"toString (toFile "a" "b")"#,
        "toJSON { all = [made 1]; }",
        "toString `cat ${made 1}`",
        r#"toString (named "b" ./a)"#,
        r#"toCSV ["f"] [{ f = made 1; }]"#,
    ] {
        let error = project.workspace.eval(expression, Format::Text).unwrap_err();
        assert_mentions(&error.to_string(), &["cannot be turned into a string"]);
    }
    assert_eq!(project.eval("toString (a ./x.a)"), r#""a ./x.a""#);
}

#[test]
fn an_option_that_no_step_reads_gets_a_warning() {
    let project = project(
        r#"option fast : Bool = false;
        op quick (src : a) -> (out : b) { when = config.fast; cost = 0; run = `quick`; }
        target unread = map (seed: derive { from = a ./x.a; to = b; set = { inherit seed; fast = true; }; }) [1, 2];
        let either = to: derive { from = a ./x.a; inherit to; set.seed = 1; };
        target some = { short = either b; long = either c; };
        target all = map run [1, 2];"#,
    );
    let warnings =
        |goal| project.lower(&parse_goal(goal)).warnings.iter().map(|it| it.message.clone()).collect::<Vec<_>>();
    assert_eq!(warnings("build unread"), ["no step reads the option `seed`, so setting it has no effect"]);
    assert_eq!(warnings("build some all"), [""; 0]);
}

#[test]
fn lists_are_joined_and_cut_without_copying() {
    let project = Project::new("let total = list: if length list == 0 then 0 else head list + total (tail list);");
    let grown = "foldl (a: x: a ++ [last a + 1]) [0] (range 0 30000)";
    assert_eq!(project.eval(&format!("let all = {grown}; in [sum all, total all]")), "[450015000, 450015000]");
    let mixed = "foldl (a: x: if x % 2 == 0 then a ++ [x] else [x] ++ a) [] (range 0 40)";
    let expected = "reverse (filter (x: x % 2 == 1) (range 0 40)) ++ filter (x: x % 2 == 0) (range 0 40)";
    assert_eq!(project.eval(&format!("map (elemAt ({mixed})) (range 0 40) == {expected}")), "true");
    for (start, double) in [("[1]", "a ++ a"), ("\"x\"", "a + a")] {
        let error = project.workspace.eval(&format!("foldl (a: x: {double}) {start} (range 0 99)"), Format::Text);
        assert_mentions(&error.unwrap_err().to_string(), &["would"]);
    }
}
