//! Copies part of a graph into another with some words replaced, simplifying on the way.

use rustc_hash::FxHashMap;

use super::{Graph, NodeId, Op, Operands, Pending, Slot, arm, deep, mask};

pub(crate) struct Rewriter<'a> {
    source: &'a Graph,
    /// Nodes of the target graph that stand for words of the source.
    words: FxHashMap<Slot, NodeId>,
    /// Writes to memories, in the target graph, which its reads are to see.
    stores: Vec<Pending>,
    vectorizes: bool,
    copies: Vec<Option<NodeId>>,
}

impl<'a> Rewriter<'a> {
    pub fn new(source: &'a Graph, words: FxHashMap<Slot, NodeId>) -> Self {
        Self { source, words, stores: Vec::new(), vectorizes: false, copies: vec![None; source.len()] }
    }

    pub fn vectorizing(self, vectorizes: bool) -> Self {
        Self { vectorizes, ..self }
    }

    pub fn after(self, stores: Vec<Pending>) -> Self {
        Self { stores, ..self }
    }

    /// Makes a node of the target graph stand for one of the source.
    pub fn replace(&mut self, id: NodeId, copy: NodeId) {
        self.copies[id.index()] = Some(copy);
    }

    pub fn copy(&mut self, target: &mut Graph, id: NodeId) -> NodeId {
        if let Some(copy) = self.copies[id.index()] {
            return copy;
        }
        let copy = deep(|| self.rebuild(target, id));
        self.copies[id.index()] = Some(copy);
        copy
    }

    fn rebuild(&mut self, target: &mut Graph, id: NodeId) -> NodeId {
        let node = &self.source[id];
        if let Op::Word(slot) = node.op
            && let Some(&replacement) = self.words.get(&slot)
        {
            return replacement;
        }
        // Where the first operand decides the result, the others are never visited.
        if let Some(&first) = node.operands.first() {
            let first = self.copy(target, first);
            match (node.op, target.value(first)) {
                (Op::Pick, Some(n)) => return self.copy(target, node.operands[1 + arm(n, node.operands.len() - 1)]),
                (Op::And, Some(0)) => return first,
                (Op::Or, Some(bits)) if bits == mask(node.width) => return first,
                _ => {}
            }
        }
        let operands: Operands = node.operands.iter().map(|&operand| self.copy(target, operand)).collect();
        let copy = match node.op {
            Op::Pick => target.pick(operands[0], &operands[1..]),
            Op::Concat if self.vectorizes => target.vectorized(&operands),
            op => target.add(op, node.width, &operands),
        };
        // An index that has become constant reveals a word, which may be one of those replaced.
        match (node.op, target[copy].op) {
            (Op::Read(_), Op::Word(slot)) if let Some(&word) = self.words.get(&slot) => word,
            (Op::Read(_) | Op::Word(_), _) => target.forward(copy, &self.stores),
            _ => copy,
        }
    }
}
