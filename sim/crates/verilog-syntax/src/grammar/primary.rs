//! Operands: literals, names, selections, calls, casts, and whatever is in brackets.

use super::expr::{assignment_op, expr, typical};
use super::path::{at_final_params, at_path, path, specialized};
use super::temporal;
use super::types::{data_type, starts_type};
use crate::Result;
use crate::ast::{
    Arg, Call, Expr, ExprKind, Ident, Pattern, PatternKey, PatternKind, Slice, SliceKind, StepOp, Stream,
};
use crate::parser::Parser;
use crate::token::Kind;

pub(super) fn postfix(p: &mut Parser<'_>) -> Result<Expr> {
    let start = p.token.span;
    let mut expr = primary(p)?;
    loop {
        let is_name = matches!(
            expr.kind,
            ExprKind::Name(_) | ExprKind::Scoped(..) | ExprKind::InClass(..) | ExprKind::Member(..)
        );
        let kind = match p.token.kind {
            Kind::LBracket if !temporal::at_repetition(p) => selection(p, expr)?,
            Kind::Dot => {
                p.bump();
                ExprKind::Member(expr.into(), member_name(p)?)
            }
            Kind::With if p.peek(1) == Kind::LBracket => return Ok(expr),
            Kind::LParen | Kind::With if is_name => call(p, expr)?,
            Kind::Hash if is_name && at_final_params(p) => specialized(p, expr)?,
            Kind::Tick => ExprKind::Cast(expr.into(), cast_operand(p)?),
            Kind::TickBrace if is_name || matches!(expr.kind, ExprKind::Type(_)) => pattern(p, Some(expr))?,
            Kind::PlusPlus | Kind::MinusMinus => {
                let up = p.bump().kind == Kind::PlusPlus;
                ExprKind::Step(if up { StepOp::PostIncrement } else { StepOp::PostDecrement }, expr.into())
            }
            _ => return Ok(expr),
        };
        p.lengthen_chain()?;
        expr = p.node(start, kind);
    }
}

#[inline]
pub(super) fn primary(p: &mut Parser<'_>) -> Result<Expr> {
    let start = p.token.span;
    let kind = match p.token.kind {
        _ if at_path(p) => return path(p),
        Kind::Name => ExprKind::Name(p.word().name),
        Kind::SystemName if let Some(hole) = super::covergroup::hole(p) => {
            p.bump();
            return Ok(hole);
        }
        Kind::Literal => p.literal(),
        Kind::LParen if p.place.in_property => return p.parenthesized(temporal::parenthesized),
        Kind::LParen => return p.parenthesized(within_parentheses),
        _ => rarer_primary(p)?,
    };
    Ok(p.node(start, kind))
}

fn rarer_primary(p: &mut Parser<'_>) -> Result<ExprKind> {
    match p.token.kind {
        Kind::SystemName => system_call(p),
        Kind::LBrace => braces(p),
        Kind::TickBrace => pattern(p, None),
        Kind::Dollar | Kind::Null => Ok(if p.bump().kind == Kind::Dollar { ExprKind::Dollar } else { ExprKind::Null }),
        Kind::Signed | Kind::Unsigned => {
            let signed = p.bump().kind == Kind::Signed;
            Ok(ExprKind::SignCast(signed, cast_operand(p)?))
        }
        Kind::Const if p.peek(1) == Kind::Tick => {
            p.bump();
            Ok(cast_operand(p)?.kind)
        }
        Kind::New if p.peek(1) == Kind::LBracket => {
            p.bump();
            p.bump();
            let size = p.before(Kind::RBracket, expr)?;
            let initial = p.after(Kind::LParen, |p| p.before(Kind::RParen, expr))?;
            Ok(ExprKind::NewArray(size.into(), initial.map(Box::new)))
        }
        Kind::New => super::class::new(p),
        Kind::Tagged => super::matching::tagged(p),
        Kind::This | Kind::Super => Ok(if p.bump().kind == Kind::This { ExprKind::This } else { ExprKind::Super }),
        kind if starts_type(kind) => Ok(ExprKind::Type(data_type(p)?.into())),
        _ => p.expected("an expression"),
    }
}

fn within_parentheses(p: &mut Parser<'_>) -> Result<Expr> {
    let first = typical(p)?;
    let Some(op) = p.eat_as(assignment_op) else {
        return Ok(first);
    };
    let value = expr(p)?;
    Ok(p.node(first.span, ExprKind::Assign(op, first.into(), value.into())))
}

fn cast_operand(p: &mut Parser<'_>) -> Result<Box<Expr>> {
    p.expect(Kind::Tick)?;
    p.parenthesized(expr).map(Box::new)
}

/// Some methods of arrays are named by keywords.
fn member_name(p: &mut Parser<'_>) -> Result<Ident> {
    match p.token.kind {
        Kind::And | Kind::Or | Kind::Xor | Kind::Unique | Kind::New | Kind::Super => Ok(p.word()),
        _ => p.name(),
    }
}

pub(super) fn selection(p: &mut Parser<'_>, base: Expr) -> Result<ExprKind> {
    p.bump();
    let left = expr(p)?;
    let kind = p.eat_as(|kind| match kind {
        Kind::Colon => Some(SliceKind::Range),
        Kind::PlusColon => Some(SliceKind::Up),
        Kind::MinusColon => Some(SliceKind::Down),
        _ => None,
    });
    p.before(Kind::RBracket, |p| match kind {
        Some(kind) => Ok(ExprKind::Slice(Box::new(Slice { base, kind, left, right: expr(p)? }))),
        None => Ok(ExprKind::Index(base.into(), left.into())),
    })
}

fn call(p: &mut Parser<'_>, callee: Expr) -> Result<ExprKind> {
    let args = call_args(p)?;
    let last_name = match callee.kind {
        ExprKind::Name(name) => Some(name),
        ExprKind::Scoped(_, name) | ExprKind::Member(_, name) => Some(name.name),
        _ => None,
    };
    if last_name.is_some_and(|name| &p.names()[name] == "randomize") && p.eat(Kind::With) {
        return super::constraint::constrained(p, Call { callee, args, with: None });
    }
    let with = p.after(Kind::With, |p| p.parenthesized(expr))?;
    Ok(ExprKind::Call(Box::new(Call { callee, args, with })))
}

fn system_call(p: &mut Parser<'_>) -> Result<ExprKind> {
    let name = p.word().name;
    if &p.names()[name] == "$root" {
        return Ok(ExprKind::Root);
    }
    Ok(ExprKind::SystemCall(name, call_args(p)?))
}

/// The arguments in parentheses, if there are any.
pub(super) fn call_args(p: &mut Parser<'_>) -> Result<Vec<Arg>> {
    if p.eat(Kind::LParen) { p.list_until(Kind::RParen, arg) } else { Ok(Vec::new()) }
}

/// `value`, `.name(value)`, `.name()`, `.name` or nothing.
pub(super) fn arg(p: &mut Parser<'_>) -> Result<Arg> {
    let start = p.token.span;
    let name = p.after(Kind::Dot, Parser::name)?;
    let implicit = name.is_some() && !p.at(Kind::LParen);
    let value = match name {
        Some(name) if implicit => Some(Expr::from(name)),
        Some(_) => p.parenthesized(optional_value)?,
        None => optional_value(p)?,
    };
    let span = if name.is_none() && value.is_none() { start } else { p.since(start) };
    Ok(Arg { name, value, implicit, span })
}

fn optional_value(p: &mut Parser<'_>) -> Result<Option<Expr>> {
    if p.at(Kind::At) || p.place.in_property && !p.at(Kind::Comma) && !p.at(Kind::RParen) {
        return temporal::actual(p).map(Some);
    }
    if p.at(Kind::Comma) || p.at(Kind::RParen) { Ok(None) } else { typical(p).map(Some) }
}

/// `{a, b}`, which may not be empty.
fn braced_list(p: &mut Parser<'_>) -> Result<Vec<Expr>> {
    p.expect(Kind::LBrace)?;
    p.before(Kind::RBrace, |p| p.list(expr))
}

/// The rest of a list of expressions.
fn list_from(p: &mut Parser<'_>, first: Expr) -> Result<Vec<Expr>> {
    let mut items = vec![first];
    while p.eat(Kind::Comma) {
        items.push(expr(p)?);
    }
    Ok(items)
}

fn braces(p: &mut Parser<'_>) -> Result<ExprKind> {
    p.bump();
    p.before(Kind::RBrace, |p| match p.token.kind {
        Kind::RBrace => Ok(ExprKind::Concat(Vec::new())),
        Kind::Shl | Kind::Shr => {
            let reversed = p.bump().kind == Kind::Shl;
            let slice = if p.at(Kind::LBrace) { None } else { Some(expr(p)?) };
            p.expect(Kind::LBrace)?;
            let items = p.before(Kind::RBrace, |p| p.list(stream_item))?;
            Ok(ExprKind::Stream(Box::new(Stream { reversed, slice, items })))
        }
        _ => match expr(p)? {
            count if p.at(Kind::LBrace) => Ok(ExprKind::Replicate(count.into(), replicated(p)?)),
            first => list_from(p, first).map(ExprKind::Concat),
        },
    })
}

/// `array with [range]` becomes a select.
fn stream_item(p: &mut Parser<'_>) -> Result<Expr> {
    let item = expr(p)?;
    if !(p.at(Kind::With) && p.peek(1) == Kind::LBracket) {
        return Ok(item);
    }
    let start = item.span;
    p.bump();
    let kind = selection(p, item)?;
    Ok(p.node(start, kind))
}

/// What a replication repeats. `{2{3{a}}}` lacks a pair of braces, but is widely accepted.
fn replicated(p: &mut Parser<'_>) -> Result<Vec<Expr>> {
    let start = p.token.span;
    match p.nested(braces)? {
        ExprKind::Concat(items) if !items.is_empty() => Ok(items),
        other => Ok(vec![p.node(start, other)]),
    }
}

fn pattern(p: &mut Parser<'_>, ty: Option<Expr>) -> Result<ExprKind> {
    p.bump();
    let kind = p.before(Kind::RBrace, |p| {
        if p.at(Kind::RBrace) {
            return Ok(PatternKind::Positional(Vec::new()));
        }
        match pattern_key(p)? {
            PatternKey::Expr(count) if p.at(Kind::LBrace) => Ok(PatternKind::Replicated(count, braced_list(p)?)),
            PatternKey::Expr(first) if !p.at(Kind::Colon) => list_from(p, first).map(PatternKind::Positional),
            key => keyed_values(p, key),
        }
    })?;
    Ok(ExprKind::Pattern(Box::new(Pattern { ty, kind })))
}

fn pattern_key(p: &mut Parser<'_>) -> Result<PatternKey> {
    if p.eat(Kind::Default) { Ok(PatternKey::Default) } else { expr(p).map(PatternKey::Expr) }
}

fn keyed_values(p: &mut Parser<'_>, mut key: PatternKey) -> Result<PatternKind> {
    let mut values = Vec::new();
    loop {
        p.expect(Kind::Colon)?;
        values.push((key, expr(p)?));
        match p.after(Kind::Comma, pattern_key)? {
            Some(next) => key = next,
            None => return Ok(PatternKind::Keyed(values)),
        }
    }
}
