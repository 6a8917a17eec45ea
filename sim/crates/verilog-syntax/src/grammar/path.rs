//! Names that go through packages and classes, such as `pkg::list#(int)::node`.

use super::label::package_name;
use super::primary::call_args;
use crate::Result;
use crate::ast::{Expr, ExprKind, New};
use crate::parser::Parser;
use crate::token::Kind;

/// How far ahead the first token is that follows any `#(…)` at `ahead`.
pub(super) fn past_params(p: &Parser<'_>, mut ahead: usize) -> usize {
    if p.peek(ahead) != Kind::Hash || p.peek(ahead + 1) != Kind::LParen {
        return ahead;
    }
    let mut depth = 0_usize;
    loop {
        ahead += 1;
        match p.peek(ahead) {
            Kind::LParen => depth += 1,
            Kind::RParen if depth == 1 => return ahead + 1,
            Kind::RParen => depth -= 1,
            Kind::Semicolon | Kind::EndOfText => return ahead,
            _ => {}
        }
    }
}

/// How many tokens make up the path that begins with the next one.
pub(super) fn length(p: &Parser<'_>) -> usize {
    let mut ahead = past_params(p, 1);
    while p.peek(ahead) == Kind::ColonColon && p.peek(ahead + 1) == Kind::Name {
        ahead = past_params(p, ahead + 2);
    }
    ahead
}

/// Whether a path with a `::` comes next.
#[inline]
pub(super) fn at_path(p: &Parser<'_>) -> bool {
    matches!(p.token.kind, Kind::Name | Kind::SystemName) && p.peek(past_params(p, 1)) == Kind::ColonColon
}

/// Whether `#(…)` comes next, and ends a type that stands where a value could. Elsewhere it would be a delay.
pub(super) fn at_final_params(p: &Parser<'_>) -> bool {
    let past = past_params(p, 0);
    past > 0 && matches!(p.peek(past), Kind::RParen | Kind::RBracket | Kind::Comma | Kind::Semicolon | Kind::Tick)
}

pub(super) fn specialized(p: &mut Parser<'_>, class: Expr) -> Result<ExprKind> {
    p.bump();
    Ok(ExprKind::Specialized(class.into(), call_args(p)?))
}

/// A path up to its last name, or `path::new(…)`.
pub(super) fn path(p: &mut Parser<'_>) -> Result<Expr> {
    let start = p.token.span;
    let kind = match (p.peek(1), p.peek(2)) {
        (Kind::ColonColon, Kind::This) => ExprKind::Scoped(package_name(p), p.word()),
        (Kind::ColonColon, next) if next != Kind::New => ExprKind::Scoped(package_name(p), p.name()?),
        _ => ExprKind::Name(p.word().name),
    };
    let mut path = p.node(start, kind);
    while p.peek(past_params(p, 0)) == Kind::ColonColon {
        let kind = if p.at(Kind::Hash) {
            specialized(p, path)?
        } else {
            p.bump();
            if p.eat(Kind::New) {
                ExprKind::New(Box::new(New { class: Some(path), args: call_args(p)? }))
            } else {
                ExprKind::InClass(path.into(), p.name()?)
            }
        };
        p.lengthen_chain()?;
        path = p.node(start, kind);
    }
    Ok(path)
}

/// A path that names a type, and so may end in `#(…)`.
pub(super) fn type_path(p: &mut Parser<'_>) -> Result<Expr> {
    if !matches!(p.token.kind, Kind::Name | Kind::SystemName) {
        return p.expected("a class");
    }
    let start = p.token.span;
    let path = p.measured(path)?;
    if past_params(p, 0) == 0 {
        return Ok(path);
    }
    let kind = specialized(p, path)?;
    Ok(p.node(start, kind))
}
