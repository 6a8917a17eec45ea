//! Checks expressions, from the leaves up, and gives each its self-determined type.

mod concat;
pub(super) mod constant;
pub(super) mod convert;
pub(super) mod matching;
pub(super) mod name;
pub(super) mod operator;
mod pattern;
pub(super) mod select;
pub(super) mod target;

use fud3_sim_ir::Bits;
use fud3_sim_verilog_syntax::ast::{self, Fill, IntBits};
use fud3_source::Span;

use super::declare::data_type::check_width;
use super::{Context, call, class};
use crate::error::{Result, Rule};
use crate::typed::{BinaryOp, Expr, ExprKind, Logic, Notation, Type, Value};

/// An operand, which what stands around it may still widen.
pub(super) fn operand<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Expr> {
    operand_for(cx, syntax, None)
}

/// `target` is the type that the value is assigned to. A pattern has none of its own.
pub(super) fn operand_for<'a>(cx: Context<'a>, syntax: &'a ast::Expr, target: Option<&Type>) -> Result<Expr> {
    use ast::ExprKind as Syntax;
    let span = syntax.span;
    let expr = match &syntax.kind {
        Syntax::Int(literal) => integer(literal, span),
        Syntax::Fill(digit) => fill(*digit, span),
        Syntax::Real(value) => Expr::constant(Type::Real, Value::Real(*value), span),
        Syntax::Time(value, unit) => Expr::constant(Type::Real, Value::Real(time(cx, *value, *unit)), span),
        Syntax::Str(text) => check_width(8 * text.len() as u64, span).map(|_| Expr::string_literal(text, span))?,
        Syntax::Name(_)
        | Syntax::InClass(..)
        | Syntax::Specialized(..)
        | Syntax::Scoped(..)
        | Syntax::Root
        | Syntax::Member(..)
        | Syntax::Index(..)
        | Syntax::Slice(_)
        | Syntax::Type(_) => name::value_of(cx, name::meaning(cx, syntax)?, span)?,
        Syntax::This => class::random::inline_object(cx).map_or_else(|| class::object::this(cx, span), Ok)?,
        Syntax::Super => return Rule::Class.fail(span, "`super` must be followed by a dot and a member"),
        Syntax::New(it) => class::object::new(cx, it, target, span)?,
        Syntax::Copy(object) => class::object::copy(cx, object, span)?,
        Syntax::Constrained(it) => class::random::constrained(cx, it, span)?,
        Syntax::Dollar => last_index(cx, span)?,
        Syntax::Null => match target {
            Some(ty @ (Type::Dynamic(_) | Type::Handle(_))) => Expr::constant(ty.clone(), Value::default_of(ty), span),
            _ => Expr::constant(Type::CHANDLE, Value::default_of(&Type::CHANDLE), span),
        },
        Syntax::Unary(op, inner) => operator::unary(cx, *op, operand(cx, inner)?, span)?,
        Syntax::Binary(op, left, right) => operator::binary_syntax(cx, *op, left, right, span)?,
        Syntax::Conditional(_) => operator::conditional(cx, syntax, target)?,
        Syntax::Inside(subject, set) => operator::inside(cx, subject, set, span)?,
        Syntax::Concat(parts) => concat::concatenation(cx, parts, target, span)?,
        Syntax::Replicate(count, parts) => concat::replication(cx, count, parts, target, span)?,
        Syntax::Stream(stream) => concat::stream(cx, stream, span)?,
        Syntax::Call(it) => call::value(cx, &it.callee, &it.args, it.with.as_ref(), span)?,
        Syntax::SystemCall(name, args) => call::system::call(cx, cx.name(*name), args, span)?,
        Syntax::Cast(to, value) => convert::cast(cx, to, value, span)?,
        Syntax::SignCast(signed, value) => convert::sign_cast(cx, *signed, value, span)?,
        Syntax::Pattern(it) => pattern::pattern(cx, it, target, span)?,
        Syntax::NewArray(size, first) => pattern::new_array(cx, size, first.as_deref(), target, span)?,
        Syntax::Assign(op, to, value) => target::assignment_expression(cx, *op, to, value, span)?,
        Syntax::Tagged(member, value) => matching::tagged(cx, *member, value.as_deref(), target, span)?,
        Syntax::Predicate(_) => return Rule::Kind.fail(span, "`matches` and `&&&` belong in an `if` or before a `?`"),
        Syntax::Temporal(_) => return Rule::Kind.fail(span, "a value is needed here, not a sequence or an event"),
        Syntax::Step(op, to) => target::step(cx, *op, to, span)?,
    };
    if !expr.ty.is_packed() {
        class::link_pending(cx.compilation);
    }
    Ok(if expr.is_sized_by_context() { expr } else { constant::fold(cx, expr) })
}

/// An expression that nothing around it widens.
pub(super) fn alone<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Expr> {
    operand(cx, syntax).map(|expr| constant::fold(cx, expr))
}

/// The value that an assignment to this type takes.
pub(super) fn assigned<'a>(cx: Context<'a>, syntax: &'a ast::Expr, ty: &Type) -> Result<Expr> {
    convert::assign(cx, operand_for(cx, syntax, Some(ty))?, ty)
}

/// An expression that must be integral. A real is rounded, as where it is a count.
pub(super) fn integral<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Expr> {
    let expr = alone(cx, syntax)?;
    match &expr.ty {
        Type::Packed(_) => Ok(expr),
        Type::Real => Ok(convert::implicit(cx, expr, &Type::vector(64, true))),
        ty => Rule::Type.fail(syntax.span, format!("an integral value is needed here, not a {ty}")),
    }
}

pub(super) fn condition<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Expr> {
    operator::truth(cx, operand(cx, syntax)?)
}

fn integer(literal: &ast::IntLiteral, span: Span) -> Expr {
    let width = literal.width;
    let bits = match &literal.bits {
        IntBits::Small(value) => Bits::from_u64(width, *value).into(),
        IntBits::General(bits) => {
            let [ones, x, z] = [&bits.ones, &bits.x, &bits.z].map(|words| Bits::from_words(width, words));
            Logic::new(ones, x, z)
        }
    };
    let notation = if literal.sized { Notation::Sized } else { Notation::Unsized };
    Expr::literal(Type::vector(width, literal.signed), bits, notation, span)
}

fn fill(digit: Fill, span: Span) -> Expr {
    let [ones, x, z] = [Fill::One, Fill::X, Fill::Z].map(|kind| Bits::from_bool(digit == kind));
    Expr::literal(Type::BIT, Logic::new(ones, x, z), Notation::Fill, span)
}

/// In the current time unit, rounded to the current precision.
fn time(cx: Context, value: f64, unit: i8) -> f64 {
    let timescale = cx.scope.body.timescale();
    let scale = |value: f64, exponent: i8| {
        let factor = 10f64.powi(exponent.abs().into());
        if exponent < 0 { value / factor } else { value * factor }
    };
    scale(scale(value, unit - timescale.precision).round(), timescale.precision - timescale.unit)
}

fn last_index(cx: Context, span: Span) -> Result<Expr> {
    if cx.flags.in_parameter && cx.indexed.is_none() {
        return Ok(Expr::literal(Type::int(), Logic::from_i64(32, i32::MAX.into()), Notation::Unbounded, span));
    }
    let Some(list) = cx.indexed else {
        return Rule::Kind.fail(span, "`$` stands only for the last index of a queue, or for an open bound");
    };
    let size = call::method::size(cx, list.clone(), span);
    Ok(Expr::new(Type::int(), ExprKind::Binary(BinaryOp::Sub, size.into(), Expr::int(1, span).into()), span))
}
