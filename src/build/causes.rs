//! Traces each failure to the files that it keeps from being made.

use std::path::Path;
use std::rc::Rc;

use fud3_executor::{Action, ActionId, Artifact, Command, Error, Event, Failure, Graph, Piece};

/// Why an action gave no result.
pub(crate) enum Cause {
    Failed(Failure),
    /// The action could not start, for want of a tool or a source.
    Refused {
        action: ActionId,
        problem: String,
    },
}

impl Cause {
    pub fn action(&self) -> ActionId {
        match self {
            Cause::Failed(failure) => failure.action,
            Cause::Refused { action, .. } => *action,
        }
    }

    pub fn text(&self) -> String {
        match self {
            Cause::Failed(failure) => failure.to_string(),
            Cause::Refused { problem, .. } => problem.clone(),
        }
    }
}

pub(crate) struct Causes {
    /// By action, the actions that read its outputs.
    readers: Vec<Vec<ActionId>>,
    by_action: Vec<Option<Rc<Cause>>>,
}

impl Causes {
    pub fn new(graph: &Graph) -> Self {
        let mut readers = vec![Vec::new(); graph.len()];
        for (id, action) in graph.iter() {
            makers(&action.inputs).for_each(|maker| readers[maker.index()].push(id));
        }
        Self { readers, by_action: vec![None; graph.len()] }
    }

    /// Takes in an event of the build, and gives the actions that have just failed or become blocked.
    pub fn event(&mut self, event: &Event<'_>) -> Vec<ActionId> {
        match *event {
            // The build starts over, and whatever failed will be tried again.
            Event::Planned { .. } => {
                for cause in &mut self.by_action {
                    cause.take_if(|cause| matches!(**cause, Cause::Failed(_)));
                }
                Vec::new()
            }
            Event::Failed(failure) => self.add(failure.action, Rc::new(Cause::Failed(failure.clone()))),
            Event::FailedToo { action, twin } => match self.by_action[twin.index()].clone() {
                Some(cause) => self.add(action, cause),
                None => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// Marks an action and its dependents as blocked, and gives the ones that are newly so.
    pub fn add(&mut self, action: ActionId, cause: Rc<Cause>) -> Vec<ActionId> {
        let mut blocked = Vec::new();
        let mut pending = vec![action];
        while let Some(action) = pending.pop() {
            if self.by_action[action.index()].is_none() {
                self.by_action[action.index()] = Some(cause.clone());
                blocked.push(action);
                pending.extend(self.readers[action.index()].iter().rev());
            }
        }
        blocked
    }

    pub fn of(&self, file: &Artifact) -> Option<&Rc<Cause>> {
        self.of_action(maker(file)?)
    }

    pub fn of_action(&self, action: ActionId) -> Option<&Rc<Cause>> {
        self.by_action[action.index()].as_ref()
    }

    /// Whether several actions read this one's outputs.
    pub fn is_shared(&self, action: ActionId) -> bool {
        self.readers[action.index()].windows(2).any(|pair| pair[0] != pair[1])
    }
}

pub(crate) fn maker(file: &Artifact) -> Option<ActionId> {
    match file {
        Artifact::Output(action, _) => Some(*action),
        Artifact::Source(_) | Artifact::Literal { .. } => None,
    }
}

pub(crate) fn makers(files: &[Artifact]) -> impl Iterator<Item = ActionId> {
    files.iter().filter_map(maker)
}

/// The actions that some files need, each once, the nearest first.
pub(crate) fn ancestry<'a>(graph: &Graph, files: impl IntoIterator<Item = &'a Artifact>) -> Vec<ActionId> {
    let mut found: indexmap::IndexSet<_> = files.into_iter().filter_map(maker).collect();
    let mut next = 0;
    while let Some(&action) = found.get_index(next) {
        found.extend(makers(&graph[action].inputs));
        next += 1;
    }
    found.into_iter().collect()
}

/// What `error`, which ended a build before anything ran, has to do with this action.
pub(crate) fn refusal(action: &Action, error: &Error, project: &Path) -> Option<String> {
    let rule = &action.rule;
    match error {
        Error::MissingTools(tools) => {
            let starts = |command: &Command, program: &str| match command {
                Command::Exec { words, .. } => words.first().is_some_and(|it| it == &[Piece::Text(program.into())]),
                Command::Shell { .. } | Command::Native { .. } => false,
            };
            let missing = tools.iter().find(|tool| {
                rule.tools.contains(tool) || rule.commands.iter().any(|command| starts(command, &tool.program))
            });
            Some(Error::MissingTools(vec![missing?.clone()]).to_string())
        }
        Error::BadRule { .. } => action.inputs.iter().find_map(|input| match input {
            Artifact::Source(path) if !project.join(path).exists() => {
                Some(format!("op `{}` reads {}, and there is no such file", rule.op, path.display()))
            }
            _ => None,
        }),
        _ => None,
    }
}
