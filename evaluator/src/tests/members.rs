//! Tests, and the members of targets.

use super::{Project, STATES, assert_mentions, parse_goal};
use crate::{Build, Goal};

fn project(more: &str) -> Project {
    Project::new(&format!(
        "{STATES}
        option seed : Int = 0;
        option mode : String = \"\";
        op compile (src : a) -> (out : b) {{ run = `cp ${{src}} ${{out}}`; }}
        op run (src : b) -> (out : c) {{ run = `sim ${{config.mode}} ${{config.seed}} ${{src}} ${{out}}`; }}
        let case = seed: derive {{ from = a ./x.a; to = c; set = {{ inherit seed; mode = \"fast\"; }}; }};
        {more}"
    ))
}

fn members(build: &Build) -> Vec<String> {
    build.members().iter().map(ToString::to_string).collect()
}

#[test]
fn members_are_named_with_the_options_that_set_them_apart() {
    let project = project("test smoke = map case [4, 5]; target one = case 6;");
    let build = project.lower(&parse_goal("test"));
    assert_eq!(members(&build), ["smoke.0 (seed = 4)", "smoke.1 (seed = 5)"]);
    let (last, _) = build.graph.iter().last().unwrap();
    assert_eq!(build.purpose(last).unwrap(), "smoke.1 (seed = 5)");
    assert_eq!(members(&project.lower(&parse_goal("build"))), ["one"]);
}

#[test]
fn a_member_is_built_alone() {
    let project = project(r#"target t = { small = [case 1, throw "no"]; "a.b" = [case 2]; };"#);
    let build = project.lower(&parse_goal("build t.small.0 t.a.b t.a.b.0"));
    let paths: Vec<_> = build.outputs.iter().map(|it| it.destination.clone().unwrap().display().to_string()).collect();
    assert_eq!(paths, ["out/t/small/0.c", "out/t/a.b/0.c"]);
    assert!(build.targets.iter().all(|target| !target.is_whole), "the other members' files are not leftovers");
    assert_mentions(&project.refusal("build t.small.1"), &["no", "target `t.small.1`"]);
    assert_mentions(&project.refusal("build t.small.2"), &["`t.small` has no member `2`", "from 0 to 1"]);
    assert_mentions(&project.refusal("build t.smal"), &["did you mean `small`?"]);
}

#[test]
fn a_broken_case_stops_no_other() {
    let project = project(
        r#"op picky (src : a) -> (out : b) { cost = 9; run = `${throw "picky"} ${out}`; }
        let bad = (ops.picky { src = a ./x.a; }).out;
        test t = [throw "no", (ops.run { src = bad; }).out, case 1, (ops.run { src = bad; }).out];"#,
    );
    let build = project.lower(&parse_goal("test"));
    let broken: Vec<_> = build.broken.iter().map(|(name, error)| (&**name, &*error.diagnostics()[0].message)).collect();
    assert_eq!(broken, [("t.0", "no"), ("t.1", "picky"), ("t.3", "picky")]);
    assert_eq!(build.members()[0].name, "t.2");
}

#[test]
fn a_case_that_reads_a_failed_step_is_broken() {
    let mut project = project("test t = [case (toInt (readFile (case 1))), case 2];");
    let first = project.lower(&parse_goal("test"));
    assert!(first.awaited[0].may_fail);
    project.workspace.resume_failed(&first.awaited[0], "it broke");
    let build = project.lower(&parse_goal("test"));
    assert_mentions(&build.broken[0].1.to_string(), &["it broke", "test `t.0`"]);
    assert_eq!(build.outputs.len(), 1);
}

#[test]
fn an_expression_tells_what_it_waits_for() {
    let mut project = project("");
    let text = "toInt (readFile (case 1)) + 1";
    let build = project.lower(&Goal::Value(text.into()));
    project.workspace.resume(&build.awaited[0], b"41");
    assert_eq!(project.eval(text), "42");
}

#[test]
fn the_new_keywords_are_still_names() {
    let project = Project::new("let test = package: package + 1; let packages = { environment = test 1; };");
    assert_eq!(project.eval("test packages.environment"), "3");
}

#[test]
fn a_declaration_hides_a_built_in_name() {
    let project = Project::new(
        "state Environment { } state Decodable { } let keys = 1; let named = n: n + keys;
         let first : Environment -> Decodable -> Environment = a: b: a;
         let file = first (Environment ./a) (Decodable ./b);",
    );
    assert_eq!(project.workspace.check(), []);
    assert_eq!(project.eval("[toString (named 2), baseNameOf file]"), r#"["3", "a"]"#);
}

#[test]
fn a_package_is_a_folder_that_can_be_imported() {
    let mut project = Project::new(
        "package lib { path = ./vendor/lib; } import packages.lib as lib; import ./vendor/more;
         environment eda { conda = [\"yosys\"]; } tool yosys { environment = environments.eda; }",
    );
    project.write("vendor/lib/build.fud", "let width = 8;");
    project.write("vendor/more/build.fud", "let depth = 2;");
    assert_eq!(project.eval("{ a = lib.width * depth; b = packages.lib; }"), "{ a = 16; b = ./vendor/lib; }");
    let error = project.workspace.type_of("packages.lob").unwrap_err().to_string();
    assert_mentions(&error, &["unknown package `lob`", "did you mean `lib`?"]);
    project.write("build.fud", "import packages.absent; let v = 1; package p { tag = \"v${v}\"; }");
    let mistakes: Vec<_> = project.workspace.check().into_iter().map(|it| it.message).collect();
    assert_eq!(mistakes, ["unknown package `absent`", "a package's `tag` must be written out"]);
}
