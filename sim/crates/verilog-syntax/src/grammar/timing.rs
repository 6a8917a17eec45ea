//! Delays and event controls.

use super::expr::{expr, typical};
use super::primary::{primary, selection};
use crate::ast::{Edge, EventTerm, Expr, ExprKind, Timing};
use crate::parser::Parser;
use crate::token::Kind;
use crate::{Result, fail};

pub(super) fn edge(kind: Kind) -> Option<Edge> {
    match kind {
        Kind::Posedge => Some(Edge::Pos),
        Kind::Negedge => Some(Edge::Neg),
        Kind::Edge => Some(Edge::Both),
        _ => None,
    }
}

/// A delay or an event control, if one is next.
pub(super) fn timing(p: &mut Parser<'_>) -> Result<Option<Timing>> {
    if p.eat(Kind::Hash) {
        let delay = if p.at(Kind::LParen) { p.parenthesized(typical)? } else { bare_delay(p)? };
        return Ok(Some(Timing::Delay(delay)));
    }
    if p.eat(Kind::HashHash) {
        return primary(p).map(|count| Some(Timing::Cycles(count)));
    }
    p.after(Kind::At, |p| {
        if p.eat(Kind::Star) {
            return Ok(Timing::Implicit);
        }
        if p.at(Kind::LParen) && p.peek(1) == Kind::Star {
            return p.parenthesized(|p| p.expect(Kind::Star)).map(|()| Timing::Implicit);
        }
        events(p).map(Timing::Event)
    })
}

/// The timing control within an assignment, if one is next.
pub(super) fn assignment_timing(p: &mut Parser<'_>) -> Result<Option<Timing>> {
    if !p.eat(Kind::Repeat) {
        return timing(p);
    }
    let count = p.parenthesized(expr)?;
    p.expect(Kind::At)?;
    Ok(Some(Timing::Repeat(count.into(), events(p)?)))
}

/// The delays of a net, a gate or a continuous assignment.
pub(super) fn delays(p: &mut Parser<'_>) -> Result<Vec<Expr>> {
    if !p.eat(Kind::Hash) {
        Ok(Vec::new())
    } else if p.at(Kind::LParen) {
        let delays = p.parenthesized(|p| p.list(typical))?;
        match delays.get(3) {
            Some(fourth) => fail(fourth.span, "there are at most three delays: rising, falling and turning off"),
            None => Ok(delays),
        }
    } else {
        Ok(vec![bare_delay(p)?])
    }
}

pub(super) fn bare_delay(p: &mut Parser<'_>) -> Result<Expr> {
    match p.token.kind {
        Kind::Literal => primary(p),
        Kind::Name => p.measured(|p| path(p, false)),
        _ => p.expected("a delay"),
    }
}

/// A hierarchical name, which a parenthesis after it does not make a call.
pub(super) fn path(p: &mut Parser<'_>, indexed: bool) -> Result<Expr> {
    let start = p.token.span;
    let mut path = primary(p)?;
    loop {
        let kind = if p.eat(Kind::Dot) {
            ExprKind::Member(path.into(), p.name()?)
        } else if p.at(Kind::LBracket) && (indexed || p.peek(p.past_brackets(0)) == Kind::Dot) {
            selection(p, path)?
        } else {
            return Ok(path);
        };
        p.lengthen_chain()?;
        path = p.node(start, kind);
    }
}

/// What follows `@`.
pub(super) fn events(p: &mut Parser<'_>) -> Result<Vec<EventTerm>> {
    let mut terms = Vec::new();
    if p.at(Kind::LParen) {
        event_group(p, &mut terms)?;
    } else {
        terms.push(EventTerm { edge: None, expr: p.measured(|p| path(p, true))?, iff: None });
    }
    Ok(terms)
}

fn event_group(p: &mut Parser<'_>, terms: &mut Vec<EventTerm>) -> Result<()> {
    p.bump();
    loop {
        if at_event_group(p) {
            p.nested(|p| event_group(p, terms))?;
        } else {
            let edge = p.eat_as(edge);
            terms.push(EventTerm { edge, expr: expr(p)?, iff: p.after(Kind::Iff, expr)? });
        }
        if !p.eat(Kind::Or) && !p.eat(Kind::Comma) {
            return p.expect(Kind::RParen);
        }
    }
}

/// Tells `(posedge a or b)` from an expression in parentheses.
fn at_event_group(p: &Parser<'_>) -> bool {
    let mut depth = 0;
    for ahead in 0.. {
        match p.peek(ahead) {
            Kind::LParen => depth += 1,
            Kind::RParen if depth > 1 => depth -= 1,
            Kind::RParen | Kind::Semicolon | Kind::EndOfText => break,
            _ if depth == 0 => break,
            Kind::Or | Kind::Iff if p.peek(ahead - 1) != Kind::Dot => return true,
            kind if edge(kind).is_some() => return true,
            _ => {}
        }
    }
    false
}
