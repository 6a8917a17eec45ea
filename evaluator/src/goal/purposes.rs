//! Tells which member each action is for, and which options set it apart from its like.

use std::sync::{Arc, OnceLock};

use fud3_executor::{ActionId, Artifact, Graph};
use fud3_lang::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Member;
use crate::lower::Lowering;
use crate::machine::{Overrides, StepId};

/// The longest value that a message shows whole, in characters.
const SHOWN: usize = 40;

#[derive(Debug)]
pub(super) struct Purposes {
    /// The members, each with its file.
    roots: Vec<(String, Artifact)>,
    /// Worked out when a message first needs it, which a build with nothing to do never does.
    ownership: OnceLock<Ownership>,
    /// By action.
    overrides: Vec<Option<Arc<Overrides>>>,
    /// The options that two steps of one op do not agree on, or `None` if the build is of one member.
    varied: Option<FxHashSet<Name>>,
}

#[derive(Debug)]
struct Ownership {
    /// By action.
    owners: Vec<Option<Owner>>,
    /// By root: the actions that are its alone.
    own: Vec<Vec<ActionId>>,
}

/// A member, or the part of its name that all the members of an action share.
#[derive(Clone, Copy, Debug)]
struct Owner {
    root: usize,
    length: usize,
    is_alone: bool,
}

impl Purposes {
    pub(super) fn new(lowering: &Lowering<'_, '_>, roots: Vec<(String, Artifact)>) -> Self {
        let (overrides, varied) = overrides_by_action(lowering);
        let is_one_member = matches!(&roots[..], [(name, _)] if name.contains('.'));
        let varied = if is_one_member && varied.is_empty() { None } else { Some(varied) };
        Purposes { roots, ownership: OnceLock::new(), overrides, varied }
    }

    fn ownership(&self, graph: &Graph) -> &Ownership {
        self.ownership.get_or_init(|| Ownership::new(graph, &self.roots))
    }

    pub(super) fn of(&self, graph: &Graph, action: ActionId) -> Option<Member> {
        let Ownership { owners, own } = self.ownership(graph);
        let owner = (*owners.get(action.index())?).filter(|owner| owner.length > 0)?;
        let mut options = self.options(&[action]);
        if options.is_empty() && owner.is_alone {
            options = self.options(&own[owner.root]);
        }
        Some(Member { name: self.roots[owner.root].0[..owner.length].into(), options })
    }

    pub(super) fn members(&self, graph: &Graph) -> Vec<Member> {
        let member =
            |((name, _), own): (&(String, _), &Vec<_>)| Member { name: name.clone(), options: self.options(own) };
        self.roots.iter().zip(&self.ownership(graph).own).map(member).collect()
    }

    /// The varied options that `actions` have, where they agree.
    fn options(&self, actions: &[ActionId]) -> Vec<(String, String)> {
        let all = actions.iter().filter_map(|action| self.overrides[action.index()].as_deref()).flatten();
        let mut values = std::collections::BTreeMap::new();
        for (name, value) in all.filter(|(name, _)| self.varied.as_ref().is_none_or(|varied| varied.contains(*name))) {
            values.entry(name).or_insert(Some(value)).take_if(|first| *first != value);
        }
        values.into_iter().filter_map(|(name, value)| Some((name.to_string(), shortened(value?.to_string())))).collect()
    }
}

impl Ownership {
    fn new(graph: &Graph, roots: &[(String, Artifact)]) -> Self {
        let mut owners = vec![None; graph.len()];
        let claim = |owners: &mut [Option<Owner>], artifact: &Artifact, new: Owner| {
            let Artifact::Output(action, _) = artifact else { return };
            let owner = &mut owners[action.index()];
            *owner = Some(owner.map_or(new, |old| old.shared_with(new, roots)));
        };
        for (root, (name, artifact)) in roots.iter().enumerate() {
            claim(&mut owners, artifact, Owner { root, length: name.len(), is_alone: true });
        }
        let mut own = vec![Vec::new(); roots.len()];
        for (id, action) in graph.iter().rev() {
            let Some(owner) = owners[id.index()] else { continue };
            action.inputs.iter().for_each(|input| claim(&mut owners, input, owner));
            if owner.is_alone {
                own[owner.root].push(id);
            }
        }
        Ownership { owners, own }
    }
}

impl Owner {
    fn shared_with(self, other: Owner, roots: &[(String, Artifact)]) -> Owner {
        let parts = |owner: Owner| roots[owner.root].0[..owner.length].split('.');
        let shared = parts(self).zip(parts(other)).take_while(|(ours, theirs)| ours == theirs);
        let length = shared.map(|(part, _)| part.len() + 1).sum::<usize>().saturating_sub(1);
        Owner {
            root: self.root,
            length,
            is_alone: self.is_alone && other.is_alone && length == self.length.max(other.length),
        }
    }
}

/// The overrides that all the steps behind each action share, and the options that vary within an op.
fn overrides_by_action(lowering: &Lowering<'_, '_>) -> (Vec<Option<Arc<Overrides>>>, FxHashSet<Name>) {
    let machine = &*lowering.machine;
    let mut by_action: Vec<Option<Arc<Overrides>>> = vec![None; lowering.graph.len()];
    let mut firsts = FxHashMap::default();
    let mut varied = FxHashSet::default();
    for id in (0..machine.files.step_count() as u32).map(StepId) {
        let Some(action) = lowering.action(id) else { continue };
        let step = machine.files.step(id);
        let overrides = &machine.options[step.config].overrides;
        let first: &Overrides = firsts.entry(step.op).or_insert(&**overrides);
        for name in first.keys().chain(overrides.keys()) {
            if !varied.contains(name) && first.get(name) != overrides.get(name) {
                varied.insert(name.clone());
            }
        }
        let shared = by_action[action.index()].get_or_insert_with(|| overrides.clone());
        if shared.iter().any(|(name, value)| overrides.get(name) != Some(value)) {
            Arc::make_mut(shared).retain(|name, value| overrides.get(name) == Some(value));
        }
    }
    (by_action, varied)
}

fn shortened(value: String) -> String {
    match value.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{}…", &value[..end]),
        None => value,
    }
}
