//! What happened to each step of a build, in the form that the report's page reads.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use fud3_evaluator::{Build, FileState, Goal};
use fud3_executor::{ActionId, Artifact, Event, Graph, Rule};
use serde::Serialize;

/// A longer log keeps its start and its end.
const LONGEST_LOG: usize = 256 << 10;
/// Once the logs add up to this, each further one is kept to `SHORT_LOG`.
const ALL_LOGS: usize = 32 << 20;
const SHORT_LOG: usize = 4 << 10;

/// A node, and one of its files.
type Port = (usize, usize);

pub(super) struct Record {
    began: Instant,
    /// A node stands after the nodes that it reads.
    pub nodes: Vec<Node>,
    /// What the build has read, which the page must not replace.
    pub inputs: Vec<PathBuf>,
    /// Each round of late tags brings a new graph, so a step is known by what it does and not by its id.
    steps: HashMap<(Arc<Rule>, Vec<Port>), usize>,
    sources: HashMap<Artifact, usize>,
    /// The node of each action of the latest graph.
    by_action: Vec<usize>,
    logged: usize,
}

/// A step, or a file that no step makes. Times are in microseconds.
#[derive(Default, Serialize)]
pub(super) struct Node {
    name: String,
    outcome: Outcome,
    inputs: Vec<Port>,
    files: Vec<File>,
    commands: Vec<String>,
    start: u64,
    end: u64,
    why: Vec<String>,
    /// Whether it has the terminal, and so no log.
    console: bool,
    log: String,
    problem: String,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Source,
    #[default]
    Skipped,
    Cached,
    Ran,
    Failed,
    Stopped,
}

#[derive(Default, Serialize)]
struct File {
    name: String,
    state: String,
    /// A tag's name, its value, and whether the value is the default.
    tags: Vec<(String, String, bool)>,
    destinations: Vec<String>,
}

impl Record {
    pub fn new() -> Self {
        Self {
            began: Instant::now(),
            nodes: Vec::new(),
            inputs: Vec::new(),
            steps: HashMap::new(),
            sources: HashMap::new(),
            by_action: Vec::new(),
            logged: 0,
        }
    }

    pub fn now(&self) -> u64 {
        self.began.elapsed().as_micros() as u64
    }

    /// Adds the steps that are new, and the tags that have become known.
    pub fn take_in(&mut self, goal: &Goal, build: &Build, states: &HashMap<Artifact, FileState>, project: &Path) {
        self.by_action.clear();
        for (id, action) in build.graph.iter() {
            let inputs = action.inputs.iter().map(|input| self.port(input, project)).collect();
            let node = self.step(&build.graph, id, inputs);
            self.by_action.push(node);
            let outputs = (0..action.rule.outputs.len()).map(|port| Artifact::Output(id, port));
            for artifact in action.inputs.iter().cloned().chain(outputs) {
                let Some(state) = states.get(&artifact) else { continue };
                let file = self.file(&artifact, project);
                file.state.clone_from(&state.name);
                file.tags =
                    state.tags.iter().map(|tag| (tag.name.clone(), tag.value.clone(), tag.is_default)).collect();
            }
        }
        let members = build.members();
        for (index, output) in build.outputs.iter().enumerate() {
            let destination = match (goal, &output.destination) {
                (Goal::Tests(_), _) => members[index].to_string(),
                (_, Some(path)) => shown(path, project),
                (_, None) => "standard output".into(),
            };
            self.file(&output.artifact, project).destinations.push(destination);
        }
    }

    fn step(&mut self, graph: &Graph, id: ActionId, inputs: Vec<Port>) -> usize {
        let rule = &graph[id].rule;
        *self.steps.entry((rule.clone(), inputs.clone())).or_insert_with(|| {
            let files =
                rule.outputs.iter().map(|output| File { name: output.name.clone(), ..File::default() }).collect();
            let commands = graph.commands_in_full(id);
            self.nodes.push(Node {
                name: rule.op.clone(),
                inputs,
                files,
                commands,
                console: rule.console,
                ..Node::default()
            });
            self.nodes.len() - 1
        })
    }

    fn port(&mut self, artifact: &Artifact, project: &Path) -> Port {
        let name = match artifact {
            Artifact::Output(maker, port) => return (self.by_action[maker.index()], *port),
            Artifact::Source(path) => shown(path, project),
            Artifact::Literal { name, .. } => name.to_string(),
        };
        let node = self.sources.entry(artifact.clone()).or_insert_with(|| {
            let files = vec![File { name: name.clone(), ..File::default() }];
            self.nodes.push(Node { name, outcome: Outcome::Source, files, ..Node::default() });
            self.nodes.len() - 1
        });
        (*node, 0)
    }

    fn file(&mut self, artifact: &Artifact, project: &Path) -> &mut File {
        let (node, port) = self.port(artifact, project);
        &mut self.nodes[node].files[port]
    }

    pub fn event(&mut self, event: &Event<'_>) {
        match *event {
            Event::Started { action, why } => {
                let now = self.now();
                let node = self.node(action);
                node.start = now;
                node.why = why.to_vec();
            }
            // In a later round, what ran in this build is found in the cache.
            Event::Cached { action, log }
                if matches!(self.node(action).outcome, Outcome::Skipped | Outcome::Stopped) =>
            {
                let node = self.end(action, Outcome::Cached, log);
                node.start = node.end;
            }
            Event::Finished { action, log } => _ = self.end(action, Outcome::Ran, log),
            Event::Cancelled { action, log } => _ = self.end(action, Outcome::Stopped, log),
            Event::Failed(failure) => {
                let is_one_of_many = self.node(failure.action).commands.len() > 1;
                let mut problem = failure.problem.trim_end().to_owned();
                if is_one_of_many && let Some(command) = &failure.command {
                    problem += &format!("\n$ {command}");
                }
                problem.extend(failure.hints.iter().map(|hint| format!("\nhint: {hint}")));
                self.end(failure.action, Outcome::Failed, &failure.log).problem = self.excerpt(problem.as_bytes());
            }
            _ => {}
        }
    }

    fn node(&mut self, action: ActionId) -> &mut Node {
        &mut self.nodes[self.by_action[action.index()]]
    }

    fn end(&mut self, action: ActionId, outcome: Outcome, log: &[u8]) -> &mut Node {
        let now = self.now();
        let log = self.excerpt(log);
        let node = self.node(action);
        node.end = now;
        node.outcome = outcome;
        node.log = log;
        node
    }

    fn excerpt(&mut self, log: &[u8]) -> String {
        let longest = if self.logged < ALL_LOGS { LONGEST_LOG } else { SHORT_LOG };
        self.logged += log.len().min(longest);
        if log.len() <= longest {
            return String::from_utf8_lossy(log).into();
        }
        let [start, end] = [&log[..longest / 2], &log[log.len() - longest / 2..]].map(String::from_utf8_lossy);
        format!("{start}\n[{} bytes of output are left out here]\n{end}", log.len() - longest)
    }
}

fn shown(path: &Path, project: &Path) -> String {
    path.strip_prefix(project).unwrap_or(path).display().to_string()
}
