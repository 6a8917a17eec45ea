//! A scratch project with a store of its own, and short ways to describe work in it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fud3_executor::{
    Action, Artifact, Command, Error, Event, Executor, Goal, Graph, Options, Output, Piece, Rule, run_helper_if_asked,
};

/// The way in for helpers, which are this test program run again.
#[test]
fn helper() {
    run_helper_if_asked();
    assert!(std::env::var_os("FUD3_HELPER").is_none(), "a helper never returns");
}

pub struct Project {
    pub root: tempfile::TempDir,
    pub options: Options,
}

/// All that a build said and gave.
pub struct Outcome {
    /// The ops that were started, in order.
    pub ran: Vec<String>,
    pub why: Vec<String>,
    /// Logs and warnings.
    pub said: String,
    /// The text of each goal that has no destination.
    pub result: Result<Vec<String>, Error>,
}

impl Outcome {
    #[track_caller]
    pub fn text(&self) -> String {
        self.result.as_ref().unwrap_or_else(|error| panic!("{error}")).concat()
    }

    #[track_caller]
    pub fn fails_naming(&self, words: &[&str]) {
        let message = self.result.as_ref().expect_err("the build should fail").to_string();
        assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in: {message}");
    }
}

impl Project {
    /// A project whose file `x` holds `one`.
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let real = root.path().canonicalize().unwrap();
        let mut options = Options::new(real.join("project"));
        options.cache = real.join("cache");
        options.jobs = Some(4);
        options.why = true;
        let test = format!("{}::helper", module_path!().split_once("::").unwrap().1);
        options.helper = vec![std::env::current_exe().unwrap().into(), "--exact".into(), test.into()];
        let project = Self { root, options };
        project.write("x", "one");
        project
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.options.project.join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &content).unwrap();
        if content.as_ref().starts_with(b"#!") {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        path
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Applies a rule to `x`.
    pub fn run(&self, rule: &Rule) -> Outcome {
        self.run_on(rule, &["x"], None)
    }

    pub fn run_on(&self, rule: &Rule, sources: &[&str], destination: Option<&str>) -> Outcome {
        let mut graph = Graph::default();
        let made = add(&mut graph, rule, sources.iter().map(|name| source(name)).collect());
        self.build(&graph, &[goal(made, destination)])
    }

    pub fn build(&self, graph: &Graph, goals: &[Goal]) -> Outcome {
        self.build_watching(graph, goals, |_| {})
    }

    pub fn build_watching(&self, graph: &Graph, goals: &[Goal], mut watch: impl FnMut(&Event)) -> Outcome {
        let mut ran = Vec::new();
        let mut reasons = Vec::new();
        let mut said = String::new();
        let mut observer = |event: Event| {
            watch(&event);
            match event {
                Event::Started { action, why } => {
                    ran.push(graph[action].rule.op.clone());
                    reasons.extend_from_slice(why);
                }
                Event::Cached { log, .. } | Event::Finished { log, .. } => said += &String::from_utf8_lossy(log),
                Event::Warning(warning) => said += warning,
                _ => {}
            }
        };
        let result = Executor::new(self.options.clone()).and_then(|mut executor| {
            let built = executor.build(graph, goals, &mut observer)?;
            let unplaced = built.iter().zip(goals).filter(|(_, goal)| goal.destination.is_none());
            unplaced.map(|(file, _)| Ok(String::from_utf8_lossy(&executor.read(file)?).into())).collect()
        });
        Outcome { ran, why: reasons, said, result }
    }
}

/// The op `step`, whose script has its input as `$1` and its output as `$2`.
pub fn shell(script: &str) -> Rule {
    named("step", 1, script)
}

/// An op whose script has its inputs and then its output as parameters.
pub fn named(op: &str, inputs: usize, script: &str) -> Rule {
    let mut rule = Rule::new(op);
    let parameters = (0..inputs).map(Piece::Input).chain([Piece::Output(0)]).map(|piece| vec![piece]).collect();
    rule.commands = vec![Command::Shell { script: script.into(), parameters }];
    rule.outputs = vec![Output::file("out", "out.txt")];
    rule
}

pub fn with(mut rule: Rule, change: impl FnOnce(&mut Rule)) -> Rule {
    change(&mut rule);
    rule
}

pub fn add(graph: &mut Graph, rule: &Rule, inputs: Vec<Artifact>) -> Artifact {
    Artifact::Output(graph.add(Action { rule: Arc::new(rule.clone()), inputs }), 0)
}

pub fn source(name: &str) -> Artifact {
    Artifact::Source(Path::new(name).into())
}

pub fn goal(artifact: Artifact, destination: Option<&str>) -> Goal {
    Goal { artifact, destination: destination.map(PathBuf::from) }
}
