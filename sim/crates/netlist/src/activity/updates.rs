//! Splits the clocked processes into updates, each of which writes one register or memory.

use std::ops::Range;

use fud3_sim_ir::{Edge, VarId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::action::{self, Action, Target, Write};
use crate::graph::{Graph, NodeId, Slot, deep};
use crate::netlist::Netlist;

/// The triggers that some processes share, and the flags of their pulses.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Domain {
    pub triggers: Vec<(Edge, usize, NodeId)>,
    pub pulses: Vec<u32>,
}

/// Doing an update again with the same inputs changes nothing, but for an effect or a delayed write.
pub(super) struct Update {
    /// In the order of their processes, each with the number of its domain.
    pub parts: Vec<(usize, Vec<Action>)>,
}

impl Update {
    /// `None` if several domains write the same bits.
    pub fn domain(&self) -> Option<usize> {
        let first = self.parts[0].0;
        self.parts.iter().all(|&(domain, _)| domain == first).then_some(first)
    }

    /// Whether no way through it writes a bit twice, or a word by a computed index.
    pub fn writes_once(&self, graph: &Graph) -> bool {
        let mut written = FxHashMap::default();
        self.parts.iter().all(|(_, actions)| write_once(graph, actions, &mut written))
    }
}

/// Adds to `written` the bits that the actions may write. Returns whether none may have been written before.
fn write_once(graph: &Graph, actions: &[Action], written: &mut FxHashMap<Slot, u64>) -> bool {
    actions.iter().all(|action| match action {
        Action::Write(Write { target: Target::Word(slot), bits, .. }) => {
            let earlier = written.entry(*slot).or_default();
            std::mem::replace(earlier, *earlier | graph.possible(*bits)) & graph.possible(*bits) == 0
        }
        Action::Write(_) => false,
        Action::Branch(_, arms) => {
            let before = written.clone();
            arms.iter().all(|arm| {
                let mut within = before.clone();
                let is_once = deep(|| write_once(graph, arm, &mut within));
                within.into_iter().for_each(|(slot, bits)| *written.entry(slot).or_default() |= bits);
                is_once
            })
        }
    })
}

pub(super) struct Updates {
    pub domains: IndexSet<Domain, FxBuildHasher>,
    pub all: Vec<Update>,
}

/// What the writes of one update share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    /// With its known plane, if it has one.
    Word(u32),
    Memory(VarId),
    /// Of the process with this number.
    Effects(usize),
}

type Split = IndexMap<Subject, Vec<Action>, FxBuildHasher>;

impl Updates {
    pub fn new(netlist: &Netlist) -> Self {
        let owners = &netlist.owners;
        let mut memories = FxHashSet::default();
        for clocked in &netlist.logic.clocked {
            action::for_each_write(&clocked.actions, &mut |write, _| {
                if let Target::Element(memory, _) = write.target {
                    memories.insert(owners.of(memory.base));
                }
            });
        }

        let mut domains = IndexSet::default();
        let mut updates: IndexMap<Subject, Update, FxBuildHasher> = IndexMap::default();
        for (n, clocked) in netlist.logic.clocked.iter().enumerate() {
            let domain = Domain { triggers: clocked.triggers.clone(), pulses: clocked.pulses.clone() };
            let domain = domains.insert_full(domain).0;
            let subject = |write: &Write| match (write.target, owners.of_target(write.target)) {
                (Target::Word(Slot::State(word)), Some(var)) if !memories.contains(&var) => {
                    Subject::Word(owners.value_word(word))
                }
                (_, Some(var)) => Subject::Memory(var),
                (_, None) => Subject::Effects(n),
            };
            for (subject, actions) in split(&clocked.actions, &subject) {
                updates.entry(subject).or_insert(Update { parts: Vec::new() }).parts.push((domain, actions));
            }
        }
        let all = updates.into_values().flat_map(|update| by_domain(netlist, update)).collect();
        Self { domains, all }
    }
}

fn split(actions: &[Action], subject: &impl Fn(&Write) -> Subject) -> Split {
    let mut parts = Split::default();
    for action in actions {
        match action {
            Action::Write(write) => parts.entry(subject(write)).or_default().push(action.clone()),
            Action::Branch(selector, arms) => {
                let mut branches: IndexMap<Subject, Vec<Vec<Action>>, FxBuildHasher> = IndexMap::default();
                for (n, arm) in arms.iter().enumerate() {
                    for (subject, actions) in deep(|| split(arm, subject)) {
                        branches.entry(subject).or_insert_with(|| vec![Vec::new(); arms.len()])[n] = actions;
                    }
                }
                for (subject, arms) in branches {
                    parts.entry(subject).or_default().push(Action::Branch(*selector, arms));
                }
            }
        }
    }
    parts
}

/// Gives each domain an update of its own, unless two of them write the same bits.
fn by_domain(netlist: &Netlist, update: Update) -> Vec<Update> {
    if update.domain().is_some() || domains_overlap(netlist, &update) {
        return vec![update];
    }
    let mut updates: IndexMap<usize, Update, FxBuildHasher> = IndexMap::default();
    for part in update.parts {
        updates.entry(part.0).or_insert(Update { parts: Vec::new() }).parts.push(part);
    }
    updates.into_values().collect()
}

fn domains_overlap(netlist: &Netlist, update: &Update) -> bool {
    let mut written: FxHashMap<usize, u64> = FxHashMap::default();
    for (domain, actions) in &update.parts {
        action::for_each_write(actions, &mut |write, _| {
            let is_computed = matches!(write.target, Target::Element(..));
            *written.entry(*domain).or_default() |=
                if is_computed { u64::MAX } else { netlist.graph.possible(write.bits) };
        });
    }
    let all = written.values().fold(0, |all, bits| all | bits);
    written.values().map(|bits| bits.count_ones()).sum::<u32>() > all.count_ones()
}

/// The words of the state that a write may change.
pub(super) fn words_of(target: Target) -> Range<u32> {
    match target {
        Target::Word(Slot::State(word)) => word..word + 1,
        Target::Word(Slot::Scratch(_)) => 0..0,
        Target::Element(memory, _) => memory.base..memory.base + memory.len,
    }
}
