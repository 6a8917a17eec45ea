//! Makes terms, and reads values into them.

use fud3_sim_ir::Bits;

use super::{DynamicIndex, Expander, Slot, Value};
use crate::ground::{Op, Term, TermId};
use crate::primitive::Primitive;
use crate::types::{Kind, Ty, index_width};

impl<'a> Expander<'a> {
    pub(super) fn term(&mut self, op: Op, kind: Kind, operands: &[TermId]) -> TermId {
        self.size += 1 + operands.len();
        self.terms.all.push(Term { op, kind, operands: operands.into(), span: self.span });
        TermId(self.terms.all.len() as u32 - 1)
    }

    pub(super) fn kind(&self, term: TermId) -> Kind {
        self.terms[term].kind
    }

    /// A term that takes on the type of some of its operands.
    pub(super) fn like(&mut self, op: Op, operands: &[TermId]) -> TermId {
        let id = self.term(op, Kind::UInt, operands);
        let alternatives = self.terms[id].alternatives().to_vec();
        if alternatives.iter().any(|&other| self.kind(other) == Kind::Reset) {
            self.terms.resets.extend(alternatives.iter().map(|&other| (id, other, self.span)));
            self.terms.all[id.index()].kind = Kind::Reset;
        } else {
            self.terms.all[id.index()].kind = self.kind(alternatives[0]);
        }
        id
    }

    pub(super) fn number(&mut self, width: u32, value: u64) -> TermId {
        self.term(Op::Constant(Bits::from_u64(width.clamp(1, 64), value), width), Kind::UInt, &[])
    }

    /// An operation that gives a `UInt`.
    pub(super) fn logic(&mut self, primitive: Primitive, operands: &[TermId]) -> TermId {
        self.term(Op::Primitive(primitive), Kind::UInt, operands)
    }

    pub(super) fn and(&mut self, left: Option<TermId>, right: TermId) -> TermId {
        left.map_or(right, |left| self.logic(Primitive::And, &[left, right]))
    }

    pub(super) fn is_number(&mut self, value: TermId, number: usize) -> TermId {
        let number = self.number(index_width(number as u64 + 1), number as u64);
        self.logic(Primitive::Eq, &[value, number])
    }

    /// A value that can only be read.
    pub(super) fn temporary(&mut self, ty: Ty<'a>, terms: impl IntoIterator<Item = TermId>) -> Value<'a> {
        let first = self.slots.len();
        self.slots.extend(terms.into_iter().map(|term| Slot { term, sink: None, mask: None }));
        self.size += self.slots.len() - first;
        Value { ty, first, indices: Vec::new() }
    }

    pub(super) fn read_all(&mut self, value: &Value<'a>) -> Vec<TermId> {
        (0..value.ty.leaves).map(|leaf| self.read(value, leaf)).collect()
    }

    pub(super) fn read(&mut self, value: &Value<'a>, leaf: usize) -> TermId {
        self.pick(value.first + leaf, &value.indices)
    }

    fn pick(&mut self, slot: usize, indices: &[DynamicIndex]) -> TermId {
        let Some((outer, inner)) = indices.split_first() else { return self.slots[slot].term };
        let elements = (0..outer.length).map(|n| self.pick(slot + n * outer.stride, inner));
        let operands: Vec<TermId> = [outer.index].into_iter().chain(elements).collect();
        self.like(Op::Pick, &operands)
    }
}
