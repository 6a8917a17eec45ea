//! Bits back to words: a concatenation of like operations on neighbouring bits becomes one operation on them all.

use super::{Graph, NodeId, Op, Operands, mask};

/// How many levels of operations are joined.
const MAX_DEPTH: u32 = 6;
/// Fewer bits are quicker to reverse one by one.
const MIN_REVERSED: usize = 10;

impl Graph {
    /// The same as [`concat`](Self::concat).
    pub fn vectorized(&mut self, mut parts: &[NodeId]) -> NodeId {
        let mut joined = Operands::new();
        while let [first, ..] = *parts {
            let count = self.run_length(parts, MAX_DEPTH);
            let reversed = self.reversed_length(parts);
            let (count, word) = match (count, reversed) {
                (_, MIN_REVERSED..) => (reversed, self.reverse(&parts[..reversed])),
                (2.., _) => (count, self.join_lanes(&parts[..count], MAX_DEPTH)),
                _ => (1, first),
            };
            joined.push(word);
            parts = &parts[count..];
        }
        self.concat(&joined)
    }

    fn run_length(&self, parts: &[NodeId], depth: u32) -> usize {
        1 + parts.windows(2).take_while(|pair| self.follows(pair[0], pair[1], depth)).count()
    }

    /// Whether two nodes can be neighbours in a word that costs no more than one of them.
    fn follows(&self, low: NodeId, high: NodeId, depth: u32) -> bool {
        let (source, offset) = self.origin(low);
        let is_next = self.origin(high) == (source, offset + self.width(low));
        let is_copy = low == high && self.width(low) == 1;
        is_next || is_copy || self.all_constant(&[low, high]) || self.aligned(low, high, depth).is_some()
    }

    /// The operands of `high`, in an order in which each follows its fellow of `low`.
    fn aligned(&self, low: NodeId, high: NodeId, depth: u32) -> Option<Operands> {
        let depth = depth.checked_sub(1).filter(|_| self[low].op == self[high].op)?;
        let follow =
            |ours: &[NodeId], theirs: &[NodeId]| ours.iter().zip(theirs).all(|(&a, &b)| self.follows(a, b, depth));
        let ours = &self[low].operands[..];
        match (self[low].op, &self[high].operands[..]) {
            (Op::Not | Op::And | Op::Or | Op::Xor, theirs) if follow(ours, theirs) => Some(theirs.into()),
            (Op::And | Op::Or | Op::Xor, &[a, b]) if follow(ours, &[b, a]) => Some([b, a][..].into()),
            (Op::Pick, theirs)
                if theirs.len() == ours.len() && theirs[0] == ours[0] && follow(&ours[1..], &theirs[1..]) =>
            {
                Some(theirs.into())
            }
            _ => None,
        }
    }

    /// Each lane follows the one before.
    fn join_lanes(&mut self, lanes: &[NodeId], depth: u32) -> NodeId {
        let mut columns: Vec<Operands> = self[lanes[0]].operands.iter().map(|&operand| [operand][..].into()).collect();
        for pair in lanes.windows(2) {
            let Some(mut operands) = self.aligned(pair[0], pair[1], depth).filter(|_| pair[0] != pair[1]) else {
                return self.concat(lanes);
            };
            // The lane before may itself have been turned round.
            if columns[0].last() != Some(&self[pair[0]].operands[0]) {
                operands.reverse();
            }
            columns.iter_mut().zip(operands).for_each(|(column, operand)| column.push(operand));
        }
        let op = self[lanes[0]].op;
        let shared = usize::from(op == Op::Pick);
        let mut operands: Operands = columns[..shared].iter().map(|selectors| selectors[0]).collect();
        operands.extend(columns[shared..].iter().map(|column| self.join_lanes(column, depth - 1)));
        self.add(op, self.width(operands[shared]), &operands)
    }

    /// How many of the parts are single bits of one node, from higher to lower.
    fn reversed_length(&self, parts: &[NodeId]) -> usize {
        let (source, top) = self.origin(parts[0]);
        let is_next =
            |&(&part, n): &(&NodeId, u32)| self.width(part) == 1 && n <= top && self.origin(part) == (source, top - n);
        parts.iter().zip(0..).take_while(is_next).count()
    }

    /// Swaps neighbouring bits, then pairs of them, and so on.
    fn reverse(&mut self, bits: &[NodeId]) -> NodeId {
        let count = bits.len() as u32;
        let width = count.next_power_of_two();
        let (source, offset) = self.origin(bits[bits.len() - 1]);
        let field = self.slice(source, offset, count);
        let mut word = self.resize(field, width);
        for size in (0..width.ilog2()).map(|level| 1 << level) {
            let lower = mask(width) / (mask(size) + 2);
            let [low, high] = [lower, lower << size].map(|bits| self.with(Op::And, word, bits));
            let up = self.with(Op::ShiftLeft, low, size.into());
            let down = self.with(Op::ShiftRight, high, size.into());
            word = self.binary(Op::Or, up, down);
        }
        self.slice(word, width - count, count)
    }
}
