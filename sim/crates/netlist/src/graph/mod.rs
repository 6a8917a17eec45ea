//! A dataflow graph of word-sized values. Equal nodes are one node, and each is simplified as it is made.

mod forward;
mod op;
mod planes;
mod rewrite;
mod simplify;
#[cfg(test)]
mod tests;
mod vectorize;
mod wide;

use std::ops::Index;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

pub(crate) use forward::Pending;
pub use op::{Memory, Op, Slot, mask};
pub(crate) use op::{arm, runs};
pub(crate) use planes::Planes;
pub(crate) use rewrite::Rewriter;
pub(crate) use wide::{Words, word_widths};

/// A node's operands come before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(u32);

impl NodeId {
    pub fn at(index: u32) -> Self {
        Self(index)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) type Operands = SmallVec<[NodeId; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub op: Op,
    /// From 1 to 64. The bits above it are zero.
    pub width: u32,
    pub operands: Operands,
}

#[derive(Clone)]
pub(crate) struct Graph {
    nodes: IndexSet<Node, FxBuildHasher>,
    /// For each node, the bits that can be 1. It is also a bound on the value.
    possible: Vec<u64>,
    simplifies: bool,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Graph {
    /// Constants are folded even without `simplifies`, since loops cannot be unrolled otherwise.
    pub fn new(simplifies: bool) -> Self {
        Self { nodes: IndexSet::default(), possible: Vec::new(), simplifies }
    }

    /// An empty graph that simplifies as this one does.
    pub fn sibling(&self) -> Self {
        Self::new(self.simplifies)
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.len() as u32).map(NodeId)
    }

    pub fn width(&self, id: NodeId) -> u32 {
        self[id].width
    }

    pub fn possible(&self, id: NodeId) -> u64 {
        self.possible[id.index()]
    }

    pub fn value(&self, id: NodeId) -> Option<u64> {
        match self[id].op {
            Op::Const(value) => Some(value),
            _ => None,
        }
    }

    pub fn add(&mut self, op: Op, width: u32, operands: &[NodeId]) -> NodeId {
        debug_assert!((1..=64).contains(&width));
        if let Some(value) = self.fold(op, width, operands) {
            return self.constant(value, width);
        }
        if let (Op::Pick, Some(selector)) = (op, operands.first().and_then(|&first| self.value(first))) {
            return operands[1 + arm(selector, operands.len() - 1)];
        }
        if self.simplifies
            && let Some(simpler) = deep(|| self.simplify(op, width, operands))
        {
            return simpler;
        }
        self.intern(op, width, operands)
    }

    fn fold(&self, op: Op, width: u32, operands: &[NodeId]) -> Option<u64> {
        let known = operands.iter().map(|&id| Some((self.value(id)?, self.width(id))));
        op.apply(width, &known.collect::<Option<SmallVec<[_; 4]>>>()?)
    }

    fn intern(&mut self, op: Op, width: u32, operands: &[NodeId]) -> NodeId {
        let possible = self.possible_bits(op, operands) & mask(width);
        let node = match possible {
            0 => Node { op: Op::Const(0), width, operands: Operands::new() },
            _ => Node { op, width, operands: operands.into() },
        };
        let (index, new) = self.nodes.insert_full(node);
        if new {
            self.possible.push(possible);
        }
        NodeId(index as u32)
    }

    fn possible_bits(&self, op: Op, operands: &[NodeId]) -> u64 {
        let of = |n: usize| self.possible(operands[n]);
        let up_to = |bound: u64| mask(64 - bound.leading_zeros());
        match op {
            Op::Const(value) => value,
            Op::And => of(0) & of(1),
            Op::Or | Op::Xor => of(0) | of(1),
            Op::Add => up_to(of(0).saturating_add(of(1))) & !mask((of(0) | of(1)).trailing_zeros()),
            Op::Sub => !mask((of(0) | of(1)).trailing_zeros()),
            Op::Mul => up_to(of(0).saturating_mul(of(1))) & !mask(of(0).trailing_zeros() + of(1).trailing_zeros()),
            Op::Div | Op::Rem | Op::ShiftRight => up_to(of(0)),
            Op::CountOnes => up_to(of(0).count_ones().into()),
            Op::Slice(offset) => of(0) >> offset,
            Op::Concat => {
                let below = |high: u64, &low| high.unbounded_shl(self.width(low)) | self.possible(low);
                operands.iter().rev().fold(0, below)
            }
            Op::Pick => operands[1..].iter().fold(0, |bits, &arm| bits | self.possible(arm)),
            _ => u64::MAX,
        }
    }

    /// The bits of two nodes that are not plainly the same bits of one variable. Equal constants do not count
    /// as the same, since a pick among whole constants is cheaper than one that must be joined to the rest.
    pub fn differing_bits(&self, a: NodeId, b: NodeId) -> u64 {
        let mut differing = if a == b { 0 } else { mask(self.width(a)) };
        for (source, shift, bits) in self.fields(a) {
            let same = self.fields(b).filter(|&(other, by, _)| (other, by) == (source, shift));
            differing &= !same.fold(0, |same, (.., other)| same | bits & other);
        }
        differing
    }

    /// Each variable part of a node: what it is a slice of, how far it is moved, and where it lies.
    fn fields(&self, id: NodeId) -> impl Iterator<Item = (NodeId, i32, u64)> {
        let parts = if self[id].op == Op::Concat { self[id].operands.clone() } else { [id][..].into() };
        let mut end = 0;
        parts.into_iter().filter_map(move |part| {
            let start = end;
            let (source, offset) = self.origin(part);
            end += self.width(part);
            self.value(part).is_none().then(|| (source, start as i32 - offset as i32, mask(self.width(part)) << start))
        })
    }

    /// The value of every node.
    pub fn evaluate(&self, state: &[u64], scratch: &[u64]) -> Vec<u64> {
        self.evaluate_with(|node, index| match node.op {
            Op::Word(slot) => slot.read(state, scratch),
            Op::Read(memory) if index < memory.len.into() => state[memory.base as usize + index as usize],
            _ => 0,
        })
    }

    /// The same, where `read` gives the value of each word and of each read at an index, in the order of the nodes.
    pub fn evaluate_with(&self, mut read: impl FnMut(&Node, u64) -> u64) -> Vec<u64> {
        let mut values: Vec<u64> = Vec::with_capacity(self.len());
        for node in &self.nodes {
            let first = node.operands.first().map_or(0, |first| values[first.index()]);
            values.push(match node.op {
                Op::Word(_) | Op::Read(_) => read(node, first),
                Op::Pick => values[node.operands[1 + arm(first, node.operands.len() - 1)].index()],
                op => {
                    let operand = |&operand: &NodeId| (values[operand.index()], self.width(operand));
                    op.apply(node.width, &node.operands.iter().map(operand).collect::<SmallVec<[_; 4]>>()).unwrap_or(0)
                }
            });
        }
        values
    }

    /// Marks every node that the roots depend on, and the roots themselves.
    pub fn cone(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        let mut inside = vec![false; self.len()];
        let mut pending: Vec<NodeId> = roots.into_iter().collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut inside[id.index()], true) {
                pending.extend(&self[id].operands);
            }
        }
        inside
    }
}

/// Shorthands for [`Graph::add`].
impl Graph {
    pub fn constant(&mut self, value: u64, width: u32) -> NodeId {
        self.intern(Op::Const(value & mask(width)), width, &[])
    }

    pub fn flag(&mut self, value: bool) -> NodeId {
        self.constant(value.into(), 1)
    }

    pub fn word(&mut self, slot: Slot, width: u32) -> NodeId {
        self.intern(Op::Word(slot), width, &[])
    }

    pub fn not(&mut self, a: NodeId) -> NodeId {
        self.add(Op::Not, self.width(a), &[a])
    }

    pub fn binary(&mut self, op: Op, a: NodeId, b: NodeId) -> NodeId {
        let compares = matches!(op, Op::Equal | Op::Less | Op::SignedLess);
        self.add(op, if compares { 1 } else { self.width(a) }, &[a, b])
    }

    /// Applies an operator to a node and a number, which the node must be wide enough to hold.
    pub fn with(&mut self, op: Op, a: NodeId, number: u64) -> NodeId {
        let b = self.constant(number, self.width(a));
        self.binary(op, a, b)
    }

    pub fn differs(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let equal = self.binary(Op::Equal, a, b);
        self.not(equal)
    }

    /// Whether any of the one-bit nodes holds.
    pub fn any(&mut self, flags: impl IntoIterator<Item = NodeId>) -> NodeId {
        let none = self.flag(false);
        flags.into_iter().fold(none, |any, flag| self.binary(Op::Or, any, flag))
    }

    pub fn slice(&mut self, a: NodeId, offset: u32, width: u32) -> NodeId {
        debug_assert!(offset + width <= self.width(a));
        if width == self.width(a) { a } else { self.add(Op::Slice(offset), width, &[a]) }
    }

    pub fn concat(&mut self, parts: &[NodeId]) -> NodeId {
        match parts {
            [only] => *only,
            _ => self.add(Op::Concat, parts.iter().map(|&part| self.width(part)).sum(), parts),
        }
    }

    /// Truncates, or extends with zeros.
    pub fn resize(&mut self, a: NodeId, width: u32) -> NodeId {
        let own = self.width(a);
        if width <= own {
            return self.slice(a, 0, width);
        }
        let zeros = self.constant(0, width - own);
        self.concat(&[a, zeros])
    }

    pub fn sign_extend(&mut self, a: NodeId, width: u32) -> NodeId {
        if width == self.width(a) { a } else { self.add(Op::SignExtend, width, &[a]) }
    }

    pub fn pick(&mut self, selector: NodeId, arms: &[NodeId]) -> NodeId {
        if arms.iter().all(|&arm| arm == arms[0]) {
            return arms[0];
        }
        let operands: Operands = std::iter::once(selector).chain(arms.iter().copied()).collect();
        self.add(Op::Pick, self.width(arms[0]), &operands)
    }

    pub fn mux(&mut self, condition: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        self.pick(condition, &[otherwise, then])
    }

    /// `old`, with the bits under `bits` taken from `new`.
    pub fn blend(&mut self, old: NodeId, new: NodeId, bits: NodeId) -> NodeId {
        let Some(bits) = self.value(bits) else {
            let others = self.not(bits);
            let kept = self.binary(Op::And, old, others);
            let taken = self.binary(Op::And, new, bits);
            return self.binary(Op::Or, kept, taken);
        };
        let kept = runs(!bits & mask(self.width(old))).map(|run| (run, old));
        let mut pieces: SmallVec<[_; 4]> = runs(bits).map(|run| (run, new)).chain(kept).collect();
        pieces.sort_unstable();
        let parts: Operands = pieces.iter().map(|&((offset, width), from)| self.slice(from, offset, width)).collect();
        self.concat(&parts)
    }
}

/// Runs one level of a recursion whose depth the design decides.
pub(crate) fn deep<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
