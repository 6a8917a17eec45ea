//! Which blocks read each value, and which of its bits.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::cut::base;
use super::profile::{Activity, Moments};
use crate::graph::{Graph, Memory, NodeId, Op, Slot, mask};

#[derive(Clone, Copy)]
pub(super) struct Reader {
    pub block: usize,
    pub bits: u64,
}

#[derive(Default)]
pub(super) struct Readers {
    /// Of the nodes of other blocks.
    nodes: FxHashMap<NodeId, Vec<Reader>>,
    words: BTreeMap<u32, Vec<Reader>>,
    /// Of the memories that are read by a computed index, by their first word.
    memories: BTreeMap<u32, (Memory, Vec<Reader>)>,
    /// When each word of the state changes.
    changes: FxHashMap<u32, Moments>,
    /// The blocks that read the time, which changes with no write.
    pub restless: Vec<usize>,
}

impl Readers {
    /// Notes that a block has this operand. `homes` gives the block of each node. Blocks come in order.
    pub fn add(&mut self, graph: &Graph, activity: &Activity, homes: &[usize], block: usize, operand: NodeId) {
        let source = base(graph, operand);
        let (whole, offset) = graph.origin(operand);
        let bits = if whole == source { mask(graph.width(operand)) << offset } else { mask(graph.width(source)) };
        let readers = match graph[source].op {
            Op::Const(_) => return,
            Op::Word(Slot::Scratch(_)) => return self.restless.push(block),
            Op::Word(Slot::State(word)) => {
                self.changes.insert(word, activity.changes(source));
                self.words.entry(word).or_default()
            }
            _ if homes[source.index()] == block => return,
            _ => self.nodes.entry(source).or_default(),
        };
        note(readers, block, bits);
    }

    pub fn add_memory(&mut self, block: usize, memory: Memory) {
        note(&mut self.memories.entry(memory.base).or_insert((memory, Vec::new())).1, block, u64::MAX);
    }

    pub fn of_node(&self, id: NodeId) -> &[Reader] {
        self.nodes.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Of one word, or of a whole memory.
    pub fn of_words(&self, words: Range<u32>) -> impl Iterator<Item = Reader> {
        let memory = self.memories.range(..=words.start).next_back().map(|(_, entry)| entry);
        let memory = memory.filter(|(memory, _)| memory.contains(Slot::State(words.start)) && !words.is_empty());
        let direct = self.words.range(words).flat_map(|(_, readers)| readers);
        direct.chain(memory.into_iter().flat_map(|(_, readers)| readers)).copied()
    }

    pub fn changes_of_word(&self, word: u32) -> Moments {
        self.changes.get(&word).copied().unwrap_or(Moments::ALL)
    }

    /// Each word of the state that is read, or the first of each such memory, with a reader.
    pub fn all(&self) -> impl Iterator<Item = (u32, Reader)> {
        let memories = self.memories.iter().map(|(word, (_, readers))| (word, readers));
        self.words.iter().chain(memories).flat_map(|(&word, readers)| readers.iter().map(move |&it| (word, it)))
    }
}

fn note(readers: &mut Vec<Reader>, block: usize, bits: u64) {
    match readers.last_mut() {
        Some(last) if last.block == block => last.bits |= bits,
        _ => readers.push(Reader { block, bits }),
    }
}
