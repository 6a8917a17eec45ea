//! Values that are known during elaboration.

use std::rc::Rc;

use fud3_sim_ir::{self as ir, Bits, Builtin, Location, Value};
use fud3_sim_runtime::evaluate_constant;
use fud3_sim_verilog_syntax::ast::{self, ExprKind, IntBits, IntLiteral};
use fud3_source::{Diagnostic, Span};

use super::{Node, Operand};
use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, error, fail};
use crate::frame::Mode;
use crate::types::Type;

#[derive(Clone)]
pub(crate) struct Constant {
    pub ty: Type,
    pub value: Value,
    pub form: Form,
}

/// What a constant remembers of how it was written.
#[derive(Clone, Default)]
pub(crate) enum Form {
    #[default]
    Plain,
    /// A string literal, which can be a format.
    Text,
    Unknown(Box<Unknown>),
}

/// The X and Z bits of a constant. They read as 0, but they are wildcards in a pattern, and no variable is ever
/// identical to them.
#[derive(Clone)]
pub(crate) struct Unknown {
    pub x: Bits,
    pub z: Bits,
    /// The literal has no size, so its top digit fills any width.
    pub spreads: bool,
}

impl Form {
    pub fn unknown(unknown: Unknown) -> Self {
        if unknown.x.is_zero() && unknown.z.is_zero() { Self::Plain } else { Self::Unknown(Box::new(unknown)) }
    }
}

impl Unknown {
    pub fn resized(&self, width: u32, signed: bool) -> Self {
        let resize =
            |mask: &Bits| if signed || self.spreads { mask.sign_extend(width) } else { mask.zero_extend(width) };
        Self { x: resize(&self.x), z: resize(&self.z), spreads: false }
    }
}

impl Operand {
    /// Its form once it has been assigned to a type.
    fn form_as(&self, ty: &Type) -> Form {
        match &self.node {
            Node::Constant(constant) if ty.is_packed() => match &constant.form {
                Form::Unknown(unknown) => Form::unknown(unknown.resized(ty.width(), self.ty.is_signed())),
                Form::Text if ty.width() == self.ty.width() => Form::Text,
                _ => Form::Plain,
            },
            _ => Form::Plain,
        }
    }
}

impl Elaborator<'_> {
    /// A constant of its self-determined type.
    pub fn constant(&mut self, expr: &ast::Expr) -> Result<Constant> {
        let mut described = (Type::Void, Form::Plain);
        let value = self.evaluate(expr.span, |this| {
            let operand = this.operand(expr)?;
            described = (operand.ty.clone(), operand.form_as(&operand.ty));
            Ok(operand.finish())
        })?;
        Ok(Constant { ty: described.0, value, form: described.1 })
    }

    /// A constant that is assigned to a type.
    pub fn constant_of(&mut self, expr: &ast::Expr, ty: &Type) -> Result<Constant> {
        let mut form = Form::Plain;
        let value = self.evaluate(expr.span, |this| {
            let operand = this.operand_for(expr, Some(ty))?;
            form = operand.form_as(ty);
            this.convert(operand, ty, expr.span)
        })?;
        Ok(Constant { ty: ty.clone(), value, form })
    }

    /// A size, a bound or a count.
    pub fn constant_integer(&mut self, expr: &ast::Expr) -> Result<i64> {
        if let ExprKind::Int(IntLiteral { bits: IntBits::Small(value @ ..0x8000_0000), width: 32.., .. }) = expr.kind {
            return Ok(value as i64);
        }
        let constant = self.constant(expr)?;
        let value = match &constant.value {
            Value::Bits(bits) if constant.ty.is_signed() => bits.to_i64(),
            Value::Bits(bits) => bits.to_u64().and_then(|value| value.try_into().ok()),
            Value::Real(value) => Some(value.round() as i64),
            _ => return error(expr.span, format!("an integer is needed here, not a {}", constant.ty)),
        };
        value.map_or_else(|| error(expr.span, "this number is too large for a size or a bound"), Ok)
    }

    pub fn constant_condition(&mut self, expr: &ast::Expr) -> Result<bool> {
        let value = self.evaluate(expr.span, |this| this.condition(expr))?;
        Ok(value.as_bits().is_some_and(|bit| !bit.is_zero()))
    }

    /// Lowers an expression that may read no variable, and runs it.
    pub fn evaluate(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Result<ir::Expr>) -> Result<Value> {
        let (expr, frame) = self.framed(Mode::Constant, lower)?;
        if let ir::ExprKind::Const(value) = expr.kind {
            return Ok(value);
        }
        evaluate_constant(&expr, &frame.locals, self.subroutines.for_constants()).or_else(|failure| {
            let diagnostic =
                Diagnostic::error(span, format!("this constant cannot be worked out: {}", failure.message));
            fail(
                match failure.location.filter(|&location| {
                    Location { column: 0, ..location } != Location { column: 0, ..self.location(span) }
                }) {
                    Some(location) => diagnostic.help(format!("it stopped at {}", self.design.describe(location))),
                    None => diagnostic,
                },
            )
        })
    }

    /// A call of a builtin with values for all its arguments, folded if they are constant.
    pub fn builtin(
        &mut self,
        ty: ir::Type,
        callee: Builtin,
        arguments: impl IntoIterator<Item = ir::Expr>,
        span: Span,
    ) -> ir::Expr {
        let arguments: Vec<_> = arguments.into_iter().collect();
        // What repeats or resizes could be vast, and is better made when it is needed.
        let grows = matches!(callee, Builtin::Repeat | Builtin::Resize);
        let folds = callee.is_pure() && !grows && ty != ir::Type::unit() && arguments.iter().all(build::is_constant);
        let call = ir::Expr::builtin(ty, callee, arguments, self.location(span));
        match folds.then(|| evaluate_constant(&call, &[], &[])) {
            Some(Ok(value)) => ir::Expr::constant(call.ty, value),
            _ => call,
        }
    }
}

/// An element or a field of a constant, without a copy of the rest.
pub(super) fn item_of(whole: &Operand, position: u64, ty: &Type) -> Option<Operand> {
    let Node::Constant(constant) = &whole.node else { return None };
    let Value::Items(items) = &constant.value else { return None };
    let value = items.get(usize::try_from(position).ok()?)?.clone();
    Some(Operand::constant(Rc::new(Constant { ty: ty.clone(), value, form: Form::Plain })))
}
