//! The way in: one build, from a graph to the user's files.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::engine::{Engine, Setback, Stale};
use crate::node::Node;
use crate::plan::{Plan, discard, map_all};
use crate::schedule::{self, Pass, Results};
use crate::{ActionId, Artifact, Error, Event, Goal, Graph, Options, Target, lock};

/// How often to start over because a file changed under the build.
const PASSES: usize = 8;

/// A finished file or folder, to be read through the [`Executor`] that made it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Built {
    pub(crate) node: Node,
    /// Set if this is a source, and so is not in the store.
    pub(crate) origin: Option<Arc<Path>>,
}

/// One build. It may take several calls of [`build`](Self::build), as when later steps are
/// planned from earlier results; no action runs twice in it, even one that is not cached.
pub struct Executor {
    engine: Engine,
    results: Results,
    /// The sources that the latest graph names.
    named: Vec<Arc<Path>>,
    finished: Vec<Option<Built>>,
}

impl Executor {
    pub fn new(options: Options) -> Result<Self, Error> {
        Ok(Self { engine: Engine::new(options)?, results: Results::default(), named: Vec::new(), finished: Vec::new() })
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
        let saved = ledger.save().map(|growth| store.grew(growth));
        if let Err(error) = saved.and_then(|()| store.settle(options.cache_limit)) {
            self.engine.warn(error.to_string());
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
        let Pass { entries, failures, stale } = schedule::run(&plan, engine, &mut self.results, observer);
        if engine.options.cancel.is_cancelled() {
            return Err(Error::Cancelled.into());
        }
        let mut inputs = lock(&engine.inputs);
        for (id, action) in graph.iter() {
            entries[id.index()].iter().for_each(|entry| inputs.add(action, &entry.found));
        }
        failures.iter().for_each(|failure| inputs.add(&graph[failure.action], &failure.found));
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
        let finished = map_all(goals, |Goal { artifact, destination }| {
            let built = result(artifact)?;
            let placed = match destination {
                _ if engine.options.cancel.is_cancelled() => Err(Error::Cancelled.into()),
                Some(destination) => engine.deliver(&built, destination),
                None => engine.secure(&built),
            };
            Some(placed.map(|()| built))
        });
        discard(entries);
        if failures.is_empty() {
            return finished.into_iter().flatten().collect();
        }
        self.finished = finished.into_iter().map(Option::transpose).collect::<Result<_, _>>()?;
        Err(Error::Failed(failures).into())
    }
}

fn origin(artifact: &Artifact) -> Option<Arc<Path>> {
    match artifact {
        Artifact::Source(path) => Some(Arc::clone(path)),
        _ => None,
    }
}
