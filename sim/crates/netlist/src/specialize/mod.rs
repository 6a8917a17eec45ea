//! Specialization on control state.
//!
//! In any one cycle most of a design is idle, and a few registers say which part is not. Given their values, the
//! guards fold away and a short kernel remains. Those registers are the [`Key`], chosen from a [`Profile`] of the
//! running design, and each of their states that is met often gets a [`Version`]. While versions run, the key is
//! not stored at all: it is known from which version is running.

mod choose;
mod estimate;
mod profile;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use profile::Profile;

use crate::action::{self, Action, Target, Write};
use crate::cycle::{Cycle, unless_declined};
use crate::graph::{Graph, NodeId, Operands, Rewriter, Slot};
use crate::kernel::Kernel;
use crate::netlist::Netlist;

/// The control registers, each with its width.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key(pub Vec<(Slot, u32)>);

/// A cycle from one state of the key.
pub struct Version {
    /// Leaves the key's words alone. Unless it declines, it writes the outcome.
    pub kernel: Kernel,
    /// The scratch words that tell which state follows.
    pub outcome: std::ops::Range<u32>,
    /// For each register of the key, what it holds afterwards.
    pub next: Vec<Next>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Next {
    Const(u64),
    /// The bits of the outcome from this offset up, which lie within one word.
    Outcome(u32),
}

impl Cycle {
    /// `state` holds a value for each register of the key.
    pub fn version(&self, netlist: &Netlist, key: &Key, state: &[u64]) -> Version {
        let mut graph = self.graph.sibling();
        let constant = |(&(slot, width), &value)| (slot, graph.constant(value, width));
        let known: FxHashMap<Slot, NodeId> = key.0.iter().zip(state).map(constant).collect();
        let mut view = Rewriter::new(&self.graph, known.clone());
        let declines = view.copy(&mut graph, self.declines);
        let mut actions = action::translate(&self.actions, &mut graph, &mut |graph, id| view.copy(graph, id));

        let written = action::outcome(&mut graph, &actions, &|_, slot, _| known.get(&slot).copied());
        action::retain(
            &mut actions,
            &mut |write| !matches!(write.target, Target::Word(slot) if known.contains_key(&slot)),
        );
        let (next, words) = pack(&mut graph, key.0.iter().map(|(slot, _)| *written.get(slot).unwrap_or(&known[slot])));

        let mut scratch = netlist.scratch.clone();
        let first = scratch.allocate(words.len() as u32);
        let outcome = first..scratch.words;
        let writes =
            outcome.clone().zip(words).map(|(word, value)| Write::word(&mut graph, Slot::Scratch(word), value));
        actions.extend(writes.map(Action::Write).collect::<Vec<_>>());
        let actions = unless_declined(&mut graph, declines, actions);
        Version { kernel: netlist.kernel(&graph, actions, &scratch), outcome, next }
    }
}

/// Packs the values that are not constant into whole words.
fn pack(graph: &mut Graph, values: impl Iterator<Item = NodeId>) -> (Vec<Next>, Vec<NodeId>) {
    let (mut words, mut used, mut offsets) = (Vec::<Operands>::new(), 64, FxHashMap::default());
    let mut place = |value: NodeId| {
        if used + graph.width(value) > 64 {
            words.push(Operands::new());
            used = 0;
        }
        words.last_mut().expect("one has room").push(value);
        used += graph.width(value);
        64 * (words.len() as u32 - 1) + used - graph.width(value)
    };
    let next = |value| match graph.value(value) {
        Some(known) => Next::Const(known),
        None => Next::Outcome(*offsets.entry(value).or_insert_with(|| place(value))),
    };
    let next = values.map(next).collect();
    let word = |parts: &Operands| {
        let packed = graph.concat(parts);
        graph.resize(packed, 64)
    };
    (next, words.iter().map(word).collect())
}
