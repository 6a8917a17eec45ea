//! The conversions that an assignment makes by itself.

use fud3_sim_ir::{self as ir, Builtin, End, UnaryOp};
use fud3_source::Span;

use super::{Node, Operand};
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::frame::Mode;
use crate::types::{Range, Type};
use crate::{build, limits};

impl Elaborator<'_> {
    pub fn convert(&mut self, operand: Operand, to: &Type, span: Span) -> Result<ir::Expr> {
        if self.frame.mode == Mode::Run && (operand.floats() || operand.sometimes_floats()) {
            self.floating.get_or_insert(span);
        }
        Ok(match (&operand.ty, to) {
            (Type::Packed(_), Type::Packed(to)) => operand.assigned(to.width),
            (Type::Packed(from), Type::Real) => {
                let callee = Builtin::RealFromInteger { signed: from.signed };
                self.builtin(ir::Type::Real, callee, [operand.finish()], span)
            }
            (Type::Packed(_), Type::Text) => {
                self.builtin(ir::Type::Text, Builtin::TextFromBits, [operand.finish()], span)
            }
            (Type::Real, Type::Packed(_)) => self.builtin(to.lower(), Builtin::RealToInteger, [operand.finish()], span),
            (Type::Text, Type::Packed(_)) => self.builtin(to.lower(), Builtin::TextToBits, [operand.finish()], span),
            (Type::Packed(_), _) if matches!(operand.node, Node::Stream(_)) => {
                self.unpack(operand.finish(), to, span)?
            }
            (Type::Packed(_), _)
                if let Some(bytes) = operand.as_literal_text().and_then(|text| bytes_of(&text, to)) =>
            {
                bytes
            }
            (_, Type::Queue(element, Some(bound))) => {
                let list = self.convert(operand, &Type::Queue(element.clone(), None), span)?;
                self.builtin(to.lower(), Builtin::Range, [list, build::int(0), build::int(i64::from(*bound) - 1)], span)
            }
            (from, _) if from.is_stored_like(to) && *from != Type::Void => operand.finish(),
            _ => self.convert_array(operand, to, span)?,
        })
    }

    /// Between arrays of different kinds or directions. Elements correspond from left to right.
    fn convert_array(&mut self, operand: Operand, to: &Type, span: Span) -> Result<ir::Expr> {
        let from = operand.ty.clone();
        let fits = match (&from, to) {
            (Type::Array(_, a), Type::Array(_, b)) => a.len() == b.len(),
            (Type::Associative(..), _) | (_, Type::Associative(..)) => false,
            _ => true,
        };
        let (Some(source), Some(element), true) = (from.element(), to.element(), fits) else {
            return error(span, format!("a {from} cannot be assigned to a {to}"));
        };
        let descends = |ty: &Type| matches!(ty, Type::Array(_, range) if range.descends());
        let mut value = if source.is_stored_like(element) {
            self.in_order(operand.finish(), descends(&from), span)
        } else if source.is_aggregate() {
            let mut before = Vec::new();
            let list = self.frame.temporary(build::zero(ir::Type::List(element.lower().into())), &mut before);
            self.for_each_element(operand, span, &mut before, |this, item, _, out| {
                let item = this.convert(item, element, span)?;
                out.push(this.modify(Builtin::Push(End::Back), list.clone(), [item], span));
                Ok(())
            })?;
            build::after(before, list.to_expr())
        } else {
            return error(span, format!("a {from} cannot be assigned to a {to}"));
        };
        if value.ty != to.lower() {
            value = self.builtin(to.lower(), Builtin::Join, [value], span);
        }
        Ok(self.in_order(value, descends(to), span))
    }

    /// Turns the stored order of an array into that from left to right, or back.
    pub fn in_order(&mut self, mut array: ir::Expr, descends: bool, span: Span) -> ir::Expr {
        let is_simple = build::is_simple(&array);
        match (descends, &mut array.kind) {
            (false, _) => {}
            (true, ir::ExprKind::Items(items)) => items.reverse(),
            // Element by element, a small array stays plain logic that can be compiled.
            (true, _)
                if let ir::Type::Array(_, length @ ..=256) = array.ty
                    && is_simple =>
            {
                let items = (0..length).rev().map(|at| build::element(array.clone(), build::int(at.into()))).collect();
                return build::items(array.ty, items);
            }
            (true, _) => return self.builtin(array.ty.clone(), Builtin::Reverse, [array], span),
        }
        array
    }

    /// A real is rounded, as where it is an index or a count.
    pub fn rounded(&mut self, operand: Operand, span: Span) -> Result<Operand> {
        match &operand.ty {
            Type::Packed(_) => Ok(operand),
            Type::Real => {
                let ty = Type::vector(64, true);
                self.convert(operand, &ty, span).map(|value| Operand::new(ty, value))
            }
            ty => error(span, format!("an integral value is needed here, not a {ty}")),
        }
    }

    pub fn truth(&mut self, operand: Operand, span: Span) -> Result<ir::Expr> {
        match &operand.ty {
            Type::Packed(_) => Ok(build::unary(UnaryOp::Any, operand.finish())),
            Type::Real | Type::Text => {
                let operands = [build::zero(operand.ty.lower()), operand.finish()];
                Ok(build::not(self.builtin(ir::Type::BIT, Builtin::Equal, operands, span)))
            }
            ty => error(span, format!("a {ty} is neither true nor false")),
        }
    }
}

/// A string literal as an unpacked array of bytes, from the left.
fn bytes_of(text: &[u8], to: &Type) -> Option<ir::Expr> {
    let range = match to {
        Type::Array(_, range) if range.len() <= limits::ITEMS => *range,
        Type::Dynamic(_) | Type::Queue(..) => Range { left: 1, right: text.len() as i32 },
        _ => return None,
    };
    to.element().filter(|element| element.width() == 8)?;
    let length = if text.is_empty() && to.list_element().is_some() { 0 } else { range.len() as usize };
    let padded = text.iter().copied().chain(std::iter::repeat(0)).take(length);
    let mut items: Vec<_> = padded.map(|byte| ir::Expr::number(8, byte.into())).collect();
    if range.descends() {
        items.reverse();
    }
    Some(build::items(to.lower(), items))
}
