//! Connects, leaf by leaf.

use fud3_source::Span;

use super::branch::Driver;
use super::{Expander, Value};
use crate::ast::Expr;
use crate::ground::{Op, Role, TermId};
use crate::types::{Field, Kind, Shape, Type, with_offsets};
use crate::{Result, fail};

/// How the leaves of two types are paired.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pairing {
    /// The types must be equivalent. Probes are left out.
    Whole,
    /// Those that both types have, by name.
    Partial,
    /// As `Whole`, but flips do not count, since a probe only looks.
    Probed,
}

/// A leaf of each side, and whether the first drives the second.
type Pair = (usize, usize, bool);

/// The first slots that a value may stand for, each with the condition under which it does.
type Targets = Vec<(usize, Option<TermId>)>;

impl<'a> Expander<'a> {
    pub(super) fn connect(&mut self, sink: &'a Expr<'a>, source: &'a Expr<'a>, is_partial: bool) -> Result<()> {
        let left = self.value(sink)?;
        let right = self.value(source)?;
        self.span = Span { end: source.span.end, ..sink.span };
        if let Shape::Probe(_) | Shape::Property = left.ty.shape {
            return fail(sink.span, format!("{} cannot be connected", left.ty.describe()));
        }
        let pairs = self.pairs(&left.ty, &right.ty, if is_partial { Pairing::Partial } else { Pairing::Whole })?;
        let forward = self.targets(&left);
        let backward = if right.ty.is_passive { Vec::new() } else { self.targets(&right) };
        pairs.into_iter().try_for_each(|(to, from, is_flipped)| {
            let (targets, leaf, term, span) = match is_flipped {
                false => (&forward, to, self.read(&right, from), sink.span),
                true => (&backward, from, self.read(&left, to), source.span),
            };
            targets.iter().try_for_each(|&(first, condition)| self.drive(first + leaf, condition, term, span))
        })
    }

    fn drive(&mut self, slot: usize, condition: Option<TermId>, value: TermId, span: Span) -> Result<()> {
        let slot = self.slots[slot];
        let Some(net) = slot.sink else {
            let name = match self.terms[slot.term].op {
                Op::Net(net) => format!("`{}`", self.module.nets[net].path),
                _ => "this".into(),
            };
            return fail(span, format!("{name} is a source, and cannot be connected to"));
        };
        self.constrain(net, value)?;
        self.drive_if(net, condition, Driver::Term(value));
        if let Some(mask) = slot.mask {
            let one = self.number(1, 1);
            self.drive_if(mask, condition, Driver::Term(one));
        }
        Ok(())
    }

    fn drive_if(&mut self, net: usize, condition: Option<TermId>, driver: Driver) {
        self.size += 1;
        match condition {
            Some(condition) => self.drive_either(net, condition, driver, self.drivers.of(net)),
            None => self.drivers.set(net, driver),
        }
    }

    /// Checks that a net can take a value, and tells inference that it does.
    pub(super) fn constrain(&mut self, net: usize, value: TermId) -> Result<()> {
        let net = &self.module.nets[net];
        let declared = self.terms[net.term].operands[0];
        let wanted = self.kind(net.term);
        let given = self.kind(value);
        let is_clock_as_bit = matches!((wanted, given), (Kind::UInt, Kind::Clock) | (Kind::Clock, Kind::UInt));
        if !(wanted.fits(given) || is_clock_as_bit && self.circuit.is_from_calyx) {
            return fail(self.span, format!("`{}` is {wanted}, and cannot take {given}", net.path));
        }
        if wanted == Kind::Reset || given == Kind::Reset {
            self.terms.resets.push((declared, value, self.span));
        }
        let declared = &mut self.terms.all[declared.index()];
        if matches!(declared.op, Op::Declared(None)) && declared.operands.last() != Some(&value) {
            declared.operands.push(value);
        }
        Ok(())
    }

    pub(super) fn invalidate(&mut self, sink: &'a Expr<'a>) -> Result<()> {
        let value = self.value(sink)?;
        for (first, condition) in self.targets(&value) {
            for slot in first..first + value.ty.leaves {
                if let Some(net) = self.slots[slot].sink.filter(|&net| self.module.nets[net].role != Role::Probe) {
                    self.drive_if(net, condition, Driver::Invalid);
                }
            }
        }
        Ok(())
    }

    pub(super) fn define(&mut self, probe: &'a Expr<'a>, target: &'a Expr<'a>) -> Result<()> {
        let left = self.probed(probe)?;
        let right = self.probed(target)?;
        for (to, from, _) in self.pairs(&left.ty, &right.ty, Pairing::Probed)? {
            let sink = self.slots[left.first + to].sink.filter(|&net| self.module.nets[net].role == Role::Probe);
            let Some(net) = sink.filter(|&net| self.drivers.of(net) == Driver::Missing) else {
                return fail(probe.span, "this probe is defined already");
            };
            let value = self.read(&right, from);
            self.constrain(net, value)?;
            self.drivers.fix(net, Driver::Term(value));
        }
        Ok(())
    }

    /// What a probe looks at.
    pub(super) fn probed(&mut self, probe: &'a Expr<'a>) -> Result<Value<'a>> {
        let value = self.value(probe)?;
        match &value.ty.shape {
            Shape::Probe(_) if !value.indices.is_empty() => fail(probe.span, "a probe cannot have a dynamic index"),
            Shape::Probe(inner) => Ok(Value { ty: inner.clone(), ..value.clone() }),
            _ => fail(probe.span, format!("expected a probe, but this is {}", value.ty.describe())),
        }
    }

    fn targets(&mut self, value: &Value<'a>) -> Targets {
        value.indices.iter().fold(vec![(value.first, None)], |outer, step| {
            let tests: Vec<TermId> = (0..step.length).map(|n| self.is_number(step.index, n)).collect();
            let all = outer.iter().flat_map(|outer| tests.iter().enumerate().map(move |test| (outer, test)));
            all.map(|(&(first, outer), (n, &test))| (first + n * step.stride, Some(self.and(outer, test)))).collect()
        })
    }

    pub(super) fn pairs(&self, left: &Type<'_>, right: &Type<'_>, pairing: Pairing) -> Result<Vec<Pair>> {
        let mut pairs = Vec::with_capacity(left.leaves);
        match pair(left, right, (0, 0, false), pairing, &mut pairs) {
            Ok(()) => Ok(pairs),
            Err(problem) => fail(self.span, format!("the types do not match: {problem}")),
        }
    }

    /// The leaves of `value`, which must be passive and equivalent to `ty`.
    pub(super) fn read_as(&mut self, ty: &Type<'_>, value: &Value<'a>) -> Result<Vec<TermId>> {
        if !value.ty.is_passive || self.pairs(ty, &value.ty, Pairing::Whole)?.len() != ty.leaves {
            return fail(self.span, "this needs a passive value, with no flips and no probes");
        }
        Ok(self.read_all(value))
    }
}

fn pair(left: &Type<'_>, right: &Type<'_>, at: Pair, pairing: Pairing, pairs: &mut Vec<Pair>) -> Result<(), String> {
    let is_partial = pairing == Pairing::Partial;
    match (&left.shape, &right.shape) {
        (Shape::Ground(..), Shape::Ground(..)) => pairs.push(at),
        (Shape::Enum(ours), Shape::Enum(theirs)) if ours == theirs => pairs.push(at),
        (Shape::Enum(_), Shape::Enum(_)) => return Err("the enumerations differ in their variants or widths".into()),
        (Shape::Probe(_), Shape::Probe(_)) | (Shape::Property, Shape::Property) => {}
        (Shape::Vector(ours, length), Shape::Vector(theirs, other)) if length == other || is_partial => {
            for n in 0..*length.min(other) {
                pair(ours, theirs, (at.0 + n * ours.leaves, at.1 + n * theirs.leaves, at.2), pairing, pairs)?;
            }
        }
        (Shape::Bundle(ours), Shape::Bundle(theirs)) => {
            let theirs: Vec<_> = with_offsets(theirs).collect();
            for (n, (field, offset)) in with_offsets(ours).enumerate() {
                let is_it = |(other, _): &&(&Field<'_>, usize)| other.name == field.name;
                let (other, other_offset) = match theirs.get(n).filter(is_it).or_else(|| theirs.iter().find(is_it)) {
                    None if is_partial => continue,
                    None => return Err(format!("only one side has the field `{}`", field.name)),
                    Some(_) if !is_partial && theirs.get(n).filter(is_it).is_none() => {
                        return Err(format!("the field `{}` is not at the same place in both", field.name));
                    }
                    Some(&found) => found,
                };
                if field.is_flipped != other.is_flipped && pairing != Pairing::Probed {
                    return Err(format!("the field `{}` is flipped on one side only", field.name));
                }
                pair(
                    &field.ty,
                    &other.ty,
                    (at.0 + offset, at.1 + other_offset, at.2 != field.is_flipped),
                    pairing,
                    pairs,
                )?;
            }
            if !is_partial && let Some((extra, _)) = theirs.get(ours.len()) {
                return Err(format!("only one side has the field `{}`", extra.name));
            }
        }
        _ => return Err(format!("one side has {} where the other has {}", left.describe(), right.describe())),
    }
    Ok(())
}
