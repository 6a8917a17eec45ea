//! The members of an unpacked struct, and the elements of a queue or a dynamic array.

use std::sync::Arc;

use fud3_sim_ir::{BinaryOp, Builtin, Declared, Expr, ExprKind, Location, Logic, Type};

use super::term::{Kind, Scalar, Term};
use crate::Result;

impl Term {
    /// A member of an unpacked struct, or the size of a queue. It gives nothing for a term of another kind.
    pub(super) fn unpacked_member(&self, name: &str) -> Result<Option<Term>> {
        let Kind::Scalar(whole) = &self.kind else { return Ok(None) };
        let text = format!("{}.{name}", self.text);
        if matches!(whole.expr.ty, Type::List(_) | Type::Map(..)) && matches!(name, "size" | "size()") {
            return Ok(Some(Self::vector(&text, length(&whole.expr), false)));
        }
        let Some(Declared::Struct(members)) = whole.declared.as_deref() else { return Ok(None) };
        let Some(position) = members.iter().position(|member| member.0 == name) else {
            return Err(self.no_member(name, members.iter().map(|member| &member.0)));
        };
        let expr = whole.expr.clone().field(position as u32);
        Ok(Some(whole.inner_term(&text, expr, &members[position].1)))
    }

    /// An element of a queue, where `$` is the last. It gives nothing for a term of another kind.
    pub(super) fn queue_element(&self, text: &str, index: &Term) -> Result<Option<Term>> {
        let Kind::Scalar(queue) = &self.kind else { return Ok(None) };
        let Some(Declared::List(element)) = queue.declared.as_deref() else { return Ok(None) };
        let at = if index.text == "$" {
            Expr::binary(BinaryOp::Sub, length(&queue.expr).resize(64, false), Expr::number(64, 1))
        } else {
            let index = index.scalar()?;
            index.expr.resize(64, index.signed)
        };
        Ok(Some(queue.inner_term(text, queue.expr.clone().element(at), element)))
    }
}

impl Scalar {
    /// A part of this struct or queue, which is declared so. For an array, the result describes its elements.
    pub fn inner(&self, expr: Expr, mut declared: &Arc<Declared>) -> Self {
        while let Declared::Array(.., element) = &**declared {
            declared = element;
        }
        let (signed, bounds, form) = match &**declared {
            Declared::Vector { signed, range, form } => (*signed, *range, form.clone()),
            Declared::Integer { signed } => (*signed, None, None),
            _ => (false, None, None),
        };
        let declared = Some(declared.clone());
        Self { expr, signed, notation: None, bounds, form, declared, signal: self.signal.clone() }
    }

    fn inner_term(&self, text: &str, expr: Expr, declared: &Arc<Declared>) -> Term {
        let mut axes = Vec::new();
        let mut level = declared;
        while let Declared::Array(left, right, element) = &**level {
            axes.push(i64::from(*left.min(right))..i64::from(*left.max(right)) + 1);
            level = element;
        }
        Term::of_axes(text, self.inner(unknown_if_absent(expr), declared), axes)
    }
}

fn length(queue: &Expr) -> Expr {
    Expr::builtin(Type::Bits(32), Builtin::Length, [queue.clone()], Location::default())
}

/// Whether the queues on the way to a value have the elements that it names, if there are any such queues.
pub(super) fn presence(expr: &Expr) -> Option<Expr> {
    match &expr.kind {
        ExprKind::Element(queue, at) if matches!(queue.ty, Type::List(_)) => {
            Some(Expr::binary(BinaryOp::Less, (**at).clone(), length(queue).resize(64, false)).two_state())
        }
        ExprKind::Element(base, _) | ExprKind::Field(base, _) => presence(base),
        _ => None,
    }
}

/// Makes a vector X while its queue is too short. The design would read 0 there, which a condition might match.
pub(super) fn unknown_if_absent(expr: Expr) -> Expr {
    match (presence(&expr), expr.ty.width()) {
        (Some(is_present), Some(width)) => Expr::choose(is_present, expr.four_state(), Expr::logic(Logic::x(width))),
        _ => expr,
    }
}
