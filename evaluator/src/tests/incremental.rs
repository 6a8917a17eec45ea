//! Which queries run again after a change.

use std::collections::BTreeMap;

use expect_test::expect;
use salsa::Database;
use salsa::plumbing::{AsId, FromId};

use super::{Project, STATES, parse_goal};
use crate::analysis::{Def, defs, user_files};

const OPS: &str = r#"
    state d { extensions = ["d"]; }
    option fast : Bool = true;
    option note : String = "";
    let flags = ["-x"];
    let answer = 6 * 7;
    op one (src : a) -> (out : b) { run = `one ${flags} ${config.note}`; }
    op two (src : b) -> (out : c) { when = config.fast; run = `two ${answer}`; }
    op slow (src : b) -> (out : c) { cost = 2; run = `slow`; }
    op other (src : c) -> (out : d) { run = `other`; }
    target direct = (ops.one { src = a ./x.a; }).out;
    target sweep = map (n: derive { from = a ./${n}.a; to = b; set.note = "${n}"; }) (range 0 50);
"#;

impl Project {
    /// Lowers the goals, and lists the queries that ran, with the declarations that they ran for.
    fn reruns(&self) -> String {
        let db = &self.workspace.db;
        for goal in ["x.a >b", "x.b >c", "build"] {
            self.lower(&parse_goal(goal));
        }
        let executed = std::mem::take(&mut *db.executed.lock().unwrap());
        let known: Vec<_> = user_files(db).files.iter().flat_map(|&file| defs(db, file)).map(AsId::as_id).collect();
        let mut queries = BTreeMap::<_, Vec<_>>::new();
        for key in executed {
            let name = known.contains(&key.key_index()).then(|| Def::from_id(key.key_index()).name(db));
            let query = db.ingredient_debug_name(key.ingredient_index()).into_owned();
            queries.entry(query).or_default().push(name.map_or("*", |name| name));
        }
        queries.into_iter().map(|(query, keys)| format!("{query}: {}\n", keys.join(" "))).collect()
    }
}

fn settled() -> Project {
    let project = Project::new(&format!("{STATES}{OPS}"));
    project.reruns();
    assert_eq!(project.reruns(), "");
    project
}

fn after_edit(old: &str, new: &str) -> String {
    let mut project = settled();
    assert!(OPS.contains(old));
    project.write("build.fud", &format!("{STATES}{}", OPS.replace(old, new)));
    project.reruns()
}

#[test]
fn a_comment_reruns_nothing_past_parsing() {
    assert_eq!(after_edit("op two (", "# A comment.\n## And a doc.\n op   two ("), "module: *\n");
}

#[test]
fn an_edited_body_retypes_only_its_op() {
    expect![[r#"
        infer: other
        module: *
        type_mistakes: other
    "#]]
    .assert_eq(&after_edit("`other`", "`another`"));
}

#[test]
fn an_edited_signature_retypes_its_users_too() {
    expect![[r#"
        evaluated_op: one
        goal_actions: * * *
        infer: one direct
        main_catalog: *
        module: *
        plan: * *
        type_mistakes: one
        user_groups: *
    "#]]
    .assert_eq(&after_edit("one (src : a) -> (out : b)", "one (src : a) -> (out : b, log : d)"));
}

#[test]
fn a_let_with_the_same_value_stops_there() {
    expect![[r#"
        infer: answer
        is_shared: answer
        makes_files: answer
        module: *
        reads_collection: answer
        type_mistakes: answer
        user_groups: *
        value: answer
    "#]]
    .assert_eq(&after_edit("6 * 7", "7 * 6"));
}

#[test]
fn a_new_declaration_retypes_nothing_else() {
    let reruns = after_edit("let flags", "let new = 1; let flags");
    assert!(reruns.contains("infer: new\n") && reruns.contains("type_mistakes: new\n"), "{reruns}");
    assert!(!reruns.contains("plan"), "{reruns}");
}

#[test]
fn an_option_replans_only_the_plans_that_read_it() {
    let mut project = settled();
    project.set(&[("fast", "false")]);
    assert_eq!(project.reruns(), "given_option: *\ngoal_actions: *\nplan: *\n");
    project.set(&[("fast", "false"), ("note", "n")]);
    assert_eq!(project.reruns(), "given_option: *\ngoal_actions: * *\n");
    project.set(&[("fast", "false"), ("note", "n"), ("unknown", "1")]);
    assert_eq!(project.reruns(), "");
}

#[test]
fn a_sweep_plans_once() {
    let reruns = Project::new(&format!("{STATES}{OPS}")).reruns();
    assert!(reruns.contains("\nplan: * *\n"), "{reruns}");
}

#[test]
fn a_sweep_over_an_option_that_the_planner_reads_plans_for_each_value() {
    let project = Project::new(&format!(
        "{STATES}{OPS}
        target both = map (fast: derive {{ from = b ./x.b; to = c; set = {{ inherit fast; }}; }}) [true, false];"
    ));
    assert_eq!(project.actions("build both"), "two: [two][42]\nslow: [slow]\n");
}

#[test]
fn a_file_that_appears_is_noticed() {
    let mut project = Project::new(r#"let seen = "${pathExists ./new.txt} ${length (glob (./in + "/*"))}";"#);
    project.workspace.load_if_present("extra.fud".as_ref());
    assert_eq!(project.eval("seen"), r#""false 0""#);
    assert!(project.workspace.paths_read().iter().any(|path| path.ends_with("new.txt")));
    project.write("new.txt", "");
    project.write("in/x", "");
    project.write("extra.fud", "let extra = 1;");
    assert_eq!(project.eval("[seen, toString extra]"), r#"["true 1", "1"]"#);
    assert!(!project.workspace.refresh());
}
