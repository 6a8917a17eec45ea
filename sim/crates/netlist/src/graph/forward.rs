//! Lets a read of a memory see the writes that the same kernel has yet to do.

use super::{Graph, Memory, NodeId, Op, Slot};

/// A write of a word of a memory.
#[derive(Clone, Copy)]
pub(crate) struct Pending {
    /// Whether it happens.
    pub guard: NodeId,
    pub memory: Memory,
    pub index: NodeId,
    pub bits: NodeId,
    /// Zero outside `bits`.
    pub value: NodeId,
}

impl Graph {
    /// What a node reads once the writes are done, in order. One that reads no memory stays as it is.
    pub fn forward(&mut self, read: NodeId, writes: &[Pending]) -> NodeId {
        let mut value = read;
        for write in writes {
            let index = match self[read].op {
                // The words of a memory differ in width only where they are different parts of an element.
                _ if self.width(write.value) != self.width(read) => continue,
                Op::Read(memory) if memory == write.memory => self[read].operands[0],
                Op::Word(slot @ Slot::State(word)) if write.memory.contains(slot) => {
                    self.constant((word - write.memory.base).into(), 32)
                }
                _ => continue,
            };
            let width = self.width(index).max(self.width(write.index)).max(32);
            let [index, written] = [index, write.index].map(|index| self.resize(index, width));
            let is_same = self.binary(Op::Equal, index, written);
            let exists = self.with(Op::Less, written, write.memory.len.into());
            let happens = self.binary(Op::And, write.guard, exists);
            let hits = self.binary(Op::And, happens, is_same);
            let new = self.blend(value, write.value, write.bits);
            value = self.mux(hits, new, value);
        }
        value
    }

    /// Whether a selector chooses this one of `count` arms.
    pub fn chooses(&mut self, selector: NodeId, arm: usize, count: usize) -> NodeId {
        let selector = self.resize(selector, self.width(selector).max(32));
        if arm + 1 < count {
            return self.with(Op::Equal, selector, arm as u64);
        }
        let is_earlier = self.with(Op::Equal, selector, 0);
        let is_earlier = if arm == 1 { is_earlier } else { self.with(Op::Less, selector, arm as u64) };
        self.not(is_earlier)
    }
}
