//! Turns steps into the executor's actions.

mod body;
mod command;
mod shell;
mod tool;

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use fud3_executor::{Action, ActionId, Artifact, Command, Graph, Output, Piece, Rule, Tool};
use fud3_lang::Diagnostic;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub(crate) use body::duration;
use body::{Body, Dependency};

use crate::ErrorKind;
use crate::address::Address;
use crate::analysis::Def;
use crate::db::Db;
use crate::machine::{Arguments, ConfigId, Eval, FileId, Machine, Step, StepId, Stop, fail};

/// How deeply the steps that an op's body makes may make further steps.
const MAX_NESTING: u32 = 1000;

/// An op with its arguments, and a config if the body reads one.
type BodyKey<'db> = (Def<'db>, Option<Rc<Arguments>>, Option<ConfigId>);

pub(crate) struct Lowering<'m, 'db> {
    pub(crate) machine: &'m mut Machine<'db>,
    pub(crate) graph: Graph,
    /// By step.
    status: Vec<Status>,
    /// The last body of each op that holds for any file, given the same tags: with one config, and with whichever.
    reusable: FxHashMap<BodyKey<'db>, Rc<Body>>,
    rules: FxHashSet<Arc<Rule>>,
    /// Steps that differ only in options which they do not read are one action. The key is a hash of the rule's address, which
    /// equal rules share, and of the inputs, which would be slow to copy.
    actions: FxHashMap<u64, ActionId>,
    /// The steps under way, each with its nesting and, once it is evaluated, its body.
    walk: Vec<(StepId, u32, Option<Rc<Body>>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Unseen,
    Open,
    Lowered(ActionId),
    /// The step, or one upstream, waits for a late result or lacks an option.
    Blocked,
}

impl<'m, 'db> Lowering<'m, 'db> {
    pub(crate) fn new(machine: &'m mut Machine<'db>) -> Self {
        let (graph, status, reusable, rules, actions, walk) = Default::default();
        Lowering { machine, graph, status, reusable, rules, actions, walk }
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
        let maker = match file {
            FileId::Given(given) => self.machine.files.maker(&self.machine.files.given(given).address),
            FileId::Made(step, port) => Some((step, port)),
            FileId::Port(..) => None,
        };
        let Some((step, _)) = maker else { return Ok(()) };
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
                match dependency {
                    &Dependency::File(file) => self.visit(file, nesting + 1)?,
                    Dependency::Staged(address) if let Some((maker, port)) = self.machine.files.maker(address) => {
                        // A step that was described earlier was not made by this body.
                        self.visit(FileId::Made(maker, port), nesting + u32::from(maker > step))?;
                    }
                    Dependency::Staged(_) | Dependency::Path(_) => {}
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
        let Step { op, config, arguments, .. } = self.machine.files.step(step);
        let keys = [None, Some(*config)].map(|config| (*op, arguments.clone(), config));
        for body in keys.iter().filter_map(|key| self.reusable.get(key)) {
            if body.holds_for(self.machine, step)? {
                return Ok(body.clone());
            }
        }
        let mut body = Body::evaluate(self.machine, step)?;
        body.rule = self.shared(body.rule);
        let body = Rc::new(body);
        if body.is_general() {
            self.reusable.extend(keys.map(|key| (key, body.clone())));
        }
        Ok(body)
    }

    fn finish(&mut self, step: StepId, body: &Body) -> Eval<()> {
        let ports = self.machine.files.step(step).inputs.clone();
        let mut inputs = Vec::with_capacity(ports.len() + body.dependencies.len());
        for file in ports {
            inputs.push(self.artifact(file)?.ok_or(Stop::Waiting)?);
        }
        for dependency in &body.dependencies {
            inputs.push(match dependency {
                Dependency::File(file) => self.artifact(*file)?.ok_or(Stop::Waiting)?,
                Dependency::Path(artifact) => artifact.clone(),
                Dependency::Staged(address) => self.staged(address)?.ok_or(Stop::Waiting)?,
            });
        }
        let action = self.add(&body.rule, inputs);
        self.set_status(step, Status::Lowered(action));
        Ok(())
    }

    fn shared(&mut self, rule: Arc<Rule>) -> Arc<Rule> {
        self.rules.get(&rule).cloned().unwrap_or_else(|| {
            self.rules.insert(rule.clone());
            rule
        })
    }

    /// `rule` must be [`shared`](Self::shared).
    fn add(&mut self, rule: &Arc<Rule>, inputs: Vec<Artifact>) -> ActionId {
        let hash = FxBuildHasher.hash_one((Arc::as_ptr(rule), &inputs));
        if let Some(&known) = self.actions.get(&hash)
            && Arc::ptr_eq(&self.graph[known].rule, rule)
            && self.graph[known].inputs == inputs
        {
            return known;
        }
        let action = self.graph.add(Action { rule: rule.clone(), inputs });
        self.actions.insert(hash, action);
        action
    }

    /// The file at an address, for which a copy takes an action.
    fn staged(&mut self, address: &Address) -> Eval<Option<Artifact>> {
        let (original, is_folder) = match (self.machine.files.maker(address), address.original()) {
            (Some((step, port)), _) => {
                let file = FileId::Made(step, port);
                (self.artifact(file)?, self.machine.files.state(file).folder)
            }
            (None, original) => {
                let is_folder =
                    matches!(address, Address::Copy(_)) && self.machine.db.world().list(original.path()).is_ok();
                (Some(artifact_at(self.machine.db, original)?), is_folder)
            }
        };
        let Address::Copy(copy) = address else { return Ok(original) };
        let rule = self.shared(copying(&copy.0, is_folder).into());
        Ok(original.map(|original| Artifact::Output(self.add(&rule, vec![original]), 0)))
    }

    /// A warning for each option that a `set` gives to steps which do not read it.
    pub(crate) fn unread_settings(&mut self) -> Vec<Diagnostic> {
        let steps = (0..self.status.len() as u32).map(StepId).filter(|&step| self.status(step) != Status::Unseen);
        let built = steps.map(|step| self.machine.files.step(step).config).collect();
        self.machine.options.unread(self.machine.db, &built)
    }

    pub(crate) fn artifact(&mut self, file: FileId) -> Eval<Option<Artifact>> {
        Ok(match file {
            FileId::Given(given) => self.staged(&self.machine.files.given(given).address.clone())?,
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

fn copying(name: &str, is_folder: bool) -> Rule {
    let mut rule = Rule::new("named");
    rule.tools.push(Tool::new("cp"));
    rule.outputs.push(if is_folder { Output::folder("out", name) } else { Output::file("out", name) });
    let original = [Piece::Input(0)].into_iter().chain(is_folder.then(|| Piece::Text("/.".into())));
    let words = vec![
        vec![Piece::Tool(0)],
        vec![Piece::Text("-RL".into())],
        vec![Piece::Text("--".into())],
        original.collect(),
        vec![Piece::Output(0)],
    ];
    rule.commands.push(Command::Exec { words, redirects: Vec::new() });
    rule
}

pub(crate) fn artifact_at(db: &dyn Db, address: &Address) -> Eval<Artifact> {
    Ok(match address {
        Address::Disk(path) if path.as_os_str().is_empty() => Artifact::Source(address.spelling().into()),
        Address::Disk(path) => Artifact::Source(path.clone()),
        Address::Memory(file) => Artifact::Literal { name: file.0.clone(), bytes: file.1.clone() },
        Address::Made(_) | Address::Copy(_) => return fail(format!("`{address}` has not been made")),
        Address::Library(path) => {
            let (Some(text), Some(name)) = (db.world().library.text(path), path.file_name()) else {
                return fail(format!("the library has no file `{}`", path.display()));
            };
            Artifact::Literal { name: name.to_string_lossy().into(), bytes: text.as_bytes().into() }
        }
    })
}
