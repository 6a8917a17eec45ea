//! The way in: one build, from a graph to the user's files.

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::engine::{Engine, Setback, Stale};
use crate::node::Node;
use crate::plan::{Plan, discard, map_all};
use crate::schedule::{self, Pass, Results};
use crate::{ActionId, Artifact, Error, Event, Goal, Graph, Options};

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
}

impl Executor {
    pub fn new(options: Options) -> Result<Self, Error> {
        Ok(Self { engine: Engine::new(options)?, results: Results::default(), named: Vec::new() })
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
        let built = self.until_settled(graph, goals, observer);
        self.save(observer);
        built
    }

    /// Removes the files that each target had in an earlier build and has no longer, unless they
    /// were edited. A target is a path with no extension, and its range of the goals just built.
    pub fn clear_leftovers(
        &self,
        targets: &[(PathBuf, Range<usize>)],
        goals: &[Goal],
        built: &[Built],
        observer: &mut dyn FnMut(Event<'_>),
    ) -> Result<(), Error> {
        let mut is_news = false;
        for (target, range) in targets {
            let (goals, built) = (&goals[range.clone()], &built[range.clone()]);
            is_news |= self.engine.clear_leftovers(target, goals, built, &self.named)?;
        }
        if is_news {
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
        if !failures.is_empty() && !engine.options.keep_going {
            return Err(Error::Failed(failures).into());
        }
        if let Some(stale) = stale {
            return Err(Setback::Stale(stale));
        }
        let outputs = |maker: ActionId| Some(&entries[maker.index()].as_ref()?.outputs[..]);
        let finished = map_all(goals, |Goal { artifact, destination }| {
            let built = Built { node: plan.node(artifact, outputs)?, origin: origin(artifact) };
            let placed = match destination {
                _ if engine.options.cancel.is_cancelled() => Err(Error::Cancelled.into()),
                Some(destination) => engine.deliver(&built, destination),
                None => engine.secure(&built),
            };
            Some(placed.map(|()| built))
        });
        discard(entries);
        let built = finished.into_iter().flatten().collect::<Result<_, _>>()?;
        if failures.is_empty() { Ok(built) } else { Err(Error::Failed(failures).into()) }
    }
}

fn origin(artifact: &Artifact) -> Option<Arc<Path>> {
    match artifact {
        Artifact::Source(path) => Some(Arc::clone(path)),
        _ => None,
    }
}
