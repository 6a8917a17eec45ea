//! The states and tags of a goal's files. Only a report needs them, so lowering does not pay for them.

use std::collections::HashMap;
use std::sync::Arc;

use fud3_executor::Artifact;

use super::{Key, evaluate, lower};
use crate::Error;
use crate::db::Db;
use crate::lower::Lowering;
use crate::machine::{FileId, Machine, Purpose, StepId};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileState {
    pub name: String,
    /// A late tag is missing until its file has been read.
    pub tags: Vec<Tag>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tag {
    pub name: String,
    /// As the language writes it.
    pub value: String,
    pub is_default: bool,
}

/// This query lowers just as `goal_actions` does, so the actions get the same ids.
#[salsa::tracked(no_eq)]
pub(crate) fn goal_states<'db>(db: &'db dyn Db, key: Key<'db>) -> Result<Arc<HashMap<Artifact, FileState>>, Error> {
    Machine::run(db, Purpose::Actions, |machine| {
        let outcome = evaluate(machine, key)?;
        let mut lowering = Lowering::new(machine);
        let graph = lower(&mut lowering, outcome)?.graph;

        let mut states = HashMap::new();
        for step in (0..lowering.machine.files.step_count() as u32).map(StepId) {
            let Some(action) = lowering.action(step) else { continue };
            for port in 0..lowering.machine.files.op(step).outputs.len() {
                states.insert(Artifact::Output(action, port), state(lowering.machine, FileId::Made(step, port as u32)));
            }
            let inputs = lowering.machine.files.step(step).inputs.clone();
            for (input, artifact) in inputs.into_iter().zip(&graph[action].inputs) {
                if let FileId::Given(_) = input {
                    states.insert(artifact.clone(), state(lowering.machine, input));
                }
            }
        }
        Ok(Arc::new(states))
    })
}

fn state(machine: &mut Machine<'_>, file: FileId) -> FileState {
    let state = machine.files.state(file);
    let tags = state.tags.iter().enumerate().filter_map(|(tag, (name, default))| {
        let value = machine.tag(file, tag).ok()?;
        Some(Tag { name: name.to_string(), value: value.to_string(), is_default: value == *default })
    });
    FileState { name: state.name.to_string(), tags: tags.collect() }
}
