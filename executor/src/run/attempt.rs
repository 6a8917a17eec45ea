//! One try at an action: stage its inputs, run its commands, and collect its outputs.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use super::{Ending, Job, Trouble, links};
use crate::engine::Stale;
use crate::found::Found;
use crate::log::Log;
use crate::node::Node;
use crate::sandbox::Sandbox;
use crate::store::Entry;
use crate::{Artifact, Command, Context, Error, Failure, Output, Value, disk, layout, lock};

pub(crate) struct Attempt<'a> {
    pub job: &'a Job<'a>,
    /// Where the inputs and searched folders stand, relative to the folder.
    pub places: Vec<Cow<'a, Path>>,
    pub log: Log,
    /// Natives alone often need no folder, and leave their outputs here instead.
    pub held: Mutex<BTreeMap<usize, Vec<u8>>>,
    pub found: Mutex<Found>,
    /// Set when a native reads something that has changed, whatever it makes of the error.
    pub stale: OnceLock<Stale>,
    pub keeps_outputs: AtomicBool,
    folder: Mutex<Option<PathBuf>>,
}

impl<'a> Attempt<'a> {
    /// Gives the result and the log. `afresh` asks for a folder that nothing has run in.
    pub(super) fn run(job: &'a Job<'a>, afresh: bool) -> Result<(Entry, Vec<u8>), Box<Ending>> {
        let engine = job.engine;
        let mut sandbox = None;
        if job.recipe.starts_programs {
            let (policy, _) = job.recipe.confinement(engine);
            let used = if afresh { None } else { engine.sandboxes.take(policy) };
            let taken = used.map_or_else(|| Sandbox::new(engine, policy), Ok);
            sandbox = Some(taken.map_err(|error| job.failed(error.to_string()))?);
        }
        let attempt = Self {
            job,
            places: layout::places(job.plan.graph, job.action, &engine.options.project),
            log: Log::default(),
            held: Mutex::default(),
            found: Mutex::default(),
            stale: OnceLock::new(),
            keeps_outputs: AtomicBool::new(false),
            folder: Mutex::new(sandbox.as_ref().map(|sandbox| sandbox.folder.clone())),
        };
        let mut at = None;
        let result = attempt.carry_out(sandbox.as_mut(), &mut at).map_err(|trouble| match trouble {
            Trouble::Problem(problem) => {
                let outputs = attempt.kept_outputs();
                Ending::Failed(Failure { outputs, ..attempt.explain(problem, at) })
            }
            Trouble::Stale(stale) => Ending::Stale(stale),
            Trouble::Cancelled => Ending::Cancelled,
        });
        match (sandbox, lock(&attempt.folder).take()) {
            (Some(sandbox), _) if result.is_ok() => engine.sandboxes.give_back(sandbox),
            (None, Some(folder)) => drop(disk::remove_folder(&folder)),
            _ => {}
        }
        Ok(result?)
    }

    /// Leaves in `at` the last command that was started.
    fn carry_out(
        &self,
        mut sandbox: Option<&mut Sandbox>,
        at: &mut Option<&'a Command>,
    ) -> Result<(Entry, Vec<u8>), Trouble> {
        if let Some(sandbox) = &sandbox {
            self.stage(&sandbox.folder)?;
        }
        for command in &self.job.action.rule.commands {
            *at = Some(command);
            let result = match (command, &mut sandbox) {
                (Command::Native { name, argument }, _) => self.call(name, argument),
                (_, sandbox) => self.launch(command, sandbox.as_mut().expect("programs have a sandbox")),
            };
            self.check_signals().and(result)?;
        }
        self.collect()
    }

    fn stage(&self, folder: &Path) -> Result<(), Trouble> {
        let Job { action, keyed, plan, engine, .. } = self.job;
        let inputs = keyed.inputs.iter().zip(action.inputs.iter().map(Artifact::source));
        let searched = action.rule.searches.iter().map(|path| (plan.source(path), Some(path.as_path())));
        for ((node, origin), place) in inputs.chain(searched).zip(&self.places) {
            engine.materialize(node, origin, &folder.join(place).components().collect::<PathBuf>())?;
            self.check_signals()?;
        }
        Ok(self.make_output_folders(folder)?)
    }

    fn make_output_folders(&self, folder: &Path) -> Result<(), Error> {
        let mut outputs = self.job.action.rule.outputs.iter().filter(|output| output.folder);
        outputs.try_for_each(|output| disk::make_folder(&folder.join(layout::output(output))))
    }

    /// The action's folder, made now if only natives need it.
    pub fn folder(&self) -> Result<PathBuf, Error> {
        let mut known = lock(&self.folder);
        if let Some(folder) = &*known {
            return Ok(folder.clone());
        }
        let folder = self.job.engine.store.scratch_path()?;
        disk::make_folder(&folder.join(layout::OUTPUTS))?;
        self.make_output_folders(&folder)?;
        Ok(known.insert(folder).clone())
    }

    fn call(&self, name: &str, argument: &Value) -> Result<(), Trouble> {
        let native = self.job.engine.native(name).expect("the rule was checked");
        native.run(argument, &Context::new(self)).map_err(|error| Trouble::Problem(error.to_string()))
    }

    fn launch(&self, command: &Command, sandbox: &mut Sandbox) -> Result<(), Trouble> {
        let reply = sandbox.run(&self.render(command, &sandbox.folder), &self.job.signals.cancel);
        let reply = reply.map_err(|error| Trouble::Problem(format!("the helper that ran it was lost: {error}")))?;
        self.log.add(&reply.log);
        reply.problem.map_or(Ok(()), |problem| Err(Trouble::Problem(problem)))
    }

    /// Work that was asked to stop counts for nothing, even if it claims success.
    fn check_signals(&self) -> Result<(), Trouble> {
        let Job { signals, action, engine, .. } = self.job;
        match (self.stale.get(), action.rule.timeout) {
            (Some(stale), _) => Err(Trouble::Stale(stale.clone())),
            (_, Some(timeout)) if signals.timed_out.load(Ordering::SeqCst) => {
                Err(Trouble::Problem(format!("it timed out: its timeout is {timeout:?}")))
            }
            _ if signals.cancel.is_cancelled() || engine.options.cancel.is_cancelled() => Err(Trouble::Cancelled),
            _ => Ok(()),
        }
    }

    fn collect(&self) -> Result<(Entry, Vec<u8>), Trouble> {
        let (rule, store) = (&self.job.action.rule, &self.job.engine.store);
        if let (Some(depfile), true) = (&rule.depfile, self.job.recipe.starts_programs) {
            self.read_depfile(depfile)?;
        }
        // Before any output leaves the folder, since one may link to another.
        if self.job.recipe.starts_programs {
            let folder = self.folder()?;
            rule.outputs
                .iter()
                .try_for_each(|output| links::make_lasting(&folder.join(layout::output(output)), &folder))?;
        }
        let outputs = self.store_outputs()?;
        let log = self.log.take();
        let stored_log = (!log.is_empty()).then(|| store.put_bytes(&log)).transpose()?;
        Ok((Entry { outputs, log: stored_log, found: std::mem::take(&mut lock(&self.found)) }, log))
    }

    fn store_outputs(&self) -> Result<Vec<Node>, Trouble> {
        let outputs = self.job.action.rule.outputs.iter().enumerate();
        let stored = outputs.map(|(index, output)| match lock(&self.held).remove(&index) {
            Some(bytes) => Ok(Node::plain(self.job.engine.store.put_bytes(&bytes)?)),
            None => self.collect_from_disk(output),
        });
        stored.collect()
    }

    /// What a failed action hands on: all of its outputs, or none.
    fn kept_outputs(&self) -> Vec<Node> {
        if self.keeps_outputs.load(Ordering::SeqCst) { self.store_outputs().unwrap_or_default() } else { Vec::new() }
    }

    fn collect_from_disk(&self, output: &Output) -> Result<Node, Trouble> {
        let (store, folder, port) = (&self.job.engine.store, self.folder()?, &output.port);
        let path = folder.join(layout::output(output));
        let Some(metadata) = disk::if_present(disk::attempt("read", &path, || path.symlink_metadata()))? else {
            return Err(Trouble::Problem(format!("it did not make its output `{port}`")));
        };
        let kind = metadata.file_type();
        match output.folder {
            true if !kind.is_dir() => Err(Trouble::Problem(format!("its output `{port}` is not a folder"))),
            false if !kind.is_file() && !kind.is_symlink() => {
                Err(Trouble::Problem(format!("its output `{port}` is not a file")))
            }
            _ => Ok(store.absorb(&path, kind, 0)?),
        }
    }
}
