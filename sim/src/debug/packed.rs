//! The bits, the elements and the members of a vector.

use std::sync::Arc;

use fud3_sim_ir::{BinaryOp, Expr, ExprKind, Form, Parts};

use super::objects::Step;
use super::term::{Kind, Scalar, Term};
use crate::{Error, Result};

impl Term {
    /// A member of a struct, a union or an object.
    pub(super) fn member(&self, name: &str) -> Result<Term> {
        if let Some(member) = self.unpacked_member(name)? {
            return Ok(member);
        }
        if let Some(path) = self.path() {
            return Ok(Self::new(&format!("{}.{name}", self.text), Kind::Path(path.then(Step::Property(name.into())))));
        }
        let vector = self.scalar()?;
        let Some(Parts::Members(members)) = vector.form.as_ref().map(|form| &form.parts) else {
            return Err(Error::new(format!("`{}` is not a struct", self.text)));
        };
        let Some((_, offset, form)) = members.iter().find(|member| member.0 == name) else {
            return Err(self.no_member(name, members.iter().map(|member| &member.0)));
        };
        Ok(Self::new(&format!("{}.{name}", self.text), Kind::Scalar(vector.part(*offset, form.width, Some(form)))))
    }

    pub(super) fn no_member<'a>(&self, name: &str, known: impl Iterator<Item = &'a String>) -> Error {
        let known = known.map(|member| format!("`{member}`")).collect::<Vec<_>>().join(", ");
        Error::new(format!("`{}` has no member `{name}`; it has {known}", self.text))
    }

    /// A bit, or an element of a packed array.
    pub(super) fn packed_element(&self, index: &Term) -> Result<Scalar> {
        let vector = self.scalar()?;
        let (width, element) = vector.element();
        if let Kind::Number = index.kind {
            return Ok(vector.part(self.span(index, index)?.0, width, element));
        }
        let (left, right) = vector.bounds();
        let at = index.scalar()?;
        let at = at.expr.resize(64, at.signed);
        let right_end = Expr::number(64, right as u64);
        let (from, less) = if left >= right { (at, right_end) } else { (right_end, at) };
        let offset = Expr::binary(BinaryOp::Sub, from, less);
        let offset = Expr::binary(BinaryOp::Mul, offset, Expr::number(64, width.into()));
        Ok(Scalar { expr: vector.expr.clone().select(offset, width), ..vector.part(0, width, element) })
    }

    pub(super) fn packed_range(&self, from: &Term, to: &Term) -> Result<Scalar> {
        let (offset, width) = self.span(from, to)?;
        Ok(self.scalar()?.part(offset, width, None))
    }

    /// The lowest bit and the width of the elements between two indices.
    fn span(&self, from: &Term, to: &Term) -> Result<(u32, u32)> {
        let vector = self.scalar()?;
        let (left, right) = vector.bounds();
        let stride = vector.element().0;
        let (low, high) = self.indices_within(from, to, &(left.min(right)..left.max(right) + 1))?;
        let first = if left >= right { low - right } else { right - high };
        Ok((first as u32 * stride, (high - low + 1) as u32 * stride))
    }
}

impl Scalar {
    /// The declared left and right index. A struct or an enum is indexed by its bits.
    fn bounds(&self) -> (i64, i64) {
        let declared = match self.form.as_ref().map(|form| &form.parts) {
            Some(&(Parts::Bits(left, right) | Parts::Elements(left, right, _))) => Some((left, right)),
            _ => self.bounds.filter(|(left, right)| left.abs_diff(*right) + 1 == self.expr.width()),
        };
        declared.map_or((i64::from(self.expr.width()) - 1, 0), |(left, right)| (left.into(), right.into()))
    }

    /// The width of what one index selects, and its form unless that is a bit.
    fn element(&self) -> (u32, Option<&Arc<Form>>) {
        match self.form.as_ref().map(|form| &form.parts) {
            Some(Parts::Elements(.., element)) => (element.width, Some(element)),
            _ => (1, None),
        }
    }

    fn part(&self, offset: u32, width: u32, form: Option<&Arc<Form>>) -> Self {
        // A poke needs one slice of a whole signal.
        let expr = match &self.expr.kind {
            ExprKind::Slice(whole, below) => whole.as_ref().clone().slice(below + offset, width),
            _ => self.expr.clone().slice(offset, width),
        };
        let signed = form.is_some_and(|form| form.signed);
        Self {
            expr,
            signed,
            notation: None,
            bounds: None,
            form: form.cloned(),
            declared: None,
            signal: self.signal.clone(),
        }
    }
}
