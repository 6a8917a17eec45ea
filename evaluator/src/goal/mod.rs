//! Evaluates a goal to the files that it wants, and those to a plan or to actions.

mod answered;
mod asked;
mod names;
mod purposes;
mod request;
mod states;
mod steps;
mod targets;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use fud3_executor::Target;
use indexmap::{IndexMap, IndexSet};

pub use answered::{Ambiguity, Awaited, Build, Made, Member, Plan, Step};
pub use asked::{Call, FileRef, Goal, Input, Output, Request, Steps, Wanted};
pub(crate) use states::goal_states;
pub use states::{FileState, Tag};

use self::purposes::Purposes;
use crate::Error;
use crate::address::Address;
use crate::analysis::{DeclarationKind, Def, defs};
use crate::db::{Db, File};
use crate::lower::{Lowering, artifact_at};
use crate::machine::{Eval, FileId, Machine, Purpose, StepId, Stop, Wait, fail};

#[salsa::interned]
pub(crate) struct Key<'db> {
    goal: Goal,
    /// The text of a [`Goal::Expression`], as the prompt sees it now.
    #[returns(copy)]
    expression: Option<File>,
}

/// The files of a goal, as far as they are known.
#[derive(Default)]
struct Outcome<'db> {
    inputs: Vec<FileId>,
    outputs: Vec<(FileId, Option<PathBuf>)>,
    targets: Vec<Target>,
    ambiguities: Vec<Ambiguity>,
    /// One for each output, if the goal is of targets or tests.
    members: Vec<Claim<'db>>,
    /// The members that wait, each with its range of the machine's awaited files.
    waiters: Vec<(String, Range<usize>)>,
    /// `None` if the first member that fails ends the goal.
    broken: Option<Vec<(String, Error)>>,
}

/// A member's name, and the declaration that it is part of.
struct Claim<'db> {
    name: String,
    owner: Def<'db>,
}

impl<'db> Outcome<'db> {
    /// Names the member in its failure, and goes on if the goal is of tests.
    fn set_aside(&mut self, db: &'db dyn Db, Claim { name, owner }: Claim<'db>, stop: Stop) -> Eval<()> {
        let stop = match owner.kind(db) {
            DeclarationKind::Target => stop.within(format!("target `{name}`"), owner.locate_name(db)),
            DeclarationKind::Test => stop.within(format!("test `{name}`"), owner.locate_name(db)),
            _ => stop,
        };
        let Some(broken) = &mut self.broken else { return Err(stop) };
        broken.push((name, stop.into_error()));
        Ok(())
    }
}

fn evaluate<'db>(machine: &mut Machine<'db>, key: Key<'db>) -> Eval<Outcome<'db>> {
    let mut outcome = Outcome::default();
    let done = match (key.goal(machine.db), key.expression(machine.db)) {
        (Goal::Request(request), _) => request::evaluate(machine, request, &mut outcome),
        (Goal::Steps(steps), _) => steps::evaluate(machine, steps, &mut outcome),
        (Goal::Targets(names), _) => targets::named(machine, DeclarationKind::Target, names, &mut outcome),
        (Goal::Tests(names), _) => {
            outcome.broken = Some(Vec::new());
            machine.welcomes_failure = true;
            targets::named(machine, DeclarationKind::Test, names, &mut outcome)
        }
        (Goal::Value(_), file) => file.map_or(Ok(()), |file| targets::awaited_by(machine, file)),
        (Goal::Expression(_), file) => file.map_or(Ok(()), |file| targets::typed(machine, file, &mut outcome)),
    };
    done.or_else(|stop| machine.tolerate(stop))?;
    outcome.ambiguities = std::mem::take(&mut machine.ambiguities);
    Ok(outcome)
}

/// The declarations that a request starts from, or `None` if it has an unknown name.
pub(crate) fn asked_for<'db>(db: &'db dyn Db, typed: Option<File>, goal: Option<&Goal>) -> Option<Vec<Def<'db>>> {
    let selected = |kind, names| Some(targets::select(db, kind, names).ok()?.iter().map(|it| it.def).collect());
    match (typed, goal) {
        (Some(file), _) => Some(defs(db, file).to_vec()),
        (None, Some(Goal::Targets(names))) => selected(DeclarationKind::Target, names),
        (None, Some(Goal::Tests(names))) => selected(DeclarationKind::Test, names),
        (None, _) => Some(Vec::new()),
    }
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
        let wanted = outputs.iter().map(|output| output.0).chain(machine.awaited.iter().map(|wait| wait.file));
        let mut listing = Listing { steps: machine.files.ancestry(wanted, &machine.options), given: IndexSet::new() };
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
        let step = machine.files.step(id);
        let op = machine.files.op(id);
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
    let artifact = match &given.address {
        // Only a target has such an input, and its plan is for showing.
        address @ (Address::Made(_) | Address::Copy(_)) => fud3_executor::Artifact::Source(address.path().into()),
        address => artifact_at(machine.db, address)?,
    };
    Ok(Input { artifact, state: Some(names::spell(given.state, &given.tags)) })
}

#[salsa::tracked(no_eq)]
pub(crate) fn goal_actions<'db>(db: &'db dyn Db, key: Key<'db>) -> Result<Arc<Build>, Error> {
    Machine::run(db, Purpose::Actions, |machine| {
        let outcome = evaluate(machine, key)?;
        Ok(Arc::new(lower(&mut Lowering::new(machine), outcome)?))
    })
}

fn lower<'db>(lowering: &mut Lowering<'_, 'db>, mut outcome: Outcome<'db>) -> Eval<Build> {
    let wanted = std::mem::take(&mut outcome.outputs);
    let steps = lowering.machine.files.ancestry(wanted.iter().map(|output| output.0), &lowering.machine.options);
    let mut claims = std::mem::take(&mut outcome.members).into_iter();
    let mut outputs = Vec::with_capacity(wanted.len());
    let mut names = Vec::new();
    // How many outputs come before each wanted file, which is fewer after a broken case.
    let mut positions = Vec::with_capacity(wanted.len() + 1);
    for (file, destination) in wanted {
        positions.push(outputs.len());
        let waits = lowering.machine.awaited.len();
        match (lowering.lower(file), claims.next()) {
            (Ok(Some(artifact)), claim) => {
                outputs.push(fud3_executor::Goal { artifact, destination });
                names.extend(claim.map(|claim| claim.name));
            }
            (Ok(None), claim) => {
                outcome.waiters.extend(claim.map(|it| (it.name, waits..lowering.machine.awaited.len())))
            }
            (Err(stop), Some(claim)) => outcome.set_aside(lowering.machine.db, claim, stop)?,
            (Err(stop), None) => return Err(stop),
        }
    }
    positions.push(outputs.len());
    if outcome.broken.is_none() {
        // Each step of the plan needs an action, even the maker of an option's file that no command reads.
        for &step in &steps {
            lowering.lower(FileId::Made(step, 0))?;
        }
    }
    let waited_for = |(name, waits): (String, Range<usize>)| waits.map(move |wait| (name.clone(), wait));
    let waiters: Vec<_> = outcome
        .waiters
        .into_iter()
        .flat_map(waited_for)
        .map(|(name, wait)| (name, lowering.machine.awaited[wait].file))
        .collect();
    let awaited = awaited(lowering)?;
    let mut steps: Vec<_> = steps.into_iter().filter_map(|step| lowering.action(step)).collect();
    let mut targets = outcome.targets;
    targets.iter_mut().for_each(|it| it.goals = positions[it.goals.start]..positions[it.goals.end]);
    let mut roots: Vec<_> = names.into_iter().zip(outputs.iter().map(|output| output.artifact.clone())).collect();
    if !awaited.is_empty() {
        outputs.clear();
        targets.retain(|target| waiters.iter().any(|(name, _)| targets::holds(target, name)));
        targets.iter_mut().for_each(|target| target.goals = 0..0);
        steps.clear();
        roots = waiters.into_iter().filter_map(|(name, file)| Some((name, lowering.artifact(file).ok()??))).collect();
    }
    let warnings = if awaited.is_empty() { lowering.unread_settings() } else { Vec::new() };
    let purposes = Purposes::new(lowering, roots);
    Ok(Build {
        graph: std::mem::take(&mut lowering.graph),
        outputs,
        targets,
        awaited,
        steps,
        ambiguities: outcome.ambiguities,
        broken: outcome.broken.unwrap_or_default(),
        warnings,
        purposes,
    })
}

/// Lowers the files that evaluation waits for, which may wait for others in turn.
fn awaited(lowering: &mut Lowering<'_, '_>) -> Eval<Vec<Awaited>> {
    let mut waits = IndexMap::<FileId, Wait>::new();
    let mut next = 0;
    while let Some(&wait) = lowering.machine.awaited.get(next) {
        next += 1;
        let merged = waits.entry(wait.file).or_insert(wait);
        merged.may_fail |= wait.may_fail;
        merged.needs_text |= wait.needs_text;
        lowering.machine.welcomes_failure = wait.may_fail;
        lowering.lower(wait.file)?;
    }
    let mut ready = Vec::new();
    for &Wait { file, may_fail, needs_text } in waits.values() {
        if let (FileId::Made(step, port), Some(artifact)) = (file, lowering.artifact(file)?) {
            let machine = &mut *lowering.machine;
            let lineage = machine.files.lineage(step, port, &machine.options);
            ready.push(Awaited { artifact, may_fail, needs_text, lineage });
        }
    }
    require_options(lowering.machine)?;
    if let (true, Some((&FileId::Made(step, _), _))) = (ready.is_empty(), waits.last()) {
        let message = "an op's command depends on the text of its own output, or on a late tag of it";
        return fail(message).map_err(|stop| lowering.machine.in_op(stop, step));
    }
    Ok(ready)
}
