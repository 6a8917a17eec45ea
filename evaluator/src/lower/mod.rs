//! Turns steps into the executor's actions.

mod body;
mod command;
mod shell;
mod tool;

use std::rc::Rc;
use std::sync::Arc;

use fud3_executor::{Action, ActionId, Artifact, Graph, Rule};
use rustc_hash::{FxHashMap, FxHashSet};

use body::{Body, Dependency};

use crate::ErrorKind;
use crate::address::Address;
use crate::analysis::Def;
use crate::db::Db;
use crate::machine::{ConfigId, Eval, FileId, Machine, StepId, Stop, fail};

/// How deeply the steps that an op's body makes may make further steps.
const MAX_NESTING: u32 = 1000;

pub(crate) struct Lowering<'m, 'db> {
    pub(crate) machine: &'m mut Machine<'db>,
    pub(crate) graph: Graph,
    /// By step.
    status: Vec<Status>,
    /// The last body of each op that holds for any file, given the same tags.
    reusable: FxHashMap<(Def<'db>, ConfigId), Rc<Body>>,
    rules: FxHashSet<Arc<Rule>>,
    /// The steps under way, each with its nesting and, once it is evaluated, its body.
    walk: Vec<(StepId, u32, Option<Rc<Body>>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Unseen,
    Open,
    Lowered(ActionId),
    /// It waits for a late result or lacks an option, or a step before it does.
    Blocked,
}

impl<'m, 'db> Lowering<'m, 'db> {
    pub(crate) fn new(machine: &'m mut Machine<'db>) -> Self {
        let (reusable, rules) = Default::default();
        Lowering { machine, graph: Graph::default(), status: Vec::new(), reusable, rules, walk: Vec::new() }
    }

    /// Adds the actions that `file` takes. `None` means that they cannot all be known yet.
    pub(crate) fn lower(&mut self, file: FileId) -> Eval<Option<Artifact>> {
        self.visit(file, 0)?;
        while let Some((step, nesting, body)) = self.walk.pop() {
            let done = match body {
                Some(body) => self.finish(step, &body),
                None if self.status(step) == Status::Unseen => self.open(step, nesting),
                None => Ok(()),
            };
            if let Err(stop) = done {
                self.set_status(step, Status::Blocked);
                if let Err(stop) = self.machine.tolerate(stop) {
                    self.abandon(step);
                    return Err(self.machine.in_op(stop, step));
                }
            }
        }
        self.artifact(file)
    }

    /// Forgets the steps under way, so that another file that needs one meets the same failure.
    fn abandon(&mut self, failed: StepId) {
        self.set_status(failed, Status::Unseen);
        for (step, ..) in std::mem::take(&mut self.walk) {
            if self.status(step) == Status::Open {
                self.set_status(step, Status::Unseen);
            }
        }
    }

    pub(crate) fn action(&self, step: StepId) -> Option<ActionId> {
        match self.status(step) {
            Status::Lowered(action) => Some(action),
            _ => None,
        }
    }

    fn status(&self, step: StepId) -> Status {
        self.status.get(step.0 as usize).copied().unwrap_or(Status::Unseen)
    }

    fn set_status(&mut self, step: StepId, status: Status) {
        self.status.resize(self.machine.files.step_count(), Status::Unseen);
        self.status[step.0 as usize] = status;
    }

    fn visit(&mut self, file: FileId, nesting: u32) -> Eval<()> {
        let FileId::Made(step, _) = file else { return Ok(()) };
        match self.status(step) {
            Status::Unseen if nesting <= MAX_NESTING => self.walk.push((step, nesting, None)),
            Status::Unseen => return fail(format!("ops that call ops are nested more than {MAX_NESTING} deep")),
            Status::Open => return fail("an op's command needs a file that is made from the op's own output"),
            Status::Lowered(_) | Status::Blocked => {}
        }
        Ok(())
    }

    fn open(&mut self, step: StepId, nesting: u32) -> Eval<()> {
        self.machine.db.world().stop_if_interrupted();
        self.set_status(step, Status::Open);
        let body = self.body(step);
        if let Ok(body) = &body {
            self.walk.push((step, nesting, Some(body.clone())));
            for dependency in body.dependencies.iter().rev() {
                if let &Dependency::File(file) = dependency {
                    self.visit(file, nesting + 1)?;
                }
            }
        }
        // Also after a failure: the steps before may lack options of their own.
        for port in (0..self.machine.files.step(step).inputs.len()).rev() {
            self.visit(self.machine.files.step(step).inputs[port], nesting)?;
        }
        body.map(drop)
    }

    fn body(&mut self, step: StepId) -> Eval<Rc<Body>> {
        let key = (self.machine.files.step(step).op, self.machine.files.step(step).config);
        if let Some(body) = self.reusable.get(&key)
            && body.holds_for(self.machine, step)?
        {
            return Ok(body.clone());
        }
        let mut body = Body::evaluate(self.machine, step)?;
        match self.rules.get(&body.rule) {
            Some(known) => body.rule = known.clone(),
            None => drop(self.rules.insert(body.rule.clone())),
        }
        let body = Rc::new(body);
        if body.is_general() {
            self.reusable.insert(key, body.clone());
        }
        Ok(body)
    }

    fn finish(&mut self, step: StepId, body: &Body) -> Eval<()> {
        let ports = &self.machine.files.step(step).inputs;
        let mut inputs = Vec::with_capacity(ports.len() + body.dependencies.len());
        for &file in ports {
            inputs.push(self.artifact(file)?.ok_or(Stop::Waiting)?);
        }
        for dependency in &body.dependencies {
            inputs.push(match dependency {
                Dependency::File(file) => self.artifact(*file)?.ok_or(Stop::Waiting)?,
                Dependency::Path(artifact) => artifact.clone(),
            });
        }
        let action = self.graph.add(Action { rule: body.rule.clone(), inputs });
        self.set_status(step, Status::Lowered(action));
        Ok(())
    }

    pub(crate) fn artifact(&self, file: FileId) -> Eval<Option<Artifact>> {
        Ok(match file {
            FileId::Given(given) => Some(artifact_at(self.machine.db, &self.machine.files.given(given).address)?),
            FileId::Made(step, port) => self.action(step).map(|action| Artifact::Output(action, port as usize)),
            FileId::Port(..) => self.artifact(self.machine.files.behind(file))?,
        })
    }
}

impl Machine<'_> {
    /// Lets evaluation go on elsewhere after a wait, or after a failure that an unset option explains.
    pub(crate) fn tolerate(&mut self, stop: Stop) -> Eval<()> {
        if let Some(ErrorKind::MissingOptions(names)) = stop.kind() {
            self.options.missing.extend(names.iter().cloned());
        }
        match stop {
            Stop::Failed(_) if self.options.missing.is_empty() => Err(stop),
            _ => Ok(()),
        }
    }
}

pub(crate) fn artifact_at(db: &dyn Db, address: &Address) -> Eval<Artifact> {
    Ok(match address {
        Address::Disk(path) if path.as_os_str().is_empty() => Artifact::Source(address.spelling().into()),
        Address::Disk(path) => Artifact::Source(path.clone()),
        Address::Memory(file) => Artifact::Literal { name: file.0.clone(), bytes: file.1.clone() },
        Address::Library(path) => {
            let (Some(text), Some(name)) = (db.world().library.text(path), path.file_name()) else {
                return fail(format!("the library has no file `{}`", path.display()));
            };
            Artifact::Literal { name: name.to_string_lossy().into(), bytes: text.as_bytes().into() }
        }
    })
}
