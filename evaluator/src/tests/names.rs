//! Imports, hiding, and the prompt.

use std::path::Path;

use fud3_lang::ast::Namespace;

use super::{Project, STATES, assert_mentions};
use crate::{Format, Library};

fn mistakes(project: &Project) -> String {
    project.workspace.check().iter().map(|mistake| fud3_lang::render(mistake, false)).collect()
}

fn library() -> Library {
    let mut library = Library::new();
    library.add_file("states.fud", STATES);
    library.add_file(
        "tools/ops.fud",
        r#"
        let word = "library";
        let said = word;
        let unused = 1 + "a";
        op step (src : a) -> (out : b) { run = `tool ${word} ${./tb.sv}`; }
        op faulty (src : b) -> (out : c) { run = `tool ${nowhere}`; }
    "#,
    );
    library.add_file("tools/tb.sv", "module harness; endmodule");
    library
}

#[test]
fn a_users_name_hides_the_librarys_but_not_from_the_library() {
    let project = Project::with_library(library(), r#"let word = "user"; let map = 1;"#);
    assert_eq!(project.eval("[word, said, toString map]"), r#"["user", "library", "1"]"#);
    assert_eq!(project.actions("x.a >b"), "step: [tool][library][<literal tb.sv>]\n");
}

#[test]
fn a_users_op_and_extension_hide_the_librarys() {
    let project = Project::with_library(
        library(),
        r#"
        state mine { extensions = ["b"]; }
        op step (src : a) -> (out : b) { cost = 9; run = `own`; }
        op finish (src : mine) -> (out : c) { cost = 9; run = `finish`; }
    "#,
    );
    assert_eq!(project.actions("x.a >b"), "step: [own]\n");
    assert_eq!(project.actions("x.b >c"), "finish: [finish]\n");
}

#[test]
fn the_library_is_checked_only_where_it_is_used() {
    let project = Project::with_library(library(), "");
    assert_eq!(mistakes(&project), "");
    assert_eq!(project.lower(&super::parse_goal("x.a >b")).graph.len(), 1);
    assert_mentions(&project.refusal("x.a >c"), &["nowhere", "<library>/tools/ops.fud:6:"]);
    assert_eq!(project.workspace.check_library().len(), 2);
}

#[test]
fn imports_bring_names_and_paths_stay_relative_to_their_file() {
    let mut project = Project::new("import ./lib/one.fud; import ./lib/two.fud as two; let own = 3;");
    project.write("lib/one.fud", "import ./base.fud; let here = ./x.sv;");
    project.write("lib/two.fud", "import ./base.fud; let own = base + 1;");
    project.write("lib/base.fud", "let base = 1;");
    assert_eq!(
        project.eval("{ inherit here; all = [base, two.own, own]; }"),
        "{ all = [1, 2, 3]; here = ./lib/x.sv; }"
    );
    project.write("lib/base.fud", "let base = here;");
    assert_mentions(&mistakes(&project), &["lib/base.fud:1:", "here"]);
}

#[test]
fn loaded_files_see_each_other_and_count_once() {
    let mut project = Project::new("import ./more.fud; let even = n: n == 0 || odd (n - 1);");
    project.write("more.fud", "let odd = n: n != 0 && even (n - 1);");
    project.workspace.load(&project.folder.path().join("./more.fud"));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("more.fud", project.folder.path().join("link.fud")).unwrap();
        project.workspace.load(Path::new("link.fud"));
    }
    assert_eq!(project.eval("even 4"), "true");
}

#[test]
fn clashes_cycles_and_missing_files_are_reported() {
    let mut project = Project::new("import ./one.fud;\nimport ./gone.fud;\ntool t { }");
    project.write("one.fud", "import ./build.fud;\ntool t { }");
    project.workspace.load(Path::new("absent.fud"));
    project.workspace.load_if_present(Path::new("optional.fud"));
    let shown = mistakes(&project);
    assert_mentions(&shown, &["`t` is declared twice", "build.fud:3:", "one.fud:2:", "`gone.fud`", "`absent.fud`"]);
    assert_mentions(&shown, &["build.fud -> one.fud -> build.fud"]);
    assert_eq!(project.workspace.check().len(), 4, "{shown}");
}

#[test]
fn declarations_that_go_round_in_a_circle_are_errors() {
    for description in [
        "state x = x { };",
        "state x = y { }; state y = x { };",
        "op x = y { }; op y = x { };",
        "op x = x { };",
        "let n = (s ./x).t; state s { tags = { t = n; }; }",
        "option p : Int = config.p; op o (src : a) -> (out : b) { run = `echo ${config.p}`; }",
        "op o (src : a) -> (out : b) { run = `cat ${(ops.o { inherit src; }).out}`; }",
        "op o (src : a) -> (out : b) { run = `cat ${derive { from = a ./${stem src}x.a; to = b; }}`; }",
        "op o (src : a) -> (out : b) { when = isMade (derive { from = src; to = b; }); run = `true`; }",
        "let again : Command = `a ${again}`; op o (src : a) -> (out : b) { run = again; }",
    ] {
        let project = Project::new(&format!("{STATES}{description}"));
        assert_mentions(&project.refusal("x.a >b"), &["build.fud:"]);
        assert!(!project.workspace.declarations().is_empty());
    }
}

#[test]
fn a_file_that_nothing_loads_can_be_checked() {
    let mut project = Project::new("");
    project.write("stray.fud", "let f = n: g n; let g = n: f n; let bad = 1 + true;");
    assert_eq!(project.workspace.check_file(Path::new("stray.fud")).len(), 1);
}

#[test]
fn the_prompt_keeps_its_bindings_through_a_mistake() {
    let mut project = Project::new("let n = 1;");
    project.workspace.declare("let m = n + 1;").unwrap();
    assert_eq!(project.workspace.declare(r#"let n = "two";"#).unwrap(), [(Namespace::Value, "n".into())]);
    project.workspace.declare("let m = n + 1;").unwrap_err();
    assert_eq!(project.eval("{ inherit m n; }"), r#"{ m = 2; n = "two"; }"#);
    project.write("build.fud", "let n = 10;");
    assert_eq!(project.eval("m"), "11");
}

#[test]
fn unsaved_text_stands_in_for_the_file() {
    let mut project = Project::new("let n = 1;");
    project.workspace.overlay(Path::new("build.fud"), Some("let n = 2;"));
    assert!(!project.workspace.refresh());
    assert_eq!(project.workspace.eval("n", Format::Json).unwrap(), "2");
    project.workspace.overlay(Path::new("build.fud"), None);
    assert_eq!(project.eval("n"), "1");
}

#[test]
fn an_op_is_described_with_what_its_helpers_use() {
    let project = Project::new(&format!(
        r#"{STATES}
        tool t {{ install = {{ apt = "tee"; }}; }}
        option n : Int = 1 + 1;
        let help = n: `${{tools.t}} ${{n}}`;
        ## Does it.
        op o (src : a) -> (out : b) {{ run = help config.n; }}"#
    ));
    let find = |namespace, name| project.workspace.declaration(None, namespace, name).unwrap();
    let op = find(Namespace::Op, "o");
    assert_eq!((op.doc.unwrap(), op.tools, op.options), ("Does it.".into(), vec!["t".into()], vec!["n".into()]));
    assert_eq!(find(Namespace::Option, "n").default.unwrap(), "1 + 1");
    assert_eq!(find(Namespace::Tool, "t").install.unwrap(), "run `apt install tee`");
    assert_mentions(&find(Namespace::Value, "foldl").doc.unwrap(), &["foldl f start list"]);
}
