//! A share of a cycle's work that is specialized by itself.
//!
//! In each cycle every lane first looks for its side exits, and then each does its writes, one lane after another.
//! Any division of the work gives the right result, because a write that would come too early for another lane goes
//! to the log instead. So does one to a register that another lane has in its key, so that a change is noticed.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Key;
use super::version::Folded;
use crate::action::{self, Action, Write, when};
use crate::cycle::{Cycle, raise};
use crate::graph::{NodeId, Rewriter, Slot};
use crate::kernel::{Kernel, Timing};
use crate::netlist::Netlist;
use crate::scratch::{STATUS, Status};

/// Registers and memories are named by their [first words](Cycle::storage).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lane {
    pub key: Key,
    /// What it writes, and which of that it writes through the log. Sorted.
    pub(super) owned: Vec<Slot>,
    pub(super) logged: Vec<Slot>,
    /// Places in [`Cycle::side_exits`].
    pub(super) side_exits: Vec<u32>,
}

/// A lane's work from one state of its key. Every register is stored.
pub struct LaneVersion {
    /// Declines the cycle, if the lane has a reason to.
    pub check: Option<Kernel>,
    pub body: Kernel,
    /// The scratch words that tell which state follows, unless another lane changes the key.
    pub outcome: Range<u32>,
}

/// A lane's side exits and actions, in the graph of the whole cycle.
pub(super) struct Work {
    pub side_exits: Vec<NodeId>,
    pub actions: Vec<Action>,
}

impl Work {
    pub fn whole(cycle: &Cycle) -> Self {
        Self { side_exits: vec![cycle.declines], actions: cycle.actions.clone() }
    }

    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        action::roots(&self.actions).into_iter().chain(self.side_exits.iter().copied())
    }
}

impl Lane {
    pub(super) fn owns(&self, slot: Slot) -> bool {
        self.owned.binary_search(&slot).is_ok()
    }

    fn timing(&self, slot: Slot) -> Timing {
        if self.logged.binary_search(&slot).is_ok() { Timing::Logged } else { Timing::Now }
    }

    /// The words of the state that are in its key, and that it does not write.
    pub fn borrowed(&self) -> impl Iterator<Item = u32> {
        self.key.0.iter().filter_map(|&(slot, _)| match slot {
            Slot::State(word) if !self.owns(slot) => Some(word),
            _ => None,
        })
    }

    pub(super) fn work(&self, cycle: &Cycle) -> Work {
        let all = cycle.side_exits();
        let mut actions = cycle.actions.clone();
        let mut is_ours = self.owns(Slot::Scratch(STATUS));
        action::retain(&mut actions, &mut |write| {
            // Raising the status goes with the write before it, which has the same conditions.
            let storage = cycle.written(write);
            is_ours = if storage == Slot::Scratch(STATUS) { is_ours } else { self.owns(storage) };
            write.timing = self.timing(storage);
            is_ours
        });
        Work { side_exits: self.side_exits.iter().map(|&n| all[n as usize]).collect(), actions }
    }

    /// Its share of the whole, with a graph of its own.
    pub fn cycle(&self, whole: &Cycle) -> Cycle {
        let work = self.work(whole);
        let mut graph = whole.graph.sibling();
        let mut view = Rewriter::new(&whole.graph, FxHashMap::default());
        let side_exits: Vec<NodeId> = work.side_exits.iter().map(|&id| view.copy(&mut graph, id)).collect();
        let actions = action::translate(&work.actions, &mut graph, &mut |graph, id| view.copy(graph, id));
        Cycle { declines: graph.any(side_exits), graph, actions, memories: whole.memories.clone() }
    }

    /// `cycle` is [its own](Self::cycle). With no values, the version serves in any state.
    pub fn version(&self, cycle: &Cycle, netlist: &Netlist, values: &[u64]) -> LaneVersion {
        let key = &self.key.0[..values.len()];
        let Folded { mut graph, declines, mut actions, scratch, outcome, after, .. } = cycle.fold(netlist, key, values);
        for ((&(slot, _), &before), after) in key.iter().zip(values).zip(after) {
            if graph.value(after) != Some(before) {
                actions.push(Write { timing: self.timing(slot), ..Write::word(&mut graph, slot, after) }.into());
            }
        }
        action::drop_idle_writes(&graph, &mut actions);
        let declined = vec![raise(&mut graph, Status::Declined)];
        let check = Some(when(&graph, declines, declined)).filter(|check| !check.is_empty());
        let kernel = |actions| netlist.kernel(&graph, actions, &scratch);
        LaneVersion { check: check.map(kernel), body: kernel(actions), outcome }
    }
}

/// Once the keys are chosen, finds the writes that must wait for the end of the cycle.
pub(super) fn log_shared_writes(cycle: &Cycle, lanes: &mut [Lane]) {
    let mut shared: FxHashSet<Slot> = lanes.iter().flat_map(Lane::borrowed).map(Slot::State).collect();
    for lane in lanes.iter_mut().rev() {
        lane.logged = lane.owned.iter().copied().filter(|slot| shared.contains(slot)).collect();
        let cone = cycle.graph.cone(action::roots(&lane.work(cycle).actions));
        shared.extend(cycle.graph.ids().filter(|id| cone[id.index()]).filter_map(|id| cycle.read(id)));
    }
}
