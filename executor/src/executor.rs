//! The way in: one build, from a graph to the user's files.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::engine::{BlobSource, Engine, Setback, Stale};
use crate::overlap::Overlaps;
use crate::plan::{Plan, discard, map_all};
use crate::remote::Link;
use crate::schedule::{self, Pass, Results};
use crate::store::Entry;
use crate::toolchain::Toolchain;
use crate::{ActionId, Artifact, Built, Error, Event, Goal, Graph, Native, Options, Target, found, history, lock};

/// How often to start over because a file changed under the build.
const PASSES: usize = 8;

/// One build. It may take several calls of [`build`](Self::build), as when later steps are
/// planned from earlier results; no action runs twice in it, even one that is not cached.
pub struct Executor {
    engine: Engine,
    natives: Vec<Arc<dyn Native>>,
    link: Option<Arc<Link>>,
    results: Results,
    /// The sources that the latest graph names.
    named: Vec<Arc<Path>>,
    finished: Vec<Option<Built>>,
}

impl Executor {
    pub fn new(options: Options) -> Result<Self, Error> {
        let natives = options.natives.clone();
        let link = options.remote.clone().map(|remote| Arc::new(Link::new(remote)));
        let engine = Engine::new(options.settings(), link.clone().map(|link| link as Arc<dyn BlobSource>))?;
        Ok(Self { engine, natives, link, results: Results::default(), named: Vec::new(), finished: Vec::new() })
    }

    /// Brings the goals up to date and returns them, in order.
    ///
    /// If an action fails, no goal is put in its place, unless the build is to keep going.
    pub fn build(
        &mut self,
        graph: &Graph,
        goals: &[Goal],
        observer: &mut dyn FnMut(Event<'_>),
    ) -> Result<Vec<Built>, Error> {
        let inputs = graph.iter().flat_map(|(_, action)| &action.inputs);
        self.named = inputs.chain(goals.iter().map(|goal| &goal.artifact)).filter_map(origin).collect();
        self.finished.clear();
        let built = self.until_settled(graph, goals, observer);
        self.save(observer);
        built
    }

    /// What [`Context::memo`](crate::Context::memo) gives a native, for work that is done outside one.
    pub fn memo(&self) -> Result<crate::Memo, Error> {
        self.engine.memo()
    }

    /// Changes [`Options::keep_going`] for the calls of [`build`](Self::build) that follow.
    pub fn set_keep_going(&mut self, keep_going: bool) {
        self.engine.options.keep_going = keep_going;
    }

    /// After [`Error::Failed`], for each goal, its result if that is ready and, given a destination, stands there.
    pub fn finished(&self) -> &[Option<Built>] {
        &self.finished
    }

    /// Removes the files that each target had in an earlier build and has no longer, unless they were edited.
    /// `built` has an entry for each goal, and a goal without a result loses its earlier one.
    pub fn clear_leftovers(
        &self,
        targets: &[Target],
        goals: &[Goal],
        built: &[Option<Built>],
        observer: &mut dyn FnMut(Event<'_>),
    ) -> Result<(), Error> {
        let mut is_news = false;
        for target in targets {
            is_news |= self.engine.clear_leftovers(target, goals, built, &self.named)?;
        }
        if is_news {
            self.save(observer);
        }
        Ok(())
    }

    /// Notes that there are these targets. If they `are_all`, the files of any other that was noted are removed.
    pub fn note_targets(
        &self,
        targets: &[Target],
        are_all: bool,
        observer: &mut dyn FnMut(Event<'_>),
    ) -> Result<(), Error> {
        if self.engine.note_targets(targets, are_all, &self.named)? {
            self.save(observer);
        }
        Ok(())
    }

    fn save(&self, observer: &mut dyn FnMut(Event<'_>)) {
        let Engine { ledger, store, options, .. } = &self.engine;
        if let Err(warning) = store.settle(ledger, options.cache_limit) {
            self.engine.warn(warning);
        }
        self.engine.new_warnings().iter().for_each(|warning| observer(Event::Warning(warning)));
    }

    /// Streams a goal that had no destination, as to standard output.
    pub fn copy(&self, file: &Built, to: &mut dyn Write) -> Result<(), Error> {
        self.engine.stream(file, to)
    }

    /// The bytes of a goal that had no destination.
    pub fn read(&self, file: &Built) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.copy(file, &mut bytes)?;
        Ok(bytes)
    }

    /// The absolute path of each file and folder of the user's that the build depends on so far,
    /// whether it exists or not: what to watch. For a folder, that means the names in it.
    pub fn sources(&self) -> Vec<PathBuf> {
        let mut paths = self.engine.files.watched();
        paths.extend(self.named.iter().map(|path| self.engine.options.project.join(path)));
        paths.into_iter().collect()
    }

    /// The absolute path of each file of the user's that a step was given or has read, and of each folder given.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let found = lock(&self.engine.inputs);
        let paths = self.named.iter().map(|path| &**path).chain(found.paths());
        paths.map(|path| self.engine.options.project.join(path)).collect()
    }

    /// Runs nothing. For each action behind the goals that has run on its present inputs, gives the paths that it
    /// looked at beyond those inputs, whether anything was there or not.
    pub fn found_before(&mut self, graph: &Graph, goals: &[Goal]) -> Result<HashMap<ActionId, Vec<PathBuf>>, Error> {
        let plan = Plan::new(graph, goals, &self.engine)?;
        Ok(self.results.found_before(&plan, &self.engine))
    }

    fn until_settled(
        &mut self,
        graph: &Graph,
        goals: &[Goal],
        observer: &mut dyn FnMut(Event<'_>),
    ) -> Result<Vec<Built>, Error> {
        let mut passes = 0;
        loop {
            passes += 1;
            match self.pass(graph, goals, observer) {
                Ok(built) => return Ok(built),
                Err(Setback::Error(error)) => return Err(error),
                Err(Setback::Stale(Stale::Store)) if passes < PASSES => self.results.wary = true,
                Err(Setback::Stale(Stale::Source(_))) if passes < PASSES => self.engine.tools.forget(),
                Err(Setback::Stale(Stale::Store)) => return Err(Error::Unsettled("the cache".into())),
                Err(Setback::Stale(Stale::Source(path))) => return Err(Error::Unsettled(path.display().to_string())),
            }
        }
    }

    fn pass(
        &mut self,
        graph: &Graph,
        goals: &[Goal],
        observer: &mut dyn FnMut(Event<'_>),
    ) -> Result<Vec<Built>, Setback> {
        let engine = &self.engine;
        let plan = Plan::new(graph, goals, engine)?;
        let Pass { entries, failures, stale } =
            schedule::run(&plan, engine, &self.natives, self.link.as_deref(), &mut self.results, observer);
        if engine.options.cancel.is_cancelled() {
            return Err(Error::Cancelled.into());
        }
        let mut inputs = lock(&engine.inputs);
        for (id, action) in graph.iter() {
            entries[id.index()].iter().for_each(|entry| inputs.add(action, &entry.found));
        }
        failures.iter().for_each(|failure| inputs.add(&graph[failure.action], &failure.found));
        for path in plan.toolchains().flat_map(Toolchain::files_read) {
            engine.files.watch(&path);
            inputs.add_path(path);
        }
        drop(inputs);

        let outputs = |maker: ActionId| Some(&entries[maker.index()].as_ref()?.outputs[..]);
        let result =
            |artifact: &Artifact| Some(Built { node: plan.node(artifact, outputs)?, origin: origin(artifact) });
        if failures.iter().any(|failure| failure.outputs.is_empty()) && !engine.options.keep_going {
            self.finished = map_all(goals, |goal| {
                let built = result(&goal.artifact)?;
                engine.is_delivered(&built.node, goal.destination.as_deref()?).then_some(built)
            });
            return Err(Error::Failed(failures).into());
        }
        if let Some(stale) = stale {
            return Err(Setback::Stale(stale));
        }
        let overlaps = Overlaps::find(&plan, goals, &entries, engine);
        let finished = map_all(goals, |Goal { artifact, destination }| {
            let built = result(artifact)?;
            let placed = match destination {
                _ if engine.options.cancel.is_cancelled() => Err(Error::Cancelled.into()),
                Some(destination) => engine.deliver(&built, destination),
                None => engine.secure(&built),
            };
            Some(placed.map(|()| built))
        });
        overlaps.note_delivered(engine);
        if engine.has_delivered.swap(false, Ordering::Relaxed)
            && finished.iter().flatten().all(Result::is_ok)
            && failures.is_empty()
            && let Some(path) = overlaps.outdated.or_else(|| outdated(&plan, &entries, engine))
        {
            return Err(Setback::Stale(Stale::Source(path)));
        }
        discard(entries);
        if failures.is_empty() {
            return finished.into_iter().flatten().collect();
        }
        self.finished = finished.into_iter().map(Option::transpose).collect::<Result<_, _>>()?;
        Err(Error::Failed(failures).into())
    }
}

/// A file that a step has read, or missed, and that delivery has since changed. A `console` step is not run twice.
fn outdated(plan: &Plan, entries: &[Option<Arc<Entry>>], engine: &Engine) -> Option<PathBuf> {
    plan.toolchains().for_each(Toolchain::forget);
    let changes = map_all(&plan.needed, |&id| {
        if plan.graph[id].rule.console {
            return None;
        }
        let entry = entries[id.index()].as_ref()?;
        if let Some((path, _)) = found::changed(&entry.found, &plan.graph[id], &engine.files).next() {
            return Some(path);
        }
        (!history::trace_holds(id, entry, plan, engine))
            .then(|| format!("what op `{}` reads", plan.graph[id].rule.op).into())
    });
    changes.into_iter().flatten().next()
}

fn origin(artifact: &Artifact) -> Option<Arc<Path>> {
    match artifact {
        Artifact::Source(path) => Some(Arc::clone(path)),
        _ => None,
    }
}
