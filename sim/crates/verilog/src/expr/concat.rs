//! Concatenation and replication, of vectors, strings and arrays.

use fud3_sim_ir::{self as ir, Bits, Builtin, Value};
use fud3_sim_verilog_syntax::ast::{self, ExprKind};
use fud3_source::Span;

use super::{Constant, Form, Node, Operand, Unknown};
use crate::build;
use crate::declare::check_width;
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::scope::Access;
use crate::types::Type;

impl Elaborator<'_> {
    pub(super) fn concatenation(&mut self, parts: &[ast::Expr], target: Option<&Type>, span: Span) -> Result<Operand> {
        match target {
            Some(ty @ Type::Associative(..)) if parts.is_empty() => {
                Ok(Operand::new(ty.clone(), build::zero(ty.lower())))
            }
            Some(ty) if let Some(element) = ty.element() => self.array_concatenation(parts, ty, element, span),
            _ => {
                let mut effects = Vec::new();
                let joined = self.join(parts, target.is_some_and(Type::is_text), span, &mut effects)?;
                with_effects(joined, effects, span)
            }
        }
    }

    pub(super) fn replication(&mut self, count: &ast::Expr, parts: &[ast::Expr], span: Span) -> Result<Operand> {
        let mut effects = Vec::new();
        let repeated = self.replicate(count, parts, false, span, &mut effects)?;
        with_effects(repeated, effects, span)
    }

    /// `None` if the parts are all replications of nothing. What those call is left in `effects`.
    fn join(
        &mut self,
        parts: &[ast::Expr],
        as_text: bool,
        span: Span,
        effects: &mut Vec<ir::Stmt>,
    ) -> Result<Option<Operand>> {
        let mut operands = Vec::with_capacity(parts.len());
        for part in parts {
            operands.extend(match &part.kind {
                ExprKind::Replicate(count, inner) => self.replicate(count, inner, as_text, part.span, effects)?,
                ExprKind::Concat(inner) => self.join(inner, as_text, part.span, effects)?,
                ExprKind::Int(literal) if !literal.sized && parts.len() > 1 => {
                    self.warn(
                        part.span,
                        format!("this number has no size, so it takes {} bits of the concatenation", literal.width),
                    );
                    Some(self.operand(part)?)
                }
                _ => Some(self.operand(part)?),
            });
            if let Some(Operand { ty, .. }) = operands.last().filter(|it| !it.ty.is_packed() && !it.ty.is_text()) {
                return error(part.span, format!("a {ty} cannot be part of a concatenation"));
            }
        }
        if as_text || operands.iter().any(|operand| operand.ty.is_text()) {
            let access = common_access(&operands);
            let texts = operands.into_iter().map(|operand| self.convert(operand, &Type::Text, span));
            let texts = texts.collect::<Result<Vec<_>>>()?;
            let joined = self.builtin(ir::Type::Text, Builtin::Join, texts, span);
            return Ok(Some(Operand { access, ..Operand::new(Type::Text, joined) }));
        }
        check_width(operands.iter().map(|operand| u64::from(operand.ty.width())).sum(), span)?;
        Ok((!operands.is_empty()).then(|| join_vectors(operands)))
    }

    fn replicate(
        &mut self,
        count: &ast::Expr,
        parts: &[ast::Expr],
        as_text: bool,
        span: Span,
        effects: &mut Vec<ir::Stmt>,
    ) -> Result<Option<Operand>> {
        let before = self.frame.side_effects;
        let Some(part) = self.join(parts, as_text, span, effects)? else { return Ok(None) };
        // Only a string may be repeated a number of times that is not constant.
        let is_variable_text = part.as_literal_text().is_some() && self.constant(count).is_err();
        if part.ty.is_text() || is_variable_text {
            let arguments = [self.convert(part, &Type::Text, span)?, self.assigned(count, &Type::int())?];
            return Ok(Some(Operand::new(Type::Text, self.builtin(ir::Type::Text, Builtin::Repeat, arguments, span))));
        }
        let width = match self.constant_integer(count)? {
            0 => {
                effects.extend((self.frame.side_effects != before).then(|| ir::Stmt::Eval(part.finish())));
                return Ok(None);
            }
            times @ 1.. => check_width((times as u64).saturating_mul(part.ty.width().into()), span)?,
            times => return error(count.span, format!("a value cannot be repeated {times} times")),
        };
        let form = match part.unknown() {
            Some(Unknown { x, z, .. }) => {
                Form::unknown(Unknown { x: x.repeat(width), z: z.repeat(width), spreads: false })
            }
            None if part.as_literal_text().is_some() => Form::Text,
            None => Form::Plain,
        };
        Ok(Some(with_form(build::repeat(part.finish(), width), form)))
    }

    /// `{a, b}` for an unpacked array: each part is an element, or an array of them (IEEE 1800-2017 10.10).
    fn array_concatenation(&mut self, parts: &[ast::Expr], ty: &Type, element: &Type, span: Span) -> Result<Operand> {
        let queue = Type::Queue(element.clone().into(), None);
        let depth = |ty: &Type| std::iter::successors(ty.element(), |ty| ty.element()).count();
        let (mut runs, mut items) = (Vec::new(), Vec::new());
        for part in parts {
            let is_empty = matches!(&part.kind, ExprKind::Concat(inner) if inner.is_empty());
            let operand = self.operand_for(part, Some(if is_empty { &queue } else { element }))?;
            if depth(&operand.ty) > depth(element) {
                runs.push(build::items(queue.lower(), std::mem::take(&mut items)));
                runs.push(self.convert(operand, &queue, part.span)?);
            } else {
                items.push(self.convert(operand, element, part.span)?);
            }
        }
        if runs.is_empty() {
            return self.array_of(items, ty, span).map(|array| Operand::new(ty.clone(), array));
        }
        runs.push(build::items(queue.lower(), items));
        let joined = self.builtin(queue.lower(), Builtin::Join, runs, span);
        Ok(Operand::new(queue, joined))
    }
}

fn with_effects(whole: Option<Operand>, effects: Vec<ir::Stmt>, span: Span) -> Result<Operand> {
    match whole {
        Some(whole) if effects.is_empty() => Ok(whole),
        Some(whole) => Ok(Operand::new(whole.ty.clone(), build::after(effects, whole.finish()))),
        None => error(
            span,
            "this has no bits: a replication of zero may only stand in a concatenation beside something wider",
        ),
    }
}

/// How a concatenation of these may be assigned.
fn common_access(operands: &[Operand]) -> Access {
    let strictest = [Access::ReadOnly, Access::Net, Access::Automatic];
    strictest.into_iter().find(|&access| operands.iter().any(|it| it.access == access)).unwrap_or(Access::Variable)
}

fn join_vectors(operands: Vec<Operand>) -> Operand {
    let access = common_access(&operands);
    let form = if operands.iter().any(|operand| operand.unknown().is_some()) {
        let mask = |pick: fn(&Unknown) -> &Bits| {
            let of =
                |it: &Operand| it.unknown().map_or_else(|| Bits::zero(it.ty.width()), |unknown| pick(unknown).clone());
            Bits::concat(&operands.iter().map(of).collect::<Vec<_>>())
        };
        Form::unknown(Unknown { x: mask(|it| &it.x), z: mask(|it| &it.z), spreads: false })
    } else if operands.iter().all(|operand| operand.as_literal_text().is_some()) {
        Form::Text
    } else {
        Form::Plain
    };
    Operand { access, ..with_form(build::concat(operands.into_iter().map(Operand::finish).collect()), form) }
}

fn with_form(value: ir::Expr, form: Form) -> Operand {
    let ty = Type::vector(value.width(), false);
    match (value.kind, form) {
        (ir::ExprKind::Const(value @ Value::Bits(_)), form @ (Form::Text | Form::Unknown(_))) => {
            Operand::constant(Constant { ty, value, form })
        }
        (kind, _) => Operand::of(ty, Node::Value(ir::Expr::new(value.ty, kind))),
    }
}
