//! Selects of bits, elements and members.

use fud3_sim_verilog_syntax::ast::{self, Ident, SliceKind};
use fud3_source::Span;

use super::{constant, operator};
use crate::check::declare::data_type;
use crate::check::{Context, call};
use crate::error::{Result, Rule};
use crate::limits;
use crate::typed::{BinaryOp, Expr, ExprKind, Range, Shape, Slice, Type};

/// `base[index]`.
pub fn index<'a>(cx: Context<'a>, base: Expr, index: &'a ast::Expr, span: Span) -> Result<Expr> {
    refuse_scalar(cx, &base, span)?;
    let index = match &base.ty {
        Type::Packed(_) | Type::Array(..) => index_value(cx, index)?,
        Type::Dynamic(_) | Type::Queue(..) | Type::Text => index_value(inside_list(cx, &base), index)?,
        Type::Associative(_, key) => constant::fold(cx, super::assigned(cx, index, key)?),
        ty => return Rule::Type.fail(index.span, format!("a {ty} cannot be indexed")),
    };
    Ok(element(cx, base, index, span))
}

/// A variable without a range has no bits to select (IEEE 1800-2017 11.5.1).
fn refuse_scalar(cx: Context, base: &Expr, span: Span) -> Result<()> {
    if base.variable().is_some() && base.ty.packed().is_some_and(|packed| packed.shape == Shape::Scalar) {
        return Rule::Type
            .fail(span, format!("`{}` is a single bit, so nothing can be selected from it", cx.text(base.span)));
    }
    Ok(())
}

/// The base is something that has elements.
pub fn element(cx: Context, base: Expr, index: Expr, span: Span) -> Expr {
    let ty = base.ty.indexed().unwrap_or(Type::Void);
    constant::fold(cx, Expr::new(ty, ExprKind::Element(constant::fold(cx, base).into(), index.into()), span))
}

/// Bits of any vector, counted from its right end.
pub fn bits(cx: Context, whole: Expr, offset: u32, count: u32) -> Expr {
    let span = whole.span;
    let flat = Type::vector(whole.ty.width(), false);
    let base = match whole.variable() {
        None if !matches!(whole.kind, ExprKind::Concat(_)) => Expr::new(flat, ExprKind::Cast(whole.into()), span),
        _ => Expr { ty: flat, ..whole },
    };
    let slice = Slice { base: constant::fold(cx, base), index: Expr::int(offset.into(), span), first: 0, count };
    constant::fold(cx, Expr::new(Type::vector(count, false), ExprKind::Slice(slice.into()), span))
}

/// Makes `$` the last index of a list.
fn inside_list<'a>(cx: Context<'a>, list: &Expr) -> Context<'a> {
    Context { indexed: Some(cx.compilation.arenas.exprs.alloc(list.clone())), ..cx }
}

fn index_value<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Expr> {
    let index = super::alone(cx, syntax)?;
    match &index.ty {
        Type::Packed(_) => Ok(index),
        Type::Real => Rule::Type.fail(syntax.span, "an index cannot be a real; cast it, as in `int'(x)`"),
        ty => Rule::Type.fail(syntax.span, format!("an integral value is needed here, not a {ty}")),
    }
}

/// `base[left:right]`, `base[left+:right]` or `base[left-:right]`.
pub fn slice<'a>(cx: Context<'a>, base: Expr, syntax: &'a ast::Slice, span: Span) -> Result<Expr> {
    if let Some(element) = base.ty.list_element() {
        let ty = Type::queue_of(element.clone());
        let [first, last] = list_bounds(inside_list(cx, &base), syntax, span)?;
        return Ok(Expr::new(ty, ExprKind::Sublist(Box::new([base, first, last])), span));
    }
    refuse_scalar(cx, &base, span)?;
    let Some((element, declared)) = base.ty.dimension() else {
        return Rule::Type.fail(span, format!("a {} cannot be sliced", base.ty));
    };
    let (index, first, count) = part(cx, syntax, declared, span)?;
    let ty = if base.ty.is_packed() {
        data_type::packed_array(element, Range::down_from(count), span)?
    } else if u64::from(count) > limits::ITEMS {
        return Rule::Limit.fail(span, format!("a slice of an array may have at most {} elements", limits::ITEMS));
    } else if declared.descends() {
        Type::Array(element.into(), Range::down_from(count))
    } else {
        Type::Array(element.into(), Range { left: 0, right: count as i32 - 1 })
    };
    let slice = Slice { base: constant::fold(cx, base), index, first, count };
    Ok(constant::fold(cx, Expr::new(ty, ExprKind::Slice(slice.into()), span)))
}

/// An index, how far from that the lowest selected index is, and how many are selected.
fn part<'a>(cx: Context<'a>, slice: &'a ast::Slice, declared: Range, span: Span) -> Result<(Expr, i64, u32)> {
    if slice.kind == SliceKind::Range {
        let bound = |syntax| {
            let value = super::operand(cx, syntax)?;
            constant::refuse_real(cx, &value);
            data_type::as_bound(constant::integer_of(cx, &value)?, syntax.span)
        };
        let (left, right) = cx.both(bound(&slice.left), bound(&slice.right))?;
        let range = Range { left, right };
        let mut low = i64::from(range.low());
        if (range.ascends() && declared.descends()) || (range.descends() && declared.ascends()) {
            let message = format!("{range} runs the other way from the declared {declared}");
            cx.lint(fud3_sim_verilog_syntax::Lint::NonStd.error(span, message));
            // As in Verilator, the right bound is still the least significant bit.
            low = if declared.descends() { right.into() } else { i64::from(right) + 1 - range.size() as i64 };
        }
        return Ok((Expr::int(low, span), 0, range.size().min(i32::MAX as u64) as u32));
    }
    let count = index_value(cx, &slice.right).and_then(|count| constant::integer_of(cx, &count));
    let (index, count) = cx.both(index_value(cx, &slice.left), count)?;
    if !(1..=limits::WIDTH as i64).contains(&count) {
        return Rule::Range.fail(slice.right.span, format!("a select cannot be {count} wide"));
    }
    Ok((index, if slice.kind == SliceKind::Up { 0 } else { 1 - count }, count as u32))
}

fn list_bounds<'a>(cx: Context<'a>, slice: &'a ast::Slice, span: Span) -> Result<[Expr; 2]> {
    let bound = |syntax| super::assigned(cx, syntax, &Type::int());
    let (left, right) = cx.both(bound(&slice.left), bound(&slice.right))?;
    let reach = |op, count| {
        let distance = operator::binary(cx, BinaryOp::Sub, count, Expr::int(1, span), span)?;
        operator::binary(cx, op, left.clone(), distance, span)
    };
    Ok(match slice.kind {
        SliceKind::Range => [left, right],
        SliceKind::Up => [left.clone(), reach(BinaryOp::Add, right)?],
        SliceKind::Down => [reach(BinaryOp::Sub, right)?, left],
    })
}

/// `base.name`: a member, or a method without its parentheses.
pub fn member(cx: Context, base: Expr, name: Ident, span: Span) -> Result<Expr> {
    let text = cx.name(name.name);
    let Some(record) = base.ty.record() else { return call::method::call(cx, base, name, &[], None, span) };
    let Some(position) = record.position(text) else {
        let missing = Rule::Type.at(name.span, format!("this struct has no field `{text}`"));
        return Err(missing.suggest(text, record.fields.iter().map(|field| &field.name)).into());
    };
    let ty = base.ty.member(position);
    Ok(constant::fold(cx, Expr::new(ty, ExprKind::Member(constant::fold(cx, base).into(), position), span)))
}
