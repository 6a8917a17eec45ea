//! All that is settled before anything runs: which actions the goals need, their tools, and what
//! the sources hold.

mod key;
mod lineage;
mod pinned;
mod recipe;

use std::collections::hash_map::Entry;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

pub(crate) use key::{Basis, Keyed};
pub(crate) use lineage::Lineage;
use rayon::prelude::*;
use recipe::Toolchains;
pub(crate) use recipe::{Recipe, bare_program};
use rustc_hash::FxHashMap;

use crate::engine::Engine;
use crate::node::{Blob, Node};
use crate::toolchain::Toolchain;
use crate::{Action, ActionId, Artifact, Error, Goal, Graph, Rule, disk, layout, tools};

pub(crate) struct Plan<'g> {
    pub graph: &'g Graph,
    /// The actions that the goals need, each after those that it reads from.
    pub needed: Vec<ActionId>,
    steps: Vec<Step>,
    recipes: Vec<Recipe<'g>>,
    toolchains: Toolchains,
    lineages: Vec<Lineage>,
    /// The place of each source in `nodes`.
    sources: FxHashMap<&'g OsStr, usize>,
    nodes: Vec<Node>,
    /// The interpreter of each source that is an executable script.
    scripts: FxHashMap<&'g OsStr, String>,
}

#[derive(Clone, Copy, Default)]
struct Step {
    /// The number of actions on the longest path from here to a goal; zero if there is none.
    remaining: u32,
    /// A bit for each output that is a goal. The last bit stands for all from there on.
    goals: u32,
    recipe: u32,
}

impl<'g> Plan<'g> {
    pub fn new(graph: &'g Graph, goals: &'g [Goal], engine: &Engine) -> Result<Self, Error> {
        let steps = measure_paths(graph, goals);
        let needed = graph.iter().map(|(id, _)| id).filter(|id| steps[id.index()].remaining > 0).collect();
        let mut plan = Self {
            graph,
            needed,
            steps,
            recipes: Vec::new(),
            toolchains: Toolchains::default(),
            lineages: Vec::new(),
            sources: FxHashMap::default(),
            nodes: Vec::new(),
            scripts: FxHashMap::default(),
        };
        plan.snapshot_sources(goals, engine)?;
        plan.prepare_recipes(engine)?;
        plan.snapshot_searches(engine)?;
        plan.lineages = lineage::trace(&plan, goals);
        Ok(plan)
    }

    pub fn recipe(&self, id: ActionId) -> &Recipe<'g> {
        &self.recipes[self.steps[id.index()].recipe as usize]
    }

    pub fn remaining(&self, id: ActionId) -> u32 {
        self.steps[id.index()].remaining
    }

    pub fn lineage(&self, id: ActionId) -> Lineage {
        self.lineages[id.index()]
    }

    pub fn toolchains(&self) -> impl Iterator<Item = &Toolchain> {
        self.toolchains.values().map(Arc::as_ref)
    }

    pub fn is_goal(&self, id: ActionId, output: usize) -> bool {
        self.steps[id.index()].goals & 1 << output.min(31) != 0
    }

    pub fn starts_programs(&self) -> bool {
        self.recipes.iter().any(|recipe| recipe.starts_programs)
    }

    pub fn source(&self, path: &Path) -> &Node {
        &self.nodes[self.sources[path.as_os_str()]]
    }

    /// The sources that are folders, and the folders that programs search.
    pub fn folders(&self) -> impl Iterator<Item = &'g Path> {
        let folders = self.sources.iter().filter(|(_, index)| matches!(self.nodes[**index], Node::Folder(_)));
        folders.map(|(path, _)| Path::new(*path))
    }

    /// What an artifact holds, given a way to find actions' outputs.
    pub fn node<'a>(&self, artifact: &Artifact, outputs: impl Fn(ActionId) -> Option<&'a [Node]>) -> Option<Node> {
        match artifact {
            Artifact::Source(path) => Some(self.source(path).clone()),
            Artifact::Output(maker, index) => outputs(*maker)?.get(*index).cloned(),
            Artifact::Literal { bytes, .. } => {
                Some(Node::File { blob: Blob::inline(Arc::clone(bytes)), executable: bytes.starts_with(b"#!") })
            }
        }
    }

    fn prepare_recipes(&mut self, engine: &Engine) -> Result<(), Error> {
        let mut known: FxHashMap<(*const Rule, Vec<String>), u32> = FxHashMap::default();
        for &id in &self.needed {
            let action = &self.graph[id];
            let index = match known.entry((Arc::as_ptr(&action.rule), self.interpreters(action))) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(unknown) => {
                    self.recipes.push(Recipe::new(&action.rule, &unknown.key().1, &mut self.toolchains, engine)?);
                    *unknown.insert(self.recipes.len() as u32 - 1)
                }
            };
            self.steps[id.index()].recipe = index;
            check_inputs(action, self.recipes[index as usize].inputs)
                .map_err(|problem| Error::BadRule { op: action.rule.op.clone(), problem })?;
        }
        let mut missing: Vec<_> = self.recipes.iter().flat_map(|recipe| recipe.missing.iter().cloned()).collect();
        missing.sort_by(|a, b| a.name.cmp(&b.name));
        missing.dedup_by(|a, b| a.name == b.name);
        if missing.is_empty() { Ok(()) } else { Err(Error::MissingTools(missing)) }
    }

    fn interpreters(&self, action: &Action) -> Vec<String> {
        if !recipe::starts_programs(&action.rule) {
            return Vec::new();
        }
        let interpreters = action.inputs.iter().filter_map(|input| match input {
            Artifact::Source(path) => self.scripts.get(path.as_os_str()).cloned(),
            Artifact::Literal { bytes, .. } => tools::interpreter_in(bytes),
            Artifact::Output(..) => None,
        });
        interpreters.collect()
    }

    fn snapshot_sources(&mut self, goals: &'g [Goal], engine: &Engine) -> Result<(), Error> {
        let inputs = self.needed.iter().flat_map(|&id| &self.graph[id].inputs);
        let artifacts = inputs.chain(goals.iter().map(|goal| &goal.artifact));
        let mut paths = Vec::new();
        self.sources.reserve(artifacts.clone().filter_map(Artifact::source).count());
        for path in artifacts.filter_map(Artifact::source) {
            self.sources.entry(path.as_os_str()).or_insert_with(|| {
                paths.push(path);
                paths.len() - 1
            });
        }
        let nodes = map_all(&paths, |path| engine.files.snapshot(path));
        self.nodes.reserve(paths.len());
        for (path, node) in paths.iter().zip(nodes) {
            let node = node.map_err(|error| self.blame_reader(path, error))?;
            if let Node::File { executable: true, .. } = node {
                let interpreter = tools::interpreter(&engine.options.project.join(path));
                self.scripts.extend(interpreter.map(|program| (path.as_os_str(), program)));
            }
            self.nodes.push(node);
        }
        Ok(())
    }

    /// Names the op that wants an absent source, whose path may stand in any description or option.
    fn blame_reader(&self, source: &Path, error: Error) -> Error {
        let mut actions = self.needed.iter().map(|&id| &self.graph[id]);
        match actions.find(|action| action.inputs.iter().any(|input| input.source() == Some(source))) {
            Some(reader) if error.is_absence() => {
                Error::BadRule { op: reader.rule.op.clone(), problem: error.to_string() }
            }
            _ => error,
        }
    }

    /// A native reports what it reads, so only programs need the folders that they search.
    fn snapshot_searches(&mut self, engine: &Engine) -> Result<(), Error> {
        for folder in
            self.recipes.iter().filter(|recipe| recipe.starts_programs).flat_map(|recipe| &recipe.rule.searches)
        {
            if let Entry::Vacant(unknown) = self.sources.entry(folder.as_os_str()) {
                engine.files.watch(folder);
                let node = disk::if_present(engine.files.snapshot(folder))?;
                unknown.insert(self.nodes.len());
                self.nodes.push(node.unwrap_or_else(|| Node::Folder(Arc::default())));
            }
        }
        Ok(())
    }
}

fn check_inputs(action: &Action, needed: usize) -> Result<(), String> {
    if action.inputs.len() < needed {
        return Err("a command refers to an input that the action lacks".into());
    }
    action.inputs.iter().try_for_each(|input| match input {
        Artifact::Literal { name, .. } if !layout::stays_below(Path::new(&**name)) => {
            Err(format!("an input cannot be called {name:?}"))
        }
        _ => Ok(()),
    })
}

fn measure_paths(graph: &Graph, goals: &[Goal]) -> Vec<Step> {
    let mut steps = vec![Step::default(); graph.len()];
    let reach = |steps: &mut [Step], artifact: &Artifact, remaining: u32| {
        if let Artifact::Output(maker, _) = artifact {
            let step = &mut steps[maker.index()];
            step.remaining = step.remaining.max(remaining + 1);
        }
    };
    for Goal { artifact, .. } in goals {
        reach(&mut steps, artifact, 0);
        if let Artifact::Output(maker, output) = artifact {
            steps[maker.index()].goals |= 1 << output.min(&31);
        }
    }
    for (id, action) in graph.iter().rev() {
        if let remaining @ 1.. = steps[id.index()].remaining {
            action.inputs.iter().for_each(|input| reach(&mut steps, input, remaining));
        }
    }
    steps
}

/// So many items are worth starting threads for.
const MANY: usize = 64;

/// Frees a long list on another thread, since the program is often about to end.
pub(crate) fn discard<T: Send + 'static>(items: Vec<T>) {
    if items.len() >= MANY {
        rayon::spawn(move || drop(items));
    }
}

/// Does a little work on each of some files, on all cores if they are many.
pub(crate) fn map_all<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Send + Sync) -> Vec<R> {
    if items.len() < MANY { items.iter().map(work).collect() } else { items.par_iter().map(work).collect() }
}
