//! Expressions.
//!
//! Widths and signs take two walks (IEEE 1800-2017 11.6 and 11.8). The first, here, goes up the syntax and gives an
//! [`Operand`] with its self-determined type. The second, in `operand`, carries the context's type back down.

mod cast;
mod concat;
mod constant;
mod convert;
mod matching;
mod name;
mod open_stream;
mod operand;
mod operator;
mod pattern;
mod select;
mod stream;

use fud3_sim_ir::{self as ir, Bits};
use fud3_sim_verilog_syntax::ast::{self, ExprKind, Fill, IntBits};

pub(crate) use constant::{Constant, Form, Unknown};
pub(crate) use matching::{Context, Wildcards};
pub(crate) use name::Meaning;
pub(crate) use operand::{Node, Operand};
pub(crate) use select::{array_position, ordered_key, packed_element};

use crate::build;
use crate::declare::check_width;
use crate::elaborator::Elaborator;
use crate::error::{Result, error, unsupported};
use crate::types::Type;

impl Elaborator<'_> {
    pub fn operand(&mut self, expr: &ast::Expr) -> Result<Operand> {
        self.operand_for(expr, None)
    }

    /// `target` is the type that the value is assigned to. A pattern has none of its own.
    pub fn operand_for(&mut self, expr: &ast::Expr, target: Option<&Type>) -> Result<Operand> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Int(literal) => Ok(integer(literal)),
            ExprKind::Fill(fill) => Ok(Operand::fill(*fill)),
            ExprKind::Real(value) => Ok(Operand::real(*value)),
            ExprKind::Time(value, unit) => Ok(Operand::real(self.time_literal(*value, *unit))),
            ExprKind::Str(text) => check_width(8 * text.len() as u64, span).map(|_| Operand::string_literal(text)),
            ExprKind::Name(_)
            | ExprKind::Scoped(..)
            | ExprKind::Root
            | ExprKind::Member(..)
            | ExprKind::Index(..)
            | ExprKind::Slice(_)
            | ExprKind::Type(_) => {
                let meaning = self.meaning(expr)?;
                self.value_of(meaning, span)
            }
            ExprKind::Dollar => match self.frame.last_index.clone() {
                Some(last) => Ok(Operand::new(Type::int(), last)),
                None => error(span, "`$` stands only for the last index of a queue, or for an open bound"),
            },
            ExprKind::Null => match target {
                Some(ty @ Type::Dynamic(_)) => Ok(Operand::new(ty.clone(), build::zero(ty.lower()))),
                _ => unsupported(span, "`null`"),
            },
            ExprKind::Unary(op, operand) => {
                let operand = self.operand(operand)?;
                self.unary(*op, operand, span)
            }
            ExprKind::Binary(op, left, right) => self.binary_syntax(*op, left, right, span),
            ExprKind::Conditional(_) => self.conditional(expr, target),
            ExprKind::Concat(parts) => self.concatenation(parts, target, span),
            ExprKind::Replicate(count, parts) => self.replication(count, parts, span),
            ExprKind::Stream(stream) => self.stream(stream, target, span),
            ExprKind::Inside(value, set) => self.inside(value, set),
            ExprKind::Call(call) => self.call(call, span),
            ExprKind::SystemCall(name, args) => self.system_call(*name, args, span),
            ExprKind::Cast(target, value) => self.cast(target, value),
            ExprKind::SignCast(signed, value) => self.sign_cast(*signed, value),
            ExprKind::Pattern(pattern) => self.pattern(pattern, target, span),
            ExprKind::NewArray(size, initial) => self.new_array(size, initial.as_deref(), target, span),
            ExprKind::Assign(op, target, value) => self.assignment_expression(*op, target, value),
            ExprKind::Step(op, target) => self.step_expression(*op, target),
        }
    }

    /// The value that an assignment to this type takes.
    pub fn assigned(&mut self, expr: &ast::Expr, ty: &Type) -> Result<ir::Expr> {
        let operand = self.operand_for(expr, Some(ty))?;
        self.convert(operand, ty, expr.span)
    }

    /// An operand that must be integral.
    pub fn integral(&mut self, expr: &ast::Expr) -> Result<Operand> {
        let operand = self.operand(expr)?;
        self.rounded(operand, expr.span)
    }

    /// One bit: whether the value is other than zero.
    pub fn condition(&mut self, expr: &ast::Expr) -> Result<ir::Expr> {
        let operand = self.operand(expr)?;
        self.truth(operand, expr.span)
    }

    /// In the current time unit, rounded to the current precision.
    fn time_literal(&self, value: f64, unit: i8) -> f64 {
        let timescale = self.timescale();
        let scale = |value: f64, exponent: i8| match 10f64.powi(exponent.abs().into()) {
            factor if exponent < 0 => value / factor,
            factor => value * factor,
        };
        scale(scale(value, unit - timescale.precision).round(), timescale.precision - timescale.unit)
    }
}

fn integer(literal: &ast::IntLiteral) -> Operand {
    let (width, ty) = (literal.width, Type::vector(literal.width, literal.signed));
    match &literal.bits {
        IntBits::Small(value) => Operand::new(ty, ir::Expr::number(width, *value)),
        IntBits::General(bits) => {
            let [value, x, z] = [&bits.ones, &bits.x, &bits.z].map(|words| Bits::from_words(width, words));
            let form = Form::unknown(Unknown { x, z, spreads: !literal.sized });
            Operand::constant(Constant { ty, value: ir::Value::Bits(value), form })
        }
    }
}

impl Operand {
    pub fn real(value: f64) -> Self {
        Self::new(Type::Real, ir::Expr::real(value))
    }

    fn string_literal(text: &[u8]) -> Self {
        let width = 8 * text.len().max(1) as u32;
        let value = ir::Value::Bits(Bits::from_bytes(width, text));
        Self::constant(Constant { ty: Type::vector(width, false), value, form: Form::Text })
    }

    fn fill(fill: Fill) -> Self {
        let [x, z] = [Fill::X, Fill::Z].map(|kind| Bits::from_bool(fill == kind));
        match fill {
            Fill::Zero | Fill::One => Self::of(Type::BIT, Node::Fill(fill == Fill::One)),
            Fill::X | Fill::Z => {
                let form = Form::unknown(Unknown { x, z, spreads: true });
                Self::constant(Constant { ty: Type::BIT, value: ir::Value::Bits(Bits::zero(1)), form })
            }
        }
    }
}
