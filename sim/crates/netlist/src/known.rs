//! Makes the second plane nearly free, by assuming that what has stayed known will go on so.
//!
//! After a reset most registers never hold X again. A cycle that assumes so folds their known planes away, and declines
//! whenever it would break the assumption. What does hold X now and then keeps both planes.

use fud3_sim_ir::Layout;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::action::{self, Target};
use crate::cycle::Cycle;
use crate::graph::{Graph, NodeId, Op, Rewriter, Slot, mask};

/// The bits that a cycle may take to be known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Knowledge {
    /// Words of the known planes of registers and inputs, each with the bits that are set between any two cycles.
    words: Vec<(u32, u64)>,
    /// The same for reads of memories, by their nodes in the cycle's graph.
    reads: Vec<(u32, u64)>,
}

/// Watches a run for what stays known.
pub struct Survey {
    words: Vec<Watched>,
    reads: Vec<Watched>,
}

struct Watched {
    id: u32,
    /// The bits that were known when it was last seen.
    last: u64,
    /// Those that have been known, and then not.
    lost: u64,
}

impl Knowledge {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.reads.is_empty()
    }

    /// Whether a cycle that assumes it may start from this state.
    #[inline]
    pub fn holds(&self, state: &[u64]) -> bool {
        self.words.iter().all(|&(word, bits)| state[word as usize] & bits == bits)
    }
}

impl Watched {
    fn see(&mut self, known: u64) {
        self.lost |= self.last & !known;
        self.last = known;
    }

    /// Only the bits that have been assumed so far.
    fn again(&(id, bits): &(u32, u64)) -> Self {
        Self { id, last: bits, lost: !bits }
    }

    fn kept(&self) -> Option<(u32, u64)> {
        let bits = self.last & !self.lost;
        (bits != 0).then_some((self.id, bits))
    }
}

impl Survey {
    /// Of all that the cycle reads.
    pub fn new(cycle: &Cycle, layout: &Layout) -> Self {
        let mut survey = Self { words: Vec::new(), reads: Vec::new() };
        let watched = |id| Watched { id, last: 0, lost: 0 };
        for id in cycle.graph.ids() {
            match cycle.graph[id].op {
                Op::Word(slot @ Slot::State(word)) if is_known_plane(layout, word as usize) => {
                    match action::memory_of(&cycle.memories, slot) {
                        Some(_) => survey.reads.push(watched(id.index() as u32)),
                        None => survey.words.push(watched(word)),
                    }
                }
                Op::Read(memory) if layout.plane_gap(layout.owner(memory.base as usize)) > 0 => {
                    survey.reads.push(watched(id.index() as u32));
                }
                _ => {}
            }
        }
        survey
    }

    /// Of what is assumed, which can then only shrink.
    pub fn again(knowledge: &Knowledge) -> Self {
        Self {
            words: knowledge.words.iter().map(Watched::again).collect(),
            reads: knowledge.reads.iter().map(Watched::again).collect(),
        }
    }

    /// Looks at the registers, which is quick.
    pub fn see_words(&mut self, state: &[u64]) {
        self.words.iter_mut().for_each(|word| word.see(state[word.id as usize]));
    }

    /// Looks at what the next cycle would read from memories, which takes an evaluation of its whole graph.
    pub fn see_reads(&mut self, cycle: &Cycle, layout: &Layout, state: &[u64], scratch: &[u64]) {
        if self.reads.is_empty() {
            return;
        }
        let values = cycle.graph.evaluate(state, scratch);
        for read in &mut self.reads {
            let node = &cycle.graph[NodeId::at(read.id)];
            let is_of_values = match node.op {
                Op::Read(memory) => {
                    let index = values[node.operands[0].index()];
                    index >= memory.len.into() || !is_known_plane(layout, memory.base as usize + index as usize)
                }
                _ => false,
            };
            // Each read is of another word, so an X now says that more may come.
            let known = if is_of_values { 0 } else { values[read.id as usize] };
            read.lost |= !known;
            read.last = known;
        }
    }

    pub fn knowledge(&self) -> Knowledge {
        Knowledge {
            words: self.words.iter().filter_map(Watched::kept).collect(),
            reads: self.reads.iter().filter_map(Watched::kept).collect(),
        }
    }
}

fn is_known_plane(layout: &Layout, word: usize) -> bool {
    layout.value_word(layout.owner(word), word).is_some()
}

impl Cycle {
    /// The same cycle for a state of which this [holds](Knowledge::holds). It declines to leave one of which it does not.
    pub fn assuming(&self, knowledge: &Knowledge) -> Self {
        let mut graph = self.graph.sibling();
        let assumed: FxHashMap<Slot, u64> =
            knowledge.words.iter().map(|&(word, bits)| (Slot::State(word), bits)).collect();
        let mut words = FxHashMap::default();
        for id in self.graph.ids() {
            if let Op::Word(slot) = self.graph[id].op
                && let Some(&bits) = assumed.get(&slot)
            {
                let word = graph.word(slot, self.graph.width(id));
                words.insert(slot, with_ones(&mut graph, word, bits));
            }
        }
        let mut view = Rewriter::new(&self.graph, words.clone());
        let mut broken = Vec::new();
        // An index comes before the read that it leads to, so it too profits from the reads before it.
        for &(id, bits) in &knowledge.reads {
            let read = view.copy(&mut graph, NodeId::at(id));
            broken.push(lacks(&mut graph, read, bits));
            view.replace(NodeId::at(id), with_ones(&mut graph, read, bits));
        }
        let mut actions = action::translate(&self.actions, &mut graph, &mut |graph, id| view.copy(graph, id));
        let after = action::outcome(&mut graph, &actions, &|_, slot, _| words.get(&slot).copied());
        for &(word, bits) in &knowledge.words {
            broken.extend(after.get(&Slot::State(word)).map(|&value| lacks(&mut graph, value, bits)));
        }
        action::retain(&mut actions, &mut |write| match write.target {
            Target::Word(slot) => assumed.get(&slot) != Some(&mask(graph.width(write.value))),
            Target::Element(..) => true,
        });
        broken.push(view.copy(&mut graph, self.declines));
        Self { declines: graph.any(broken), actions, memories: self.memories.clone(), graph }.compacted()
    }

    /// Without the nodes that folding has left unused, which each profile would evaluate.
    pub(crate) fn compacted(self) -> Self {
        let mut graph = self.graph.sibling();
        let mut view = Rewriter::new(&self.graph, FxHashMap::default());
        let actions = action::translate(&self.actions, &mut graph, &mut |graph, id| view.copy(graph, id));
        Self { declines: view.copy(&mut graph, self.declines), actions, graph, memories: self.memories.clone() }
    }
}

fn with_ones(graph: &mut Graph, node: NodeId, bits: u64) -> NodeId {
    let ones = graph.constant(bits, graph.width(node));
    graph.blend(node, ones, ones)
}

/// Whether any of these bits is clear.
fn lacks(graph: &mut Graph, node: NodeId, bits: u64) -> NodeId {
    let wanted = graph.constant(bits, graph.width(node));
    let present = graph.binary(Op::And, node, wanted);
    graph.differs(present, wanted)
}
