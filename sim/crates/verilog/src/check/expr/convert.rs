//! The conversions that an assignment makes by itself, and casts (IEEE 1800-2017 6.22 and 6.24).

use fud3_sim_ir::Bits;
use fud3_sim_verilog_syntax::{Lint, ast};
use fud3_source::Span;

use super::constant;
use crate::check::declare::data_type::{self, check_width};
use crate::check::{Context, class};
use crate::error::{Result, Rule, unsupported};
use crate::limits;
use crate::typed::{Expr, ExprKind, Notation, Type, Value};

pub fn is_assignable(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Packed(_) | Type::Real, Type::Packed(_) | Type::Real) | (Type::Packed(_), Type::Text) => true,
        (Type::Void, _) => false,
        _ if *from == Type::MESSAGE || *to == Type::MESSAGE => true,
        (Type::Handle(from), Type::Handle(to)) => from.fits(to),
        (Type::Associative(..), _) | (_, Type::Associative(..)) => from.is_equivalent(to),
        (Type::Array(_, a), Type::Array(_, b)) if a.size() != b.size() => false,
        _ => match (from.element(), to.element()) {
            (Some(from), Some(to)) if from.element().is_some() || from.is_handle() => is_assignable(from, to),
            (Some(from), Some(to)) => from.is_equivalent(to),
            _ => from == to,
        },
    }
}

pub fn check_assignable(from: &Type, to: &Type, span: Span) -> Result<()> {
    if is_assignable(from, to) {
        return Ok(());
    }
    let error = Rule::Type.at(span, format!("a {from} cannot be assigned to a {to}"));
    Err(match (from, to) {
        (Type::Text, Type::Packed(_)) => error.help("cast the string to the vector's type"),
        _ if from.to_string() == to.to_string() => {
            error.help(format!("they are `{}` and `{}`", from.spelling(), to.spelling()))
        }
        _ => error,
    }
    .into())
}

/// As [`convert`], and an enum takes only its own values.
pub fn assign(cx: Context, value: Expr, to: &Type) -> Result<Expr> {
    if to.enumeration().is_some() && !is_of_enum(&value, to) {
        let kind = if value.ty.enumeration().is_some() { "belongs to another enum" } else { "is no enum" };
        cx.lint(Lint::EnumValue.error(value.span, format!("this {kind}, so assigning it to this enum needs a cast")));
    }
    convert(cx, value, to)
}

/// Whether each arm is the enum, or a don't-care. A stream needs no cast.
fn is_of_enum(value: &Expr, ty: &Type) -> bool {
    match &value.kind {
        ExprKind::Conditional(arms, last) => {
            arms.iter().map(|(_, arm)| arm).chain([&**last]).all(|it| is_of_enum(it, ty))
        }
        ExprKind::Stream(_) => true,
        _ => value.ty.enumeration() == ty.enumeration() || value.as_logic().is_some_and(|bits| bits.known().is_none()),
    }
}

/// The value that an assignment to this type takes.
pub fn convert(cx: Context, value: Expr, to: &Type) -> Result<Expr> {
    let value = class::object::null_as(value, to);
    class::event::need_handles_for(cx, to);
    if matches!(value.kind, ExprKind::Stream(_)) && !to.is_real() {
        return pour(cx, value, to);
    }
    if let Some(bytes) = value.as_literal_text().and_then(|text| bytes_of(&text, to)) {
        return Ok(Expr::constant(to.clone(), bytes, value.span));
    }
    // Other simulators take a string for a vector where it is a constant, or what a system function gives.
    let is_fresh = matches!(value.kind, ExprKind::Constant(_) | ExprKind::System(_));
    if !(value.ty.is_text() && to.is_packed() && is_fresh) {
        check_assignable(&value.ty, to, value.span)?;
    }
    Ok(implicit(cx, value, to))
}

/// Converts between types that are known to allow it. A conversion of one vector to another is never folded, so that
/// the lints can see it.
pub fn implicit(cx: Context, value: Expr, to: &Type) -> Expr {
    if value.ty == *to {
        return constant::fold(cx, value);
    }
    let is_of_vectors = value.ty.is_packed() && to.is_packed();
    let is_widened = value.ty.width() < to.width() && value.ty.is_packed();
    let span = value.span;
    let value = if is_widened { value } else { constant::fold(cx, value) };
    let converted = Expr::new(to.clone(), ExprKind::Convert(value.into()), span);
    if is_of_vectors { converted } else { constant::fold(cx, converted) }
}

/// A string literal as an unpacked array of bytes, from the left.
fn bytes_of(text: &[u8], to: &Type) -> Option<Value> {
    let length = match to {
        Type::Array(_, range) if range.size() <= limits::ITEMS => range.size() as usize,
        Type::Dynamic(_) | Type::Queue(..) => text.len(),
        _ => return None,
    };
    to.element().filter(|element| element.width() == 8)?;
    let padded = text.iter().copied().chain(std::iter::repeat(0)).take(length);
    Some(Value::Items(padded.map(|byte| Bits::from_u64(8, byte.into()).into()).collect()))
}

/// A stream fills its target from the left (IEEE 1800-2017 11.4.14).
fn pour(cx: Context, stream: Expr, to: &Type) -> Result<Expr> {
    let span = stream.span;
    if let Some(room) = stream_width(to, span)?
        && stream.ty.width() > room
    {
        return Rule::Type.fail(span, format!("a stream of {} bits does not fit in {room}", stream.ty.width()));
    }
    Ok(constant::fold(cx, Expr::new(to.clone(), ExprKind::BitCast(stream.into()), span)))
}

/// The bits of a type that can be streamed, if their number is fixed.
pub fn stream_width(ty: &Type, span: Span) -> Result<Option<u32>> {
    let fixed = |part: &Type| match stream_width(part, span)? {
        Some(width) => Ok(u64::from(width)),
        None => unsupported(span, &format!("streaming a {part} inside a {ty}")),
    };
    let width = match ty {
        Type::Packed(packed) => packed.width.into(),
        Type::Array(element, range) => fixed(element)? * range.size(),
        Type::Record(record) => record.fields.iter().map(|field| fixed(&field.ty)).sum::<Result<_>>()?,
        Type::Text => return Ok(None),
        Type::Dynamic(element) | Type::Queue(element, _) => return stream_width(element, span).map(|_| None),
        Type::Associative(..) => return unsupported(span, &format!("streaming a {ty}")),
        Type::Real | Type::Event | Type::Handle(_) | Type::Void => {
            return Rule::Type.fail(span, format!("a {ty} is not a stream of bits"));
        }
    };
    if width == 0 {
        return Rule::Type.fail(span, "this has no bits to stream");
    }
    check_width(width, span).map(Some)
}

/// `target'(value)`, where the target is a type or a size.
pub fn cast<'a>(cx: Context<'a>, target: &'a ast::Expr, value: &'a ast::Expr, span: Span) -> Result<Expr> {
    if let Some(ty) = data_type::as_type(cx, target)? {
        return match ty {
            Type::Void => Ok(Expr::new(Type::Void, ExprKind::Cast(super::alone(cx, value)?.into()), span)),
            _ => explicit(cx, super::operand_for(cx, value, Some(&ty))?, &ty, span),
        };
    }
    let (width, value) = cx.both(constant::integer(cx, target), super::operand(cx, value))?;
    if width < 1 {
        return Rule::Range.fail(target.span, format!("a value cannot be cast to {width} bits"));
    }
    if !value.ty.is_packed() {
        return Rule::Type
            .fail(value.span, format!("only an integral value can be cast to a size, not a {}", value.ty));
    }
    let ty = Type::vector(check_width(width as u64, target.span)?, value.ty.is_signed());
    let ty = ty.with_two_states(value.ty.is_two_state());
    Ok(Expr::new(ty, ExprKind::Cast(value.into()), span))
}

pub fn explicit(cx: Context, value: Expr, to: &Type, span: Span) -> Result<Expr> {
    let value = class::object::null_as(value, to);
    let is_bytes = value.notation() == Some(Notation::Text) && to.element().is_some_and(|it| it.width() == 8);
    if matches!(value.kind, ExprKind::Stream(_)) || is_bytes {
        return convert(cx, value, to);
    }
    let kind = if is_assignable(&value.ty, to) || (value.ty.is_text() && to.is_packed()) {
        ExprKind::Cast(value.into())
    } else {
        match (stream_width(&value.ty, value.span)?, stream_width(to, span)?) {
            (Some(given), Some(wanted)) if given != wanted => {
                return Rule::Type.fail(value.span, format!("{given} bits cannot be cast to a type of {wanted} bits"));
            }
            _ => ExprKind::BitCast(value.into()),
        }
    };
    Ok(constant::fold(cx, Expr::new(to.clone(), kind, span)))
}

pub fn sign_cast<'a>(cx: Context<'a>, signed: bool, value: &'a ast::Expr, span: Span) -> Result<Expr> {
    let value = super::alone(cx, value)?;
    if !value.ty.is_packed() {
        return Rule::Type.fail(value.span, format!("only an integral value has a sign to change, not a {}", value.ty));
    }
    let ty = Type::vector(value.ty.width(), signed).with_two_states(value.ty.is_two_state());
    Ok(Expr::new(ty, ExprKind::Cast(value.into()), span))
}
