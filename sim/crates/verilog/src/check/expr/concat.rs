//! Concatenation, replication and streaming, of vectors, strings and arrays.

use fud3_sim_verilog_syntax::{Lint, ast};
use fud3_source::Span;

use super::{alone, constant, convert, operand_for, pattern};
use crate::check::Context;
use crate::check::declare::data_type::{self, check_width};
use crate::error::{Result, Rule};
use crate::typed::{Expr, ExprKind, Notation, Stream, Type, Value};

pub fn concatenation<'a>(cx: Context<'a>, parts: &'a [ast::Expr], target: Option<&Type>, span: Span) -> Result<Expr> {
    match target {
        Some(ty @ Type::Associative(..)) if parts.is_empty() => {
            Ok(Expr::constant(ty.clone(), Value::default_of(ty), span))
        }
        Some(Type::Associative(..)) => Rule::Type.fail(span, "a concatenation cannot make an associative array"),
        Some(ty) if let Some(element) = ty.element() => of_elements(cx, parts, ty, element, span),
        _ => with_bits(join(cx, parts, target.is_some_and(Type::is_text), span)?),
    }
}

pub fn replication<'a>(
    cx: Context<'a>,
    count: &'a ast::Expr,
    parts: &'a [ast::Expr],
    target: Option<&Type>,
    span: Span,
) -> Result<Expr> {
    with_bits(replicate(cx, count, parts, target.is_some_and(Type::is_text), span)?)
}

fn with_bits(whole: Expr) -> Result<Expr> {
    if whole.ty == Type::Void {
        let message =
            "this has no bits: a replication of zero may only stand in a concatenation beside something wider";
        return Rule::Range.fail(whole.span, message);
    }
    Ok(whole)
}

/// Its type is `void` if the parts are all replications of nothing.
fn join<'a>(cx: Context<'a>, syntax: &'a [ast::Expr], as_text: bool, span: Span) -> Result<Expr> {
    let mut parts = cx.all(syntax.iter().map(|it| part(cx, it, as_text, syntax.len() > 1)))?;
    parts.retain(|part| part.ty != Type::Void || part.has_side_effects());
    if as_text || parts.iter().any(|part| part.ty.is_text()) {
        let texts =
            parts.into_iter().filter(|part| part.ty != Type::Void).map(|it| convert::implicit(cx, it, &Type::Text));
        return Ok(constant::fold(cx, Expr::new(Type::Text, ExprKind::Concat(texts.collect()), span)));
    }
    let ty = match check_width(parts.iter().map(|part| u64::from(part.ty.width())).sum(), span)? {
        0 => Type::Void,
        width => Type::vector(width, false).with_two_states(parts.iter().all(|part| part.ty.is_two_state())),
    };
    let is_literal = parts.iter().all(|part| part.notation() == Some(Notation::Text));
    Ok(folded(cx, Expr::new(ty, ExprKind::Concat(parts), span), is_literal))
}

/// What is made only of string literals is one too.
fn folded(cx: Context, whole: Expr, is_literal: bool) -> Expr {
    let whole = constant::fold(cx, whole);
    match whole.as_constant() {
        Some(constant) if is_literal => {
            Expr::literal(whole.ty.clone(), constant.value.clone(), Notation::Text, whole.span)
        }
        _ => whole,
    }
}

fn part<'a>(cx: Context<'a>, syntax: &'a ast::Expr, as_text: bool, has_neighbour: bool) -> Result<Expr> {
    let span = syntax.span;
    match &syntax.kind {
        ast::ExprKind::Replicate(count, inner) => return replicate(cx, count, inner, as_text, span),
        ast::ExprKind::Concat(inner) => return join(cx, inner, as_text, span),
        ast::ExprKind::Int(literal) if !literal.sized && has_neighbour => {
            let message = format!("this number has no size, so it takes {} bits of the concatenation", literal.width);
            cx.lint(Lint::WidthConcat.at(span, message));
        }
        _ => {}
    }
    let part = alone(cx, syntax)?;
    match &part.ty {
        Type::Packed(_) | Type::Text => Ok(part),
        ty => Rule::Type.fail(span, format!("a {ty} cannot be part of a concatenation")),
    }
}

fn replicate<'a>(
    cx: Context<'a>,
    count: &'a ast::Expr,
    parts: &'a [ast::Expr],
    as_text: bool,
    span: Span,
) -> Result<Expr> {
    let (count, part) = cx.both(alone(cx, count), join(cx, parts, false, span))?;
    let is_literal = part.notation() == Some(Notation::Text);
    // Only a string may be repeated a number of times that is not constant.
    if part.ty.is_text() || ((is_literal || as_text) && !constant::is_constant(cx, &count)) {
        let count = convert::convert(cx, count, &Type::int())?;
        let part = convert::convert(cx, part, &Type::Text)?;
        return Ok(constant::fold(cx, Expr::new(Type::Text, ExprKind::Replicate(count.into(), part.into()), span)));
    }
    constant::refuse_real(cx, &count);
    let times = constant::integer_of(cx, &count)?;
    let ty = match times {
        0 => Type::Void,
        1.. => {
            let width = (times as u64).saturating_mul(part.ty.width().into());
            Type::vector(check_width(width, span)?, false).with_two_states(part.ty.is_two_state())
        }
        _ => return Rule::Range.fail(count.span, format!("a value cannot be repeated {times} times")),
    };
    let part = if times == 0 { part } else { with_bits(part)? };
    Ok(folded(
        cx,
        Expr::new(ty, ExprKind::Replicate(Expr::int(times, count.span).into(), part.into()), span),
        is_literal,
    ))
}

/// `{a, b}` for an unpacked array: each part is an element, or an array of them (IEEE 1800-2017 10.10).
fn of_elements<'a>(cx: Context<'a>, syntax: &'a [ast::Expr], ty: &Type, element: &Type, span: Span) -> Result<Expr> {
    let queue = Type::queue_of(element.clone());
    let is_array = |part: &Expr| part.ty.unpacked_dimensions() > element.unpacked_dimensions();
    let parts = cx.all(syntax.iter().map(|syntax| {
        let is_empty = matches!(&syntax.kind, ast::ExprKind::Concat(inner) if inner.is_empty());
        let part = operand_for(cx, syntax, Some(if is_empty { &queue } else { element }))?;
        match part.ty.element() {
            _ if !is_array(&part) => convert::assign(cx, part, element),
            Some(own)
                if own.is_packed() && own.width() == element.width() && !matches!(part.ty, Type::Associative(..)) =>
            {
                Ok(part)
            }
            _ => convert::check_assignable(&part.ty, &queue, part.span).map(|()| part),
        }
    }))?;
    if !parts.iter().any(is_array) {
        return pattern::array_of(parts, ty, span);
    }
    let length =
        |part: &Expr| if is_array(part) { part.ty.dimension().map(|(_, range)| range.size()) } else { Some(1) };
    if let (Type::Array(_, range), Some(given)) = (ty, parts.iter().map(length).sum::<Option<u64>>())
        && range.size() != given
    {
        return Rule::Type.fail(span, format!("the array has {} elements, and {given} are given", range.size()));
    }
    let runs = parts.into_iter().map(|part| {
        if is_array(&part) {
            return convert::implicit(cx, part, &queue);
        }
        constant::fold(cx, Expr::new(queue.clone(), ExprKind::Items(vec![part]), span))
    });
    Ok(Expr::new(queue.clone(), ExprKind::Concat(runs.collect()), span))
}

/// `{<< size {items}}`, as a value or as a target (IEEE 1800-2017 11.4.14).
pub fn stream<'a>(cx: Context<'a>, syntax: &'a ast::Stream, span: Span) -> Result<Expr> {
    let (items, size) = cx.both(cx.all(syntax.items.iter().map(|item| alone(cx, item))), slice_size(cx, syntax))?;
    let widths = cx.all(items.iter().map(|item| convert::stream_width(&item.ty, item.span)))?;
    let ty = match widths.into_iter().map(|width| width.map(u64::from)).sum() {
        Some(0) => return Rule::Range.fail(span, "a stream needs something in it"),
        Some(width) => Type::vector(check_width(width, span)?, false),
        None => Type::queue_of(Type::BIT),
    };
    let stream = Stream { reversed: syntax.reversed.then_some(size), items };
    Ok(Expr::new(ty, ExprKind::Stream(stream.into()), span))
}

fn slice_size<'a>(cx: Context<'a>, stream: &'a ast::Stream) -> Result<u32> {
    let Some(size) = &stream.slice else { return Ok(1) };
    let bits = match data_type::as_type(cx, size)? {
        Some(ty) => convert::stream_width(&ty, size.span)?.map_or(0, i64::from),
        None => constant::integer(cx, size)?,
    };
    if bits < 1 {
        return Rule::Range.fail(size.span, format!("a stream cannot be cut into slices of {bits} bits"));
    }
    check_width(bits as u64, size.span)
}
