//! One try at an action: stage its inputs, run its commands, and collect its outputs.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use super::dependencies::Mirror;
use super::observer::{Footprint, Observer};
use super::{Ending, Job, Trouble, lasting};
use crate::digest::encode;
use crate::engine::Stale;
use crate::log::Log;
use crate::look::{Found, Look};
use crate::node::Node;
use crate::sandbox::Sandbox;
use crate::store::Entry;
use crate::{Artifact, Command, Context, Error, Failure, File, Output, Value, disk, layout, lock, text};

/// The project's files from which a version manager's shim learns which version to start.
const VERSION_FILES: &[&str] =
    &[".java-version", ".node-version", ".python-version", ".ruby-version", ".tool-versions"];

/// The sandbox of an attempt that starts programs, and what is seen of them.
struct Commands<'a> {
    sandbox: Sandbox,
    observer: Observer<'a>,
}

impl<'a> Commands<'a> {
    fn new(job: &Job<'a>, afresh: bool) -> Result<Self, Error> {
        let Job { engine, recipe, .. } = *job;
        let toolchain = recipe.toolchain();
        let used = if afresh { None } else { engine.sandboxes.take(&toolchain.policy) };
        let sandbox = match used {
            Some(sandbox) => sandbox,
            None => {
                Sandbox::new(&engine.options, &toolchain.policy, engine.jobs.server(), &engine.store.scratch_path()?)?
            }
        };
        sandbox.missing.iter().for_each(|layer| engine.warn(layer.warning()));
        Ok(Self { observer: Observer::new(&sandbox, engine.options.sandbox, toolchain, &engine.files), sandbox })
    }
}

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
        let commands = job.recipe.starts_programs.then(|| Commands::new(job, afresh)).transpose();
        let mut commands = commands.map_err(|error| job.failed(error.to_string()))?;
        let attempt = Self {
            job,
            places: layout::places(job.plan.graph, job.action, &engine.options.project),
            log: Log::default(),
            held: Mutex::default(),
            found: Mutex::default(),
            stale: OnceLock::new(),
            keeps_outputs: AtomicBool::new(false),
            folder: Mutex::new(commands.as_ref().map(|commands| commands.sandbox.folder.clone())),
        };
        let mut at = None;
        let result = attempt.carry_out(commands.as_mut(), &mut at).map_err(|trouble| match trouble {
            Trouble::Problem(problem) => {
                let outputs = attempt.kept_outputs();
                let footprint = commands.as_ref().map(|commands| &commands.observer.footprint);
                Ending::Failed(Failure { outputs, ..attempt.explain(problem, at, footprint) })
            }
            Trouble::Stale(stale) => Ending::Stale(stale),
            Trouble::Cancelled => Ending::Cancelled(attempt.log.take()),
        });
        match (commands, lock(&attempt.folder).take()) {
            (Some(commands), _) if result.is_ok() => engine.sandboxes.give_back(commands.sandbox),
            (None, Some(folder)) => drop(disk::remove_folder(&folder)),
            _ => {}
        }
        Ok(result?)
    }

    /// Leaves in `at` the last command that was started.
    fn carry_out(
        &self,
        mut commands: Option<&mut Commands>,
        at: &mut Option<&'a Command>,
    ) -> Result<(Entry, Vec<u8>), Trouble> {
        if let Some(Commands { sandbox, observer }) = &mut commands {
            observer.has_links = self.stage(&sandbox.folder)?;
        }
        for command in &self.job.action.rule.commands {
            *at = Some(command);
            let result = match (command, &mut commands) {
                (Command::Native { name, argument }, _) => self.call(name, argument),
                (_, commands) => self.launch(command, commands.as_mut().expect("programs have a sandbox")),
            };
            self.check_signals().and(result)?;
        }
        let mut entry = Entry::default();
        if let Some(Commands { sandbox, observer }) = commands {
            self.discover(&sandbox.folder, &mut observer.footprint, &mut entry)?;
        }
        self.collect(entry)
    }

    /// Says whether it staged a link.
    fn stage(&self, folder: &Path) -> Result<bool, Trouble> {
        let Job { action, keyed, plan, engine, .. } = self.job;
        let inputs = keyed.inputs.iter().zip(action.inputs.iter().map(Artifact::source));
        let searched = action.rule.searches.iter().map(|path| (plan.source(path), Some(path.as_path())));
        let mut has_links = false;
        for ((node, origin), place) in inputs.chain(searched).zip(&self.places) {
            has_links |= node.has_links();
            engine.materialize(node, origin, &folder.join(place).components().collect::<PathBuf>())?;
            self.check_signals()?;
        }
        if self.job.recipe.tools.values().any(|tool| tool.is_shim()) {
            VERSION_FILES.iter().try_for_each(|name| self.stage_if_present(name.as_ref(), folder))?;
        }
        self.make_output_folders(folder)?;
        Ok(has_links)
    }

    fn stage_if_present(&self, path: &Path, folder: &Path) -> Result<(), Trouble> {
        let engine = self.job.engine;
        let mut content = None;
        engine.files.watch(path);
        if let Some(Node::File { blob, .. }) = disk::if_present(engine.files.snapshot(path))? {
            content = Some(blob.digest);
            engine.materialize(&Node::plain(blob), Some(path), &folder.join(path))?;
        }
        lock(&self.found).insert((File::project().join(path), Look::Content), content);
        Ok(())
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
        let native = self.job.natives.iter().rfind(|native| native.name() == name).expect("the rule was checked");
        native.run(argument, &Context::new(self)).map_err(|error| Trouble::Problem(error.to_string()))
    }

    fn launch(&self, command: &Command, Commands { sandbox, observer }: &mut Commands) -> Result<(), Trouble> {
        let launch = self.render(command, &sandbox.folder);
        let reply = sandbox.run(&launch, &self.job.signals.cancel, &mut |observation| observer.observe(observation));
        let reply = reply.map_err(|error| Trouble::Problem(format!("the helper that ran it was lost: {error}")))?;
        self.log.add(&self.without_passed(lasting::without_folder(reply.log, &sandbox.folder)));
        reply.problem.map_or(Ok(()), |problem| Err(Trouble::Problem(problem)))
    }

    /// Puts each passed variable's name in place of its value. A short value, such as `1`, is no secret.
    fn without_passed(&self, log: Vec<u8>) -> Vec<u8> {
        let secrets = self.job.recipe.passed.iter().filter(|(_, value)| value.len() > 3);
        secrets.fold(log, |log, (name, value)| {
            text::replace(&log, value.as_encoded_bytes(), format!("${}", name.display()).as_bytes()).unwrap_or(log)
        })
    }

    /// Work that was asked to stop counts for nothing, even if it claims success.
    fn check_signals(&self) -> Result<(), Trouble> {
        let Job { signals, action, engine, .. } = self.job;
        match (self.stale.get(), action.rule.timeout) {
            (Some(stale), _) => Err(Trouble::Stale(stale.clone())),
            (_, Some(timeout)) if signals.timed_out.load(Ordering::SeqCst) => {
                Err(Trouble::Problem(format!("{}: its timeout is {timeout:?}", crate::event::TIMED_OUT)))
            }
            _ if signals.cancel.is_cancelled() || engine.options.cancel.is_cancelled() => Err(Trouble::Cancelled),
            _ => Ok(()),
        }
    }

    pub(super) fn mirror<'m>(&'m self, folder: &'m Path) -> Mirror<'m> {
        Mirror { job: self.job, places: self.places.iter().map(Cow::as_ref).collect(), folder }
    }

    /// Works out what the commands depended on. They fail if they did without a file that they would have had outside.
    fn discover(&self, folder: &Path, footprint: &mut Footprint, entry: &mut Entry) -> Result<(), Trouble> {
        let Job { action, recipe, engine, .. } = self.job;
        let mirror = self.mirror(folder);
        let found = &mut *lock(&self.found);
        if let Some(depfile) = &action.rule.depfile {
            mirror.add_listed(depfile, footprint).map_err(Trouble::Problem)?;
            mirror.add_searched(footprint, found);
        }
        // What the user does in a console is not the op's to declare.
        if !action.rule.console {
            if let Some(link) = mirror.climbed_link(footprint, found)? {
                let link = link.display();
                return Err(Trouble::Problem(format!(
                    "it used {link}/.., which leads elsewhere in its folder, since {link} is a link and is copied there"
                )));
            }
            if let Some(path) = mirror.undeclared(footprint, "", found)?.first() {
                return Err(Trouble::Problem(format!("it looked for {}, and went on without it", path.display())));
            }
        }
        let browsed = mirror.browsed(footprint);
        if !browsed.is_empty() {
            entry.browsed = Some(engine.store.put_bytes(&encode(&browsed))?.into());
        }
        if recipe.is_cached() {
            let outputs = action.rule.outputs.iter().map(|output| folder.join(layout::output(output)));
            let tied = lasting::named_by_programs(outputs, recipe.toolchain().places().collect())?;
            entry.trace = recipe.toolchain().record(&footprint.outside, &tied, !footprint.has_gaps, engine)?;
            entry.is_fleeting = entry.trace.is_none();
        }
        Ok(())
    }

    fn collect(&self, entry: Entry) -> Result<(Entry, Vec<u8>), Trouble> {
        // Before any output leaves the folder, since one may link to another.
        if self.job.recipe.starts_programs {
            let folder = self.folder()?;
            let mut outputs = self.job.action.rule.outputs.iter();
            outputs.try_for_each(|output| lasting::make_lasting(&folder.join(layout::output(output)), &folder))?;
        }
        let outputs = self.store_outputs()?;
        let log = self.log.take();
        let stored_log = (!log.is_empty()).then(|| self.job.engine.store.put_bytes(&log)).transpose()?.map(Box::new);
        Ok((Entry { outputs, log: stored_log, found: std::mem::take(&mut lock(&self.found)), ..entry }, log))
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
        let store = &self.job.engine.store;
        let folder = self.folder()?;
        let port = &output.port;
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
