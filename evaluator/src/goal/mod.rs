//! Evaluates a goal to the files that it wants, and those to a plan or to actions.

mod answered;
mod asked;
mod names;
mod request;
mod states;
mod steps;
mod targets;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;

pub use answered::{Ambiguity, Awaited, Build, Made, Plan, Step};
pub use asked::{Call, FileRef, Goal, Input, Output, Request, Steps, Wanted};
pub(crate) use states::goal_states;
pub use states::{FileState, Tag};

use crate::Error;
use crate::db::{Db, File};
use crate::lower::{Lowering, artifact_at};
use crate::machine::{Eval, FileId, Machine, Purpose, StepId, fail};

#[salsa::interned]
pub(crate) struct Key<'db> {
    goal: Goal,
    /// The text of a [`Goal::Expression`], as the prompt sees it now.
    #[returns(copy)]
    expression: Option<File>,
}

/// The files of a goal, as far as they are known.
#[derive(Default)]
struct Outcome {
    inputs: Vec<FileId>,
    outputs: Vec<(FileId, Option<PathBuf>)>,
    targets: Vec<(PathBuf, Range<usize>)>,
    ambiguities: Vec<Ambiguity>,
}

fn evaluate<'db>(machine: &mut Machine<'db>, key: Key<'db>) -> Eval<Outcome> {
    let mut outcome = Outcome::default();
    let done = match (key.goal(machine.db), key.expression(machine.db)) {
        (Goal::Request(request), _) => request::evaluate(machine, request, &mut outcome),
        (Goal::Steps(steps), _) => steps::evaluate(machine, steps, &mut outcome),
        (Goal::Targets(names), _) => targets::named(machine, names, &mut outcome),
        (Goal::Expression(_), file) => file.map_or(Ok(()), |file| targets::typed(machine, file, &mut outcome)),
    };
    done.or_else(|stop| machine.tolerate(stop))?;
    outcome.ambiguities = std::mem::take(&mut machine.ambiguities);
    Ok(outcome)
}

fn require_options(machine: &Machine<'_>) -> Eval<()> {
    match &machine.options.missing {
        missing if missing.is_empty() => Ok(()),
        missing => Err(machine.unset(missing).into()),
    }
}

#[salsa::tracked]
pub(crate) fn goal_plan<'db>(db: &'db dyn Db, key: Key<'db>) -> Result<Plan, Error> {
    Machine::run(db, Purpose::Values, |machine| {
        let Outcome { inputs, outputs, ambiguities, .. } = evaluate(machine, key)?;
        require_options(machine)?;
        let wanted = outputs.iter().map(|output| output.0).chain(machine.awaited.iter().copied());
        let mut listing = Listing { steps: machine.files.ancestry(wanted), given: IndexSet::new() };
        // The same file may be given twice, and must still keep each of its places.
        listing.given.extend(
            inputs.iter().enumerate().map(|(at, file)| (*file, if inputs[..at].contains(file) { at } else { 0 })),
        );
        let steps = listing.steps.clone().into_iter().map(|step| listing.step(machine, step)).collect();
        let outputs = outputs.into_iter().map(|(file, path)| Output { file: listing.file(file), path }).collect();
        let inputs = listing.given.iter().map(|given| input(machine, given.0)).collect::<Eval<_>>()?;
        Ok(Plan { inputs, steps, outputs, waits: !machine.awaited.is_empty(), ambiguities })
    })
}

/// Numbers the files and steps of a plan.
struct Listing {
    given: IndexSet<(FileId, usize)>,
    steps: Vec<StepId>,
}

impl Listing {
    fn file(&mut self, file: FileId) -> FileRef {
        match file {
            FileId::Given(_) => FileRef::Input(self.given.insert_full((file, 0)).0),
            FileId::Made(step, port) | FileId::Port(step, port) => {
                FileRef::Output { step: self.steps.partition_point(|&other| other < step), port: port as usize }
            }
        }
    }

    fn step(&mut self, machine: &Machine<'_>, id: StepId) -> Step {
        let (step, op) = (machine.files.step(id), machine.files.op(id));
        let choices = step.choices.iter().map(|(at, value)| {
            let port = &op.outputs[at.port];
            (format!("{}.{}", port.name, port.state.tags[at.tag].0), value.plain())
        });
        let inputs = step.inputs.iter().map(|&file| self.file(file)).collect();
        let outputs = op.outputs.iter().map(|port| Made {
            port: port.name.to_string(),
            state: port.state.name.to_string(),
            extension: port.state.extension.as_deref().map(String::from),
        });
        Step { call: Call { op: op.name.to_string(), inputs, choices: choices.collect() }, outputs: outputs.collect() }
    }
}

fn input(machine: &Machine<'_>, file: FileId) -> Eval<Input> {
    let FileId::Given(given) = file else { return fail("an input of a plan cannot be a made file") };
    let given = machine.files.given(given);
    Ok(Input {
        artifact: artifact_at(machine.db, &given.address)?,
        state: Some(names::spell(given.state, &given.tags)),
    })
}

#[salsa::tracked(no_eq)]
pub(crate) fn goal_actions<'db>(db: &'db dyn Db, key: Key<'db>) -> Result<Arc<Build>, Error> {
    Machine::run(db, Purpose::Actions, |machine| {
        let Outcome { outputs: wanted, mut targets, ambiguities, .. } = evaluate(machine, key)?;
        let steps = machine.files.ancestry(wanted.iter().map(|output| output.0));
        let mut lowering = Lowering::new(machine);
        let mut outputs = Vec::with_capacity(wanted.len());
        for (file, destination) in wanted {
            outputs.extend(lowering.lower(file)?.map(|artifact| fud3_executor::Goal { artifact, destination }));
        }
        let awaited = awaited(&mut lowering)?;
        let mut steps: Vec<_> = steps.into_iter().filter_map(|step| lowering.action(step)).collect();
        if !awaited.is_empty() {
            outputs.clear();
            targets.clear();
            steps.clear();
        }
        Ok(Arc::new(Build { graph: lowering.graph, outputs, targets, awaited, steps, ambiguities }))
    })
}

/// Lowers the files that evaluation waits for, which may wait for others in turn.
fn awaited(lowering: &mut Lowering<'_, '_>) -> Eval<Vec<Awaited>> {
    let (mut seen, mut ready) = (IndexSet::new(), Vec::new());
    while let Some(file) = lowering.machine.awaited.pop() {
        if let (true, FileId::Made(step, port)) = (seen.insert(file), file)
            && let Some(artifact) = lowering.lower(file)?
        {
            let machine = &mut *lowering.machine;
            ready.push(Awaited { artifact, lineage: machine.files.lineage(step, port, &machine.options) });
        }
    }
    require_options(lowering.machine)?;
    if let (true, Some(&FileId::Made(step, _))) = (ready.is_empty(), seen.last()) {
        let message = "an op's command depends on the text of its own output, or on a late tag of it";
        return fail(message).map_err(|stop| lowering.machine.in_op(stop, step));
    }
    ready.reverse();
    Ok(ready)
}
