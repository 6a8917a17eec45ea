//! Finding an action's result without running it: from this build, the ledger, or the store.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::ActionId;
use crate::digest::Digest;
use crate::engine::Engine;
use crate::found;
use crate::history::{self, record, recorded};
use crate::plan::{Keyed, Plan, map_all};
use crate::store::Entry;

/// What outlasts one pass over the graph.
#[derive(Default)]
pub(crate) struct Results {
    /// What ran in this build, and cached results whose logs have been shown.
    seen: FxHashMap<Digest, Vec<Arc<Entry>>>,
    /// Set once the store has lost something. From then on, a result counts only after all its
    /// files have been checked.
    pub wary: bool,
}

impl Results {
    /// The result, and the log if the user has yet to see it.
    pub(super) fn find(&mut self, action: &Keyed, plan: &Plan, engine: &Engine) -> Option<(Arc<Entry>, Vec<u8>)> {
        let store = &engine.store;
        let holds = |entry: &Entry| {
            history::holds(action.id, entry, plan, engine) && (!self.wary || entry.all_blobs(|blob| store.hold(blob)))
        };
        if let Some(entry) = self.seen.get(&action.key).and_then(|seen| seen.iter().rfind(|entry| holds(entry))) {
            return Some((Arc::clone(entry), Vec::new()));
        }
        if !may_be_reused(action.id, plan, engine) {
            return None;
        }

        let entry = match recorded(action.id, action.key, plan, engine) {
            Some(entry) if holds(&entry) => entry,
            _ => {
                let mut stored = store.results(action.key).into_iter();
                let entry = stored.find(|entry| holds(entry) && store.touch(action.key, entry))?;
                record(action, &entry, plan, engine);
                entry
            }
        };
        let entry = Arc::new(entry);
        let Some(log) = &entry.log else { return Some((entry, Vec::new())) };
        let log = store.bytes(log)?;
        self.add(action.key, &entry);
        Some((entry, log))
    }

    /// By action, the results that the ledger alone settles, which in a large build are nearly all. They are found
    /// on all cores, one level of the graph at a time, and leave the coordinator only what has changed.
    pub(super) fn recall(&self, plan: &Plan, engine: &Engine) -> Vec<Option<Arc<Entry>>> {
        let mut entries: Vec<Option<Arc<Entry>>> = vec![None; plan.graph.len()];
        if self.wary || !self.seen.is_empty() {
            return entries;
        }
        let mut order = plan.needed.clone();
        order.sort_by_key(|&id| Reverse(plan.remaining(id)));
        for level in order.chunk_by(|&a, &b| plan.remaining(a) == plan.remaining(b)) {
            let found = map_all(level, |&id| {
                let action = &plan.graph[id];
                let outputs = |maker: ActionId| Some(&entries[maker.index()].as_ref()?.outputs[..]);
                may_be_reused(id, plan, engine).then_some(())?;
                let inputs: Vec<_> =
                    action.inputs.iter().map(|input| plan.node(input, outputs)).collect::<Option<_>>()?;
                let entry = recorded(id, plan.key(id, &inputs, &engine.options.project), plan, engine)?;
                // The coordinator shows a log once for all the actions that share it.
                let is_settled = entry.log.is_none() && history::holds(id, &entry, plan, engine);
                is_settled.then(|| Arc::new(entry))
            });
            level.iter().zip(found).for_each(|(id, entry)| entries[id.index()] = entry);
        }
        entries
    }

    /// See [`Executor::found_before`](crate::Executor::found_before).
    pub(crate) fn found_before(&mut self, plan: &Plan, engine: &Engine) -> HashMap<ActionId, Vec<PathBuf>> {
        let mut entries: Vec<Option<Arc<Entry>>> = vec![None; plan.graph.len()];
        let mut paths = HashMap::new();
        for &id in &plan.needed {
            let action = &plan.graph[id];
            let outputs = |maker: ActionId| Some(&entries[maker.index()].as_ref()?.outputs[..]);
            let inputs: Option<Vec<_>> = action.inputs.iter().map(|input| plan.node(input, outputs)).collect();
            let Some(inputs) = inputs else { continue };
            let keyed = Keyed { id, key: plan.key(id, &inputs, &engine.options.project), inputs };
            entries[id.index()] = self.find(&keyed, plan, engine).map(|(entry, _)| entry);
            // A result that no longer holds still names the file whose change ended it.
            let known = match &entries[id.index()] {
                Some(entry) => vec![Entry::clone(entry)],
                None => engine.store.results(keyed.key),
            };
            if !known.is_empty() {
                let files = known.iter().flat_map(|entry| entry.found.keys());
                let path = |(file, look): &_| Some(found::subject(&found::source_path(action, file)?, *look).into());
                paths.insert(id, files.filter_map(path).collect());
            }
        }
        paths
    }

    pub(super) fn add(&mut self, key: Digest, entry: &Arc<Entry>) {
        self.seen.entry(key).or_insert_with(|| Vec::with_capacity(1)).push(Arc::clone(entry));
    }
}

fn may_be_reused(id: ActionId, plan: &Plan, engine: &Engine) -> bool {
    plan.recipe(id).is_cached() && !engine.options.force_rebuild && !engine.options.check_determinism
}
