//! Projects that import others, and mistakes that stop only what uses them.

use super::{Project, STATES, assert_mentions};
use crate::{Layers, Setting};

/// A parent of two projects that share `lib.fud`, and each have an op `lint`.
fn siblings(parent: &str) -> Project {
    let mut project = Project::new(&format!("import ./x as x; import ./y as y; import ./lib.fud; {parent}"));
    let shared = "option level : Int = 0; let check = path: derive { from = a path; to = b; };";
    project.write("lib.fud", &format!("{STATES}{shared}"));
    for (name, cost) in [("x", 2), ("y", 1)] {
        let text = format!(
            "import ../lib.fud;
            option own : Int = 0;
            op lint (src : a) -> (out : b) {{ cost = {cost}; run = `{name} ${{config.level}} ${{config.own}}`; }}
            target t = check ./in.a;"
        );
        project.write(&format!("{name}/build.fud"), &text);
    }
    project
}

#[test]
fn a_target_is_planned_with_its_own_projects_ops() {
    let project = siblings("target both = [x.t, y.t, check ./in.a];");
    assert_eq!(project.workspace.check(), []);
    assert_eq!(project.actions("build x.t"), "lint: [x][0][0]\n");
    assert_eq!(project.actions("build both"), "lint: [x][0][0]\nlint: [y][0][0]\nlint: [y][0][0]\n");
    assert_eq!(project.actions("in.a >b +x.lint"), "lint: [x][0][0]\n");
}

#[test]
fn an_op_of_two_projects_is_named_with_its_module() {
    let project =
        siblings("op first = x.ops.lint; target t = derive { from = a ./in.a; to = b; through = [x.ops.lint]; };");
    assert_eq!(project.actions("build t"), "lint: [x][0][0]\n");
    let error = project.workspace.type_of("ops.lint").unwrap_err().to_string();
    assert_mentions(&error, &["several imported projects", "`x.ops.lint` or `y.ops.lint`"]);
}

#[test]
fn a_parents_op_hides_its_imports_but_not_from_them() {
    let project = siblings("op lint (src : a) -> (out : b) { cost = 5; run = `parent`; } target t = check ./in.a;");
    assert_eq!(project.actions("build t x.t"), "lint: [parent]\nlint: [x][0][0]\n");
}

#[test]
fn a_target_has_its_own_projects_config() {
    let mut project = siblings("target t = derive { from = a ./in.a; to = b; through = [x.ops.lint]; };");
    project.write("x/fud3.toml", "level=1 own=2");
    let read = |_: &std::path::Path, text: &str| {
        Ok(text.split(' ').filter_map(|it| it.split_once('=')).map(|(key, value)| (key.into(), value.into())).collect())
    };
    project.set(&[("level", "7")]);
    let user_settings = vec![("level".to_owned(), Setting::Int(9))];
    project.workspace.set_layers(Layers { project: vec!["level".into()], user: Vec::new(), user_settings }, read);
    assert_eq!(project.actions("build x.t y.t t"), "lint: [x][1][2]\nlint: [y][9][0]\nlint: [x][7][2]\n");
    project.workspace.set_layers(Layers::default(), read);
    assert_eq!(project.actions("build x.t"), "lint: [x][7][2]\n", "the command line holds everywhere");
}

#[test]
fn a_mistake_stops_only_what_uses_it() {
    let mut project = siblings(
        "target good = x.t;
        let slip = 1 + true;
        target typo = nosuch;
        target user = seq slip x.t;
        test unparsed = (;
        target mended = [x.t x.t];",
    );
    assert_eq!(project.actions("build good"), "lint: [x][0][0]\n");
    assert_eq!(project.eval("1 + 1"), "2");
    assert!(!project.refusal("build user").contains("nosuch"));
    assert_mentions(&project.refusal("build"), &["nosuch", "cannot be added"]);
    assert_mentions(&project.refusal("test"), &["expected an expression"]);

    project.write("y/build.fud", "op lint (src : nosuch) -> (out : nosuch) { run = `y`; }");
    assert_eq!(project.actions("build x.t"), "lint: [x][0][0]\n");
    assert_mentions(&project.refusal("in.a >b"), &["unknown state"]);
}
