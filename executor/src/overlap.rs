//! Results that go into a folder which a step of the same build is given, as when the step needs `./.` or `./out`.
//!
//! The key of such a step covers the folder as it was before the build. If the step read a file there that delivery
//! changes, it must run again, and the file must be one that fud3 made.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::deliver::without_bytes;
use crate::engine::Engine;
use crate::look::Browsed;
use crate::node::Node;
use crate::plan::Plan;
use crate::store::{Entry, Topic};
use crate::{ActionId, Artifact, Goal, layout, lock};

#[derive(Default)]
pub(crate) struct Overlaps<'g> {
    /// The destinations in such folders that are about to change, and what they will hold.
    changing: Vec<(&'g Path, Node)>,
    /// One of them that a step has read or missed, and that is not made from that step's own outputs.
    pub outdated: Option<PathBuf>,
}

/// A destination that is about to change, as a way from a folder that holds it.
struct Change<'g> {
    way: PathBuf,
    destination: &'g Path,
    maker: Option<ActionId>,
}

impl<'g> Overlaps<'g> {
    /// Comes before delivery. It adds to the build's inputs each file that must not be replaced.
    pub fn find(plan: &Plan, goals: &'g [Goal], entries: &[Option<Arc<Entry>>], engine: &Engine) -> Self {
        let mut overlaps = Self::default();
        let changes = overlaps.changes_by_folder(plan, goals, entries, engine);
        if changes.is_empty() {
            return overlaps;
        }
        for &id in &plan.needed {
            let Some(blob) = entries[id.index()].as_ref().and_then(|entry| entry.browsed.as_ref()) else { continue };
            let action = &plan.graph[id];
            engine.fetch(blob);
            let browsed = engine.store.bytes(blob).and_then(|bytes| postcard::from_bytes::<Browsed>(&bytes).ok());
            let mut descendants = None;
            for (index, ways) in browsed.unwrap_or_default() {
                let Some(Some(folder)) = layout::origins(action).nth(index) else { continue };
                let ways = ways.into_iter().map(PathBuf::from).collect();
                let before = plan.source(folder);
                for change in changes.get(folder).into_iter().flatten().filter(|change| change.is_seen(before, &ways)) {
                    if matches!(before.at(&change.way), Some(Node::File { .. }))
                        && !is_noted(change.destination, engine)
                    {
                        lock(&engine.inputs).add_path(change.destination.into());
                    }
                    // A step that reads its own earlier result might never settle.
                    let descendants = descendants.get_or_insert_with(|| descendants_of(id, plan));
                    if !action.rule.console && change.maker.is_none_or(|maker| !descendants.contains(&maker)) {
                        overlaps.outdated = Some(change.destination.into());
                    }
                }
            }
        }
        overlaps
    }

    fn changes_by_folder<'p>(
        &mut self,
        plan: &Plan<'p>,
        goals: &'g [Goal],
        entries: &[Option<Arc<Entry>>],
        engine: &Engine,
    ) -> FxHashMap<&'p Path, Vec<Change<'g>>> {
        let absolute = |path: &Path| layout::tidy(&engine.options.project.join(path));
        let mut folders: FxHashMap<PathBuf, Vec<&Path>> = FxHashMap::default();
        plan.folders().for_each(|folder| folders.entry(absolute(folder)).or_default().push(folder));
        let mut changes: FxHashMap<_, Vec<_>> = FxHashMap::default();
        if folders.is_empty() {
            return changes;
        }
        for Goal { artifact, destination } in goals {
            let Some(destination) = destination.as_deref() else { continue };
            let full = absolute(destination);
            let holders: Vec<_> = full.ancestors().filter_map(|above| folders.get_key_value(above)).collect();
            let Some(node) = plan.node(artifact, |maker| Some(&entries[maker.index()].as_ref()?.outputs[..])) else {
                continue;
            };
            if holders.is_empty() || engine.is_delivered(&node, destination) {
                continue;
            }
            for (above, spellings) in holders {
                let way = full.strip_prefix(above).unwrap_or(&full);
                for &folder in spellings {
                    changes.entry(folder).or_default().push(Change {
                        way: way.into(),
                        destination,
                        maker: artifact.maker(),
                    });
                }
            }
            self.changing.push((destination, node));
        }
        changes
    }

    /// Comes after delivery, so that the next build knows these files for its own.
    pub fn note_delivered(&self, engine: &Engine) {
        for (destination, node) in self.changing.iter().filter(|(path, node)| engine.is_delivered(node, path)) {
            engine.ledger.put(note_key(destination), &without_bytes(node));
        }
    }
}

impl Change<'_> {
    /// Whether a step that looked at these ways under `folder` could tell.
    fn is_seen(&self, folder: &Node, ways: &BTreeSet<PathBuf>) -> bool {
        let has_any_under = |top: &Path| ways.range(top.to_owned()..).next().is_some_and(|next| next.starts_with(top));
        match self.way.ancestors().take_while(|way| folder.at(way).is_none()).last() {
            Some(new) => has_any_under(new) || new.parent().is_some_and(|listed| ways.contains(listed)),
            None => has_any_under(&self.way),
        }
    }
}

/// An action, and those that read from it, directly or not.
fn descendants_of(id: ActionId, plan: &Plan) -> FxHashSet<ActionId> {
    let mut descendants = FxHashSet::from_iter([id]);
    for &later in &plan.needed {
        if plan.graph[later].inputs.iter().filter_map(Artifact::maker).any(|maker| descendants.contains(&maker)) {
            descendants.insert(later);
        }
    }
    descendants
}

fn note_key(destination: &Path) -> u128 {
    Topic::Overlap.key(destination.as_os_str().as_encoded_bytes())
}

fn is_noted(destination: &Path, engine: &Engine) -> bool {
    engine.ledger.get(note_key(destination)).is_some_and(|node| engine.is_delivered(&node, destination))
}
