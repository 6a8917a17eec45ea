//! Tests of the workspace as a whole, and the project that they work in.

mod commands;
mod data;
mod functions;
mod goals;
mod incremental;
mod members;
mod names;
mod projects;
mod sweeps;
mod tags;
mod values;

use std::fmt::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};

use fud3_executor::{Artifact, Command, Piece, Redirect, Word};
use salsa::{DatabaseKeyIndex, EventKind};

use crate::db::Database;
use crate::{Build, Error, Format, Goal, Input, Library, Request, Setting, Wanted, Workspace};

pub(crate) fn logging_storage() -> (salsa::Storage<Database>, Arc<Mutex<Vec<DatabaseKeyIndex>>>) {
    let executed = Arc::<Mutex<Vec<_>>>::default();
    let log = executed.clone();
    let storage = salsa::Storage::new(Some(Box::new(move |event| {
        if let EventKind::WillExecute { database_key } = event.kind {
            log.lock().unwrap().push(database_key);
        }
    })));
    (storage, executed)
}

const STATES: &str = r#"
    state a { extensions = ["a"]; }
    state b { extensions = ["b"]; }
    state c { extensions = ["c"]; }
"#;

/// A folder with a `build.fud`, and a workspace in it.
struct Project {
    folder: tempfile::TempDir,
    workspace: Workspace,
}

impl Project {
    fn new(description: &str) -> Self {
        Self::with_library(Library::new(), description)
    }

    fn with_library(library: Library, description: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::new(folder.path().canonicalize().unwrap(), library);
        let mut project = Project { folder, workspace };
        project.write("build.fud", description);
        project.workspace.load(Path::new("build.fud"));
        project
    }

    fn write(&mut self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
        self.workspace.refresh();
    }

    fn set(&mut self, options: &[(&str, &str)]) {
        self.workspace.set_options(options.iter().map(|&(name, text)| (name, Setting::from(text))));
    }

    #[track_caller]
    fn eval(&self, expression: &str) -> String {
        shown(self.workspace.eval(expression, Format::Text))
    }

    #[track_caller]
    fn lower(&self, goal: &Goal) -> Arc<Build> {
        shown(self.workspace.lower(goal))
    }

    /// Each action of a goal, on a line.
    #[track_caller]
    fn actions(&self, goal: &str) -> String {
        draw(&self.lower(&parse_goal(goal)))
    }

    #[track_caller]
    fn refusal(&self, goal: &str) -> String {
        self.workspace.lower(&parse_goal(goal)).expect_err("the goal was lowered").to_string()
    }
}

#[track_caller]
fn shown<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "no `{word}` in:\n{text}");
    }
}

/// `build NAME…`, `test NAME…`, or files (`x.a`, `x:a`), wanted states (`>b`), ops (`+op`) and binds (`@op.src=x.a`).
fn parse_goal(text: &str) -> Goal {
    if let Some(names) = text.strip_prefix("build") {
        return Goal::Targets(names.split_whitespace().map(String::from).collect());
    }
    if let Some(names) = text.strip_prefix("test") {
        return Goal::Tests(names.split_whitespace().map(String::from).collect());
    }
    let mut request = Request::default();
    for word in text.split(' ') {
        match word.split_at(1) {
            (">", state) => request.outputs.push(Wanted { path: None, state: Some(state.into()) }),
            ("+", op) => request.through.push(op.into()),
            ("@", bind) => request.binds.push(bind.into()),
            _ => {
                let (path, state) =
                    word.split_once(':').map_or((word, None), |(path, state)| (path, Some(state.into())));
                request.inputs.push(Input { artifact: Artifact::Source(Path::new(path).into()), state });
            }
        }
    }
    Goal::Request(request)
}

fn draw(build: &Build) -> String {
    let mut text = String::new();
    for (_, action) in build.graph.iter() {
        let piece = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Input(input) => match &action.inputs[*input] {
                Artifact::Source(path) => format!("<{}>", path.display()),
                Artifact::Output(maker, port) => format!("<#{}.{port}>", maker.index()),
                Artifact::Literal { name, .. } => format!("<literal {name}>"),
            },
            Piece::Output(output) => format!("<{}>", action.rule.outputs[*output].name),
            Piece::Tool(tool) => format!("<tool {}>", action.rule.tools[*tool].program),
            Piece::Search(folder) => format!("<search {}>", action.rule.searches[*folder].display()),
        };
        let word = |word: &Word| format!("[{}]", word.iter().map(piece).collect::<String>());
        let redirect = |redirect: &Redirect| match redirect {
            Redirect::Read(file) => format!(" <{}", word(file)),
            Redirect::Write(stream, file) => format!(" {stream:?}>{}", word(file)),
            Redirect::Append(stream, file) => format!(" {stream:?}>>{}", word(file)),
            Redirect::Merge(stream) => format!(" {stream:?}>&"),
        };
        let command = |command: &Command| match command {
            Command::Exec { words, redirects } => {
                words.iter().map(word).chain(redirects.iter().map(redirect)).collect()
            }
            Command::Shell { script, parameters } => {
                format!("bash {script} -- {}", parameters.iter().map(word).collect::<String>())
            }
            Command::Native { name, argument } => format!("native {name} {:?}", argument.record().unwrap().keys()),
        };
        let commands: Vec<String> = action.rule.commands.iter().map(command).collect();
        let _ = writeln!(text, "{}: {}", action.rule.op, commands.join("; "));
    }
    text
}
