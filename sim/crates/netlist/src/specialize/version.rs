//! A cycle, folded for one state of a key.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Key;
use crate::action::{self, Action, Target, Write};
use crate::cycle::{Cycle, unless_declined};
use crate::graph::{Graph, NodeId, Operands, Rewriter, Slot};
use crate::kernel::Kernel;
use crate::netlist::Netlist;
use crate::scratch::Scratch;

/// While versions run, the key is not stored at all: it is known from which version is running.
pub struct Version {
    /// Leaves the key's words alone. Unless it declines, it writes the outcome.
    pub kernel: Kernel,
    /// The scratch words that tell which state follows.
    pub outcome: Range<u32>,
    /// For each register of the key, what it holds afterwards.
    pub next: Vec<Next>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Next {
    Const(u64),
    /// The bits of the outcome from this offset up, which lie within one word.
    Outcome(u32),
}

pub(super) struct Folded {
    pub graph: Graph,
    pub declines: NodeId,
    /// They write the outcome, and none of the key.
    pub actions: Vec<Action>,
    pub scratch: Scratch,
    pub outcome: Range<u32>,
    /// For each register of the key, what it holds afterwards.
    pub after: Vec<NodeId>,
    pub next: Vec<Next>,
}

impl Cycle {
    /// `values` has one for each register of the key.
    pub fn version(&self, netlist: &Netlist, key: &Key, values: &[u64]) -> Version {
        let Folded { mut graph, declines, actions, scratch, outcome, next, .. } = self.fold(netlist, &key.0, values);
        let actions = unless_declined(&mut graph, declines, actions);
        Version { kernel: netlist.kernel(&graph, actions, &scratch), outcome, next }
    }

    pub(super) fn fold(&self, netlist: &Netlist, key: &[(Slot, u32)], values: &[u64]) -> Folded {
        let mut graph = self.graph.sibling();
        let constant = |(&(slot, width), &value)| (slot, graph.constant(value, width));
        let known: FxHashMap<Slot, NodeId> = key.iter().zip(values).map(constant).collect();
        let mut view = Rewriter::new(&self.graph, known.clone());
        let declines = view.copy(&mut graph, self.declines);
        let mut actions = action::translate(&self.actions, &mut graph, &mut |graph, id| view.copy(graph, id));

        let written = action::outcome(&mut graph, &actions, &|_, slot, _| known.get(&slot).copied());
        action::retain(
            &mut actions,
            &mut |write| !matches!(write.target, Target::Word(slot) if known.contains_key(&slot)),
        );
        let after: Vec<NodeId> = key.iter().map(|(slot, _)| *written.get(slot).unwrap_or(&known[slot])).collect();
        let (next, words) = pack(&mut graph, &after);

        let mut scratch = netlist.scratch.clone();
        let first = scratch.allocate(words.len() as u32);
        let outcome = first..scratch.words;
        for (word, value) in outcome.clone().zip(words) {
            actions.push(Write::word(&mut graph, Slot::Scratch(word), value).into());
        }
        Folded { graph, declines, actions, scratch, outcome, after, next }
    }
}

/// Packs the values that are not constant into whole words.
fn pack(graph: &mut Graph, values: &[NodeId]) -> (Vec<Next>, Vec<NodeId>) {
    let mut words = Vec::<Operands>::new();
    let mut used = 64;
    let mut offsets = FxHashMap::default();
    let mut place = |value: NodeId| {
        if used + graph.width(value) > 64 {
            words.push(Operands::new());
            used = 0;
        }
        words.last_mut().expect("one has room").push(value);
        used += graph.width(value);
        64 * (words.len() as u32 - 1) + used - graph.width(value)
    };
    let next = |&value: &NodeId| match graph.value(value) {
        Some(known) => Next::Const(known),
        None => Next::Outcome(*offsets.entry(value).or_insert_with(|| place(value))),
    };
    let next = values.iter().map(next).collect();
    let word = |parts: &Operands| {
        let packed = graph.concat(parts);
        graph.resize(packed, 64)
    };
    (next, words.iter().map(word).collect())
}
