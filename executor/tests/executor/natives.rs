//! What natives can rely on.

use std::sync::Arc;
use std::time::Duration;

use fud3_executor::{Command, Context, Error, Event, File, Graph, Native, NativeResult, Output, Rule, Value};

use crate::project::*;

type Body = fn(&File, &File, &Context) -> NativeResult;

struct Simple(&'static str, Body);

impl Native for Simple {
    fn name(&self) -> &str {
        self.0
    }

    fn signature(&self) -> &str {
        "[File]"
    }

    fn run(&self, argument: &Value, context: &Context<'_>) -> NativeResult {
        let files = argument.list()?;
        self.1(files[0].file()?, files[1].file()?, context)
    }
}

/// Adds a native from one input to one output.
pub fn register(project: &mut Project, name: &'static str, body: Body) {
    project.options.natives.push(Arc::new(Simple(name, body)));
}

pub fn native(name: &str) -> Rule {
    let argument = Value::List(vec![Value::File(File::input(0)), Value::File(File::output(0))]);
    with(named(name, 1, ""), |rule| rule.commands = vec![Command::Native { name: name.into(), argument }])
}

/// A project in which no helper could start.
fn with_native(body: Body) -> (Project, Rule) {
    let mut project = Project::new();
    project.options.helper = vec!["/no/such/helper".into()];
    register(&mut project, "it", body);
    (project, native("it"))
}

#[test]
fn imports_and_empty_places_are_dependencies() {
    let (project, rule) = with_native(|src, out, context| {
        let beside = src.parent().join("lib");
        let library = File::project().join("std/lib");
        let found = if context.find(&beside)?.is_some() { beside } else { library };
        Ok(context.write(out, format!("{}: {}", context.name(&found), context.read_text(&found)?))?)
    });
    project.write("src/main", "");
    project.run_on(&rule, &["src/main"], None).fails_naming(&["cannot read std/lib"]);
    for (name, text, why) in [
        ("std/lib", "1", Some("it has no earlier result")),
        ("std/lib", "2", Some("std/lib changed")),
        ("std/lib", "1", None),
        ("src/lib", "3", Some("src/lib now exists")),
    ] {
        project.write(name, text);
        let outcome = project.run_on(&rule, &["src/main"], None);
        assert_eq!((outcome.text(), outcome.why.first().map(String::as_str)), (format!("{name}: {text}"), why));
    }
}

#[test]
fn like_files_in_two_outside_folders_keep_their_own_imports() {
    let (project, rule) =
        with_native(|src, out, context| Ok(context.write(out, context.read(&src.parent().join("lib"))?)?));
    let mut graph = Graph::default();
    let goals = ["a", "b"].map(|folder| {
        project.write(&format!("../{folder}/main"), "");
        project.write(&format!("../{folder}/lib"), folder);
        goal(add(&mut graph, &rule, vec![source(&format!("../{folder}/main"))]), None)
    });
    for runs in [2, 0] {
        let outcome = project.build(&graph, &goals);
        assert_eq!((outcome.text(), outcome.ran.len()), ("ab".into(), runs));
    }
}

#[test]
fn a_listing_is_a_dependency() {
    let (project, rule) =
        with_native(|src, out, context| Ok(context.write(out, context.list(&src.parent())?.concat())?));
    assert_eq!(project.run(&rule).text(), "x");
    project.write("a", "");
    assert_eq!(project.run(&rule).text(), "ax");
}

#[test]
fn outputs_can_be_streamed_and_can_be_folders() {
    let (project, rule) = with_native(|src, out, context| {
        context.write(&out.join("a/whole"), "whole")?;
        std::fs::copy(context.input_path(src)?, context.output_path(&out.join("streamed"))?)?;
        assert!(context.write(&out.join("../escape"), "").is_err() && context.write(src, "").is_err());
        Ok(())
    });
    project.run_on(&with(rule, |rule| rule.outputs = vec![Output::folder("out", "out")]), &["x"], Some("y")).text();
    assert_eq!([project.read("y/a/whole"), project.read("y/streamed")], ["whole", "one"]);
}

#[test]
fn natives_and_programs_share_a_folder() {
    let mut project = Project::new();
    register(&mut project, "first", |_, _, context| Ok(std::fs::write(context.folder()?.join("note"), "note ")?));
    register(&mut project, "last", |_, out, context| Ok(context.write(out, context.read(out)?.to_ascii_uppercase())?));
    let commands = [native("first"), shell("cat note $1 > $2"), native("last")].map(|rule| rule.commands).concat();
    assert_eq!(project.run(&with(shell(""), |rule| rule.commands = commands)).text(), "NOTE ONE");
}

#[test]
fn warnings_are_shown_again_and_the_memo_outlasts_the_action() {
    let (project, rule) = with_native(|src, out, context| {
        context.warn("careful");
        let before = context.memo().get(b"last");
        context.memo().put(b"last", &context.read(src)?);
        Ok(context.write(out, before.unwrap_or_default())?)
    });
    assert_eq!([project.run(&rule).said, project.run(&rule).said], ["careful\n", "careful\n"]);
    project.write("x", "two");
    assert_eq!(project.run(&rule).text(), "one");
}

#[test]
fn a_panic_fails_its_action_and_nothing_else() {
    let (mut project, rule) = with_native(|_, _, _| panic!("it broke"));
    register(&mut project, "deep", |_, out, context| {
        fn descend(depth: usize) -> usize {
            if depth == 0 { 0 } else { std::hint::black_box([1; 128])[0] + descend(depth - 1) }
        }
        Ok(context.write(out, descend(20_000).to_string())?)
    });
    (project.options.keep_going, project.options.jobs) = (true, Some(1));
    let mut graph = Graph::default();
    let goals = [rule, native("deep")].map(|rule| goal(add(&mut graph, &rule, vec![source("x")]), Some("y")));
    project.build(&graph, &goals).fails_naming(&["`it`", "it broke"]);
    assert_eq!(project.read("y"), "20000");
}

#[test]
fn a_native_reports_progress_and_what_it_gives_once_stopped_is_dropped() {
    let (project, rule) = with_native(|_, out, context| {
        while !context.cancel().is_cancelled() {
            context.progress(7, "cycles");
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(context.write(out, "cut short")?)
    });
    project.run(&with(rule.clone(), |rule| rule.timeout = Some(Duration::ZERO))).fails_naming(&["timed out"]);
    let mut graph = Graph::default();
    let goals = [goal(add(&mut graph, &rule, vec![source("x")]), None)];
    let outcome = project.build_watching(&graph, &goals, |event| {
        if let Event::Progress { count: 7, unit: "cycles", .. } = event {
            project.options.cancel.cancel();
        }
    });
    assert!(matches!(outcome.result, Err(Error::Cancelled)));
}
