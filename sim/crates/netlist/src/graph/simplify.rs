//! Algebraic identities. Each rule gives an equal node that is no more work, or `None`.

use super::{Graph, NodeId, Op, Operands, Slot, arm, mask};

impl Graph {
    pub(super) fn simplify(&mut self, op: Op, width: u32, operands: &[NodeId]) -> Option<NodeId> {
        let commutes = matches!(op, Op::And | Op::Or | Op::Xor | Op::Add | Op::Mul | Op::Equal);
        // A narrow index or amount needs no check of its range.
        let number = match op {
            Op::Read(_) | Op::Pick => Some(0),
            Op::ShiftLeft | Op::ShiftRight | Op::SignedShiftRight => Some(1),
            _ => None,
        };
        if let Some((n, narrow)) = number.and_then(|n| Some((n, self.narrowed(operands[n])?))) {
            let mut operands = Operands::from(operands);
            operands[n] = narrow;
            return Some(self.add(op, width, &operands));
        }
        match (op, operands) {
            (_, &[a, b]) if commutes && self.rank(a) > self.rank(b) => Some(self.add(op, width, &[b, a])),
            (Op::Not, &[a]) => self.negated(a),
            (Op::And, &[a, b]) => self.simplify_and(a, b).or_else(|| self.negate_once(Op::Or, a, b)),
            (Op::Or, &[a, b]) => self.simplify_or(a, b).or_else(|| self.negate_once(Op::And, a, b)),
            (Op::Equal, &[a, b]) => self.simplify_equal(a, b),
            (Op::Less, &[a, b]) => self.simplify_less(a, b),
            (Op::Slice(offset), &[a]) => self.simplify_slice(a, offset, width),
            (Op::SignExtend, &[a]) => self.simplify_sign_extend(a, width),
            (Op::Call(_), _) => (self.possible(operands[0]) == 0).then(|| self.constant(0, width)),
            (Op::Concat, _) => self.simplify_concat(operands),
            (Op::Pick, &[selector, ref arms @ ..]) => self.simplify_pick(selector, arms),
            (Op::Read(memory), &[index]) => Some(match self.value(index)? {
                index if index < memory.len.into() => self.word(Slot::State(memory.base + index as u32), width),
                _ => self.constant(0, width),
            }),
            (Op::Xor | Op::Sub, &[a, b]) if a == b => Some(self.constant(0, width)),
            (Op::ShiftLeft | Op::ShiftRight | Op::SignedShiftRight, &[a, _]) if self.possible(a) == 0 => Some(a),
            (_, &[a, b]) => self.simplify_by_constant(op, a, self.value(b)?),
            _ => None,
        }
    }

    /// A concatenation without its leading zeros.
    pub(crate) fn narrowed(&mut self, id: NodeId) -> Option<NodeId> {
        let padded = self[id].op == Op::Concat && self[id].operands.last().is_some_and(|&top| self.possible(top) == 0);
        padded.then(|| self.slice(id, 0, 64 - self.possible(id).leading_zeros()))
    }

    /// Orders the operands of a commutative operator, constants last.
    fn rank(&self, id: NodeId) -> (bool, NodeId) {
        (self.value(id).is_some(), id)
    }

    /// The `x` of `!x`.
    pub(crate) fn negated(&self, id: NodeId) -> Option<NodeId> {
        (self[id].op == Op::Not).then(|| self[id].operands[0])
    }

    fn opposites(&self, a: NodeId, b: NodeId) -> bool {
        self.negated(a) == Some(b) || self.negated(b) == Some(a)
    }

    fn has_operand(&self, id: NodeId, op: Op, operand: NodeId) -> bool {
        self[id].op == op && self[id].operands.contains(&operand)
    }

    fn simplify_and(&mut self, a: NodeId, b: NodeId) -> Option<NodeId> {
        if a == b || self.value(b).is_some_and(|kept| self.possible(a) & !kept == 0) {
            return Some(a);
        }
        for (a, b) in [(a, b), (b, a)] {
            if self.has_operand(a, Op::And, b) || self.has_operand(b, Op::Or, a) {
                return Some(a);
            }
            let excluded = self[a].op == Op::And && self[a].operands.iter().any(|&part| self.opposites(part, b));
            if excluded || self.opposites(a, b) {
                return Some(self.constant(0, self.width(a)));
            }
            // A replicated bit is an enable, under which the other operand need not be computed.
            if self[a].op == Op::SignExtend && self.width(self[a].operands[0]) == 1 {
                let zero = self.constant(0, self.width(a));
                return Some(self.mux(self[a].operands[0], b, zero));
            }
        }
        None
    }

    /// De Morgan's laws.
    fn negate_once(&mut self, dual: Op, a: NodeId, b: NodeId) -> Option<NodeId> {
        let inner = self.binary(dual, self.negated(a)?, self.negated(b)?);
        Some(self.not(inner))
    }

    fn simplify_or(&mut self, a: NodeId, b: NodeId) -> Option<NodeId> {
        if self.value(b).is_some_and(|set| self.possible(a) & !set == 0) {
            return Some(b);
        }
        if a == b || self.possible(b) == 0 {
            return Some(a);
        }
        if self.opposites(a, b) {
            return Some(self.constant(u64::MAX, self.width(a)));
        }
        let absorbs = |(a, b)| self.has_operand(a, Op::Or, b) || self.has_operand(b, Op::And, a);
        [(a, b), (b, a)].into_iter().find(|&pair| absorbs(pair)).map(|(a, _)| a)
    }

    fn simplify_equal(&mut self, a: NodeId, b: NodeId) -> Option<NodeId> {
        if a == b {
            return Some(self.flag(true));
        }
        let wanted = self.value(b)?;
        if wanted & !self.possible(a) != 0 {
            return Some(self.flag(false));
        }
        let parts = self[a].operands.clone();
        match self[a].op {
            _ if self.width(a) == 1 => Some(if wanted == 1 { a } else { self.not(a) }),
            Op::Not => Some(self.with(Op::Equal, parts[0], !wanted)),
            Op::Pick if self.all_constant(&parts[1..]) => {
                Some(self.map_arms(&parts, |g, arm| g.binary(Op::Equal, arm, b)))
            }
            Op::SignExtend if self.width(parts[0]) == 1 && wanted == mask(self.width(a)) => Some(parts[0]),
            Op::Concat => self.equal_by_parts(&parts, b),
            _ => None,
        }
    }

    /// Compares each part by itself, where that is cheaper than joining them first.
    fn equal_by_parts(&mut self, parts: &[NodeId], wanted: NodeId) -> Option<NodeId> {
        let variable = parts.iter().filter(|&&part| self.value(part).is_none());
        if variable.clone().count() > 3 && variable.clone().any(|&part| self.width(part) > 1) {
            return None;
        }
        let mut all = self.flag(true);
        let mut offset = 0;
        for &part in parts {
            let wanted = self.slice(wanted, offset, self.width(part));
            let equal = self.binary(Op::Equal, part, wanted);
            all = self.binary(Op::And, all, equal);
            offset += self.width(part);
        }
        Some(all)
    }

    fn simplify_less(&mut self, a: NodeId, b: NodeId) -> Option<NodeId> {
        if a == b || self.value(a).unwrap_or(0) >= self.possible(b) {
            return Some(self.flag(false));
        }
        (self.possible(a) < self.value(b)?).then(|| self.flag(true))
    }

    fn simplify_by_constant(&mut self, op: Op, a: NodeId, b: u64) -> Option<NodeId> {
        let width = self.width(a);
        let shift = b.min(width.into()) as u32;
        Some(match op {
            Op::Xor | Op::Add | Op::Sub | Op::ShiftLeft | Op::ShiftRight | Op::SignedShiftRight if b == 0 => a,
            Op::Xor if b == mask(width) => self.not(a),
            Op::Mul if b.is_power_of_two() => self.with(Op::ShiftLeft, a, b.ilog2().into()),
            Op::Div if b.is_power_of_two() => self.with(Op::ShiftRight, a, b.ilog2().into()),
            Op::Rem if b.is_power_of_two() => self.with(Op::And, a, b - 1),
            Op::ShiftLeft | Op::ShiftRight if shift == width => self.constant(0, width),
            Op::ShiftLeft => {
                let parts = [self.constant(0, shift), self.slice(a, 0, width - shift)];
                self.concat(&parts)
            }
            Op::ShiftRight => {
                let kept = self.slice(a, shift, width - shift);
                self.resize(kept, width)
            }
            Op::SignedShiftRight => {
                let shift = shift.min(width - 1);
                let kept = self.slice(a, shift, width - shift);
                self.sign_extend(kept, width)
            }
            _ => return None,
        })
    }

    fn simplify_slice(&mut self, a: NodeId, offset: u32, width: u32) -> Option<NodeId> {
        let parts = self[a].operands.clone();
        match self[a].op {
            Op::Slice(below) => Some(self.slice(parts[0], below + offset, width)),
            Op::Concat => {
                let pieces = self.pieces(&parts, offset, width);
                Some(self.concat(&pieces))
            }
            Op::SignExtend => {
                let top = self.width(parts[0]);
                let start = offset.min(top - 1);
                let kept = self.slice(parts[0], start, width.min(top - start));
                Some(self.sign_extend(kept, width))
            }
            Op::Pick if self.all_constant(&parts[1..]) => {
                Some(self.map_arms(&parts, |g, arm| g.slice(arm, offset, width)))
            }
            // Slicing the operands takes their concatenations apart, which then need not be built.
            op @ (Op::Not | Op::And | Op::Or | Op::Xor)
                if parts.iter().all(|&part| matches!(self[part].op, Op::Const(_) | Op::Concat)) =>
            {
                let sliced: Operands = parts.iter().map(|&part| self.slice(part, offset, width)).collect();
                Some(self.add(op, width, &sliced))
            }
            _ => None,
        }
    }

    /// The pieces of `parts`, laid end to end, that make up a range of their bits.
    pub(super) fn pieces(&mut self, parts: &[NodeId], offset: u32, width: u32) -> Operands {
        let mut pieces = Operands::new();
        let mut start = 0;
        for &part in parts {
            let end = start + self.width(part);
            let from = offset.max(start);
            let to = (offset + width).min(end);
            if from < to {
                pieces.push(self.slice(part, from - start, to - from));
            }
            start = end;
        }
        pieces
    }

    fn simplify_sign_extend(&mut self, a: NodeId, width: u32) -> Option<NodeId> {
        if self.possible(a) >> (self.width(a) - 1) == 0 {
            return Some(self.resize(a, width));
        }
        (self[a].op == Op::SignExtend).then(|| self.sign_extend(self[a].operands[0], width))
    }

    fn simplify_concat(&mut self, parts: &[NodeId]) -> Option<NodeId> {
        let mut joined = Operands::new();
        for &part in parts {
            let inner = if self[part].op == Op::Concat { self[part].operands.clone() } else { [part][..].into() };
            for mut high in inner {
                while let Some(both) = joined.last().and_then(|&low| self.join(low, high)) {
                    joined.pop();
                    high = both;
                }
                joined.push(high);
            }
        }
        (joined[..] != *parts).then(|| self.concat(&joined))
    }

    /// One node for two neighbouring parts of a concatenation.
    fn join(&mut self, low: NodeId, high: NodeId) -> Option<NodeId> {
        let low_width = self.width(low);
        let width = self.width(low) + self.width(high);
        if let (Some(low), Some(high)) = (self.value(low), self.value(high)) {
            return Some(self.constant(high << low_width | low, width));
        }
        let (source, offset) = self.origin(low);
        if self.origin(high) == (source, offset + low_width) {
            return Some(self.slice(source, offset, width));
        }
        let short = self.unextended(low);
        let copied = self.unextended(high);
        let (source, offset) = self.origin(short);
        let extends = self.width(copied) == 1 && self.origin(copied) == (source, offset + self.width(short) - 1);
        (extends && self.value(copied).is_none()).then(|| self.sign_extend(short, width))
    }

    /// The node that this one is a slice of, and from where.
    pub(crate) fn origin(&self, id: NodeId) -> (NodeId, u32) {
        match self[id].op {
            Op::Slice(offset) => (self[id].operands[0], offset),
            _ => (id, 0),
        }
    }

    fn unextended(&self, id: NodeId) -> NodeId {
        if self[id].op == Op::SignExtend { self[id].operands[0] } else { id }
    }

    fn simplify_pick(&mut self, selector: NodeId, arms: &[NodeId]) -> Option<NodeId> {
        let reachable = arm(self.possible(selector), arms.len()) + 1;
        let distinct = arms.iter().rposition(|arm| Some(arm) != arms.last()).map_or(1, |before| before + 2);
        // Picks with the same selector and as many arms share one branch, which is worth more than a short list.
        let needed = if self.all_constant(arms) { reachable.min(distinct) } else { reachable };
        if needed < arms.len() {
            return Some(self.pick(selector, &arms[..needed]));
        }
        let decided = |(n, &id): (usize, &NodeId)| self.given(id, selector, n, arms.len());
        let known: Operands = arms.iter().enumerate().map(decided).collect();
        if known[..] != *arms {
            return Some(self.pick(selector, &known));
        }
        let inner = self[selector].operands.clone();
        if self[selector].op == Op::Pick && inner.len() == 3 && self.all_constant(&inner[1..]) {
            return Some(self.map_arms(&inner, |graph, number| graph.pick(number, arms)));
        }
        match *arms {
            [otherwise, then] => self.simplify_mux(selector, then, otherwise),
            _ => None,
        }
    }

    /// What a node is within arm `n` of `count`.
    fn given(&self, id: NodeId, selector: NodeId, n: usize, count: usize) -> NodeId {
        match (self[id].op, &self[id].operands[..]) {
            (Op::Pick, [own, arms @ ..]) if *own == selector && (n + 1 < count || arms.len() <= count) => {
                arms[n.min(arms.len() - 1)]
            }
            _ => id,
        }
    }

    fn simplify_mux(&mut self, condition: NodeId, then: NodeId, otherwise: NodeId) -> Option<NodeId> {
        if self.width(condition) > 1 {
            let zero = self.with(Op::Equal, condition, 0);
            return Some(self.mux(zero, otherwise, then));
        }
        if let Some(opposite) = self.negated(condition) {
            return Some(self.mux(opposite, otherwise, then));
        }
        if self.width(then) > 1 {
            return None;
        }
        let (op, negate, other) = match (self.value(then), self.value(otherwise)) {
            (_, Some(0)) => (Op::And, false, then),
            (Some(1), _) => (Op::Or, false, otherwise),
            (Some(_), _) => (Op::And, true, otherwise),
            (_, Some(_)) => (Op::Or, true, then),
            (None, None) => return None,
        };
        let condition = if negate { self.not(condition) } else { condition };
        Some(self.binary(op, condition, other))
    }

    pub(crate) fn all_constant(&self, ids: &[NodeId]) -> bool {
        ids.iter().all(|&id| self.value(id).is_some())
    }

    /// A pick like the one with these operands, with each arm changed.
    fn map_arms(&mut self, operands: &[NodeId], change: impl Fn(&mut Self, NodeId) -> NodeId) -> NodeId {
        let arms: Operands = operands[1..].iter().map(|&arm| change(self, arm)).collect();
        self.pick(operands[0], &arms)
    }
}
