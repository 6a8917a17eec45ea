//! The operators of sequences and properties, by precedence climbing (IEEE 1800-2017 table 16-3).
//!
//! Their words are reserved only here, so that older designs may go on using them as names.

use fud3_source::Span;

use super::expr::{expr, value_range};
use super::primary::primary;
use super::stmt::{condition, loop_assignment};
use super::timing::{edge, events};
use crate::ast::{Count, EventTerm, Expr, ExprKind, PrefixOp, Repetition, Stmt, Temporal, TemporalOp};
use crate::parser::{Parser, Place};
use crate::token::Kind;
use crate::{Result, fail};

/// How tightly `not` and `##` bind.
const NOT: u8 = 6;
const DELAY: u8 = 10;

/// An operator, how tightly it binds, and whether it groups to the right.
fn infix(word: &str) -> Option<(TemporalOp, u8, bool)> {
    let until = |is_strong, overlaps| (TemporalOp::Until { is_strong, overlaps }, 2, true);
    Some(match word {
        "|->" | "|=>" => (TemporalOp::Implication { overlaps: word == "|->" }, 1, true),
        "#-#" | "#=#" => (TemporalOp::FollowedBy { overlaps: word == "#-#" }, 1, true),
        "until" => until(false, false),
        "s_until" => until(true, false),
        "until_with" => until(false, true),
        "s_until_with" => until(true, true),
        "implies" => (TemporalOp::Implies, 2, true),
        "iff" => (TemporalOp::Iff, 3, true),
        "or" => (TemporalOp::Or, 4, false),
        "and" => (TemporalOp::And, 5, false),
        "intersect" => (TemporalOp::Intersect, 7, false),
        "within" => (TemporalOp::Within, 8, false),
        "throughout" => (TemporalOp::Throughout, 9, true),
        _ => return None,
    })
}

fn prefix(word: &str) -> Option<PrefixOp> {
    let is_strong = word.starts_with("s_");
    Some(match word {
        "first_match" => PrefixOp::FirstMatch,
        "strong" => PrefixOp::Strong,
        "weak" => PrefixOp::Weak,
        "not" => PrefixOp::Not,
        "nexttime" | "s_nexttime" => PrefixOp::NextTime { is_strong },
        "always" | "s_always" => PrefixOp::Always { is_strong },
        "eventually" | "s_eventually" => PrefixOp::Eventually { is_strong },
        _ => return None,
    })
}

pub(super) fn is_operator(word: &str) -> bool {
    infix(word).is_some() || prefix(word).is_some() || word == "dist"
}

pub(super) fn in_property<T>(p: &mut Parser<'_>, parse: impl FnOnce(&mut Parser<'_>) -> T) -> T {
    p.within(Place { in_property: true, ..p.place }, parse)
}

pub(super) fn property(p: &mut Parser<'_>) -> Result<Expr> {
    operators(p, 0)
}

/// An argument, which may also be an event.
pub(super) fn actual(p: &mut Parser<'_>) -> Result<Expr> {
    let start = p.token.span;
    let mut terms = Vec::new();
    while edge(p.token.kind).is_some() || !terms.is_empty() {
        terms.push(EventTerm { edge: p.eat_as(edge), expr: expr(p)?, iff: p.after(Kind::Iff, expr)? });
        if !p.eat(Kind::Or) {
            return Ok(node(p, start, Temporal::Event(terms)));
        }
    }
    property(p)
}

/// What is between parentheses: a value, a sequence with the items of its match, or a property.
pub(super) fn parenthesized(p: &mut Parser<'_>) -> Result<Expr> {
    let start = p.token.span;
    let inner = actual(p)?;
    let mut items = Vec::new();
    while p.eat(Kind::Comma) {
        let start = p.token.span;
        items.push(Stmt { kind: loop_assignment(p)?, span: p.since(start) });
    }
    if items.is_empty() && !matches!(inner.kind, ExprKind::Temporal(_)) {
        return Ok(inner);
    }
    Ok(node(p, start, Temporal::Parenthesized(inner, items)))
}

/// Whether a `[` begins a repetition, and no select.
pub(super) fn at_repetition(p: &Parser<'_>) -> bool {
    p.at(Kind::LBracket)
        && (matches!(p.peek(1), Kind::Star | Kind::Eq | Kind::Arrow)
            || p.peek(1) == Kind::Plus && p.peek(2) == Kind::RBracket)
}

fn node(p: &Parser<'_>, start: Span, temporal: Temporal) -> Expr {
    p.node(start, ExprKind::Temporal(temporal.into()))
}

/// Operands joined by operators that bind tighter than `above`.
fn operators(p: &mut Parser<'_>, above: u8) -> Result<Expr> {
    p.nested(|p| {
        let start = p.token.span;
        let mut left = operand(p, above)?;
        loop {
            let (word, tokens) = match (p.token.kind, p.peek(1), p.peek(2)) {
                (Kind::Hash, Kind::Minus, Kind::Hash) => ("#-#", 3),
                (Kind::Hash, Kind::Eq, Kind::Hash) => ("#=#", 3),
                _ => (p.spelling(p.token), 1),
            };
            let joined = match infix(word) {
                Some((op, binds, groups_right)) if binds > above => {
                    (0..tokens).for_each(|_| _ = p.bump());
                    Temporal::Binary(op, left, operators(p, binds - u8::from(groups_right))?)
                }
                None if DELAY > above && p.eat(Kind::HashHash) => {
                    Temporal::Delay(Some(left), delay(p)?, operators(p, DELAY)?)
                }
                _ => return Ok(left),
            };
            p.lengthen_chain()?;
            left = node(p, start, joined);
        }
    })
}

fn operand(p: &mut Parser<'_>, above: u8) -> Result<Expr> {
    let start = p.token.span;
    let word = p.spelling(p.token);
    let temporal = match word {
        "##" | "@" | "disable" | "if" | "case" => introduced(p, above)?,
        "accept_on" | "reject_on" | "sync_accept_on" | "sync_reject_on" => {
            let accepts = word.contains("accept");
            let is_synchronous = word.starts_with("sync");
            p.bump();
            Temporal::Abort { accepts, is_synchronous, condition: condition(p)?, operand: property(p)? }
        }
        _ if let Some(op) = prefix(word) => prefixed(p, op)?,
        _ => return repeated(p),
    };
    Ok(node(p, start, temporal))
}

fn introduced(p: &mut Parser<'_>, above: u8) -> Result<Temporal> {
    Ok(match p.bump().kind {
        Kind::HashHash => Temporal::Delay(None, delay(p)?, operators(p, DELAY)?),
        Kind::At => match events(p)? {
            events if p.at(Kind::Comma) || p.at(Kind::RParen) => Temporal::Event(events),
            events => Temporal::Clocked(events, operators(p, above)?),
        },
        Kind::Disable => {
            p.expect(Kind::Iff)?;
            Temporal::Disabled(condition(p)?, property(p)?)
        }
        Kind::If => Temporal::If(condition(p)?, property(p)?, p.after(Kind::Else, property)?),
        _ => case(p)?,
    })
}

fn prefixed(p: &mut Parser<'_>, op: PrefixOp) -> Result<Temporal> {
    p.bump();
    let takes_count = matches!(op, PrefixOp::NextTime { .. } | PrefixOp::Always { .. } | PrefixOp::Eventually { .. });
    let count = if takes_count { p.after(Kind::LBracket, count)? } else { None };
    let operand = match op {
        PrefixOp::FirstMatch | PrefixOp::Strong | PrefixOp::Weak => p.parenthesized(parenthesized)?,
        PrefixOp::Not | PrefixOp::NextTime { .. } => operators(p, NOT)?,
        PrefixOp::Always { .. } | PrefixOp::Eventually { .. } => property(p)?,
    };
    Ok(Temporal::Prefix(op, count, operand))
}

fn case(p: &mut Parser<'_>) -> Result<Temporal> {
    let subject = condition(p)?;
    let mut items = Vec::new();
    let mut default = None;
    while !p.eat(Kind::Endcase) {
        if !p.eat(Kind::Default) {
            items.push((p.before(Kind::Colon, |p| p.list(expr))?, p.before(Kind::Semicolon, property)?));
            continue;
        }
        if default.is_some() {
            return fail(p.previous, "this case already has a default");
        }
        p.eat(Kind::Colon);
        default = Some(p.before(Kind::Semicolon, property)?);
    }
    Ok(Temporal::Case(subject, items, default))
}

fn repeated(p: &mut Parser<'_>) -> Result<Expr> {
    let start = p.token.span;
    let mut operand = expr(p)?;
    if p.spelling(p.token) == "dist" {
        let set = distribution(p)?;
        operand = p.node(start, ExprKind::Inside(operand.into(), set));
    }
    if !at_repetition(p) {
        return Ok(operand);
    }
    p.bump();
    let (repetition, count) = match open_count(p) {
        Some(count) => (Repetition::Consecutive, count),
        None => match p.bump().kind {
            Kind::Arrow => (Repetition::Goto, count(p)?),
            Kind::Eq => (Repetition::Nonconsecutive, count(p)?),
            _ => (Repetition::Consecutive, count(p)?),
        },
    };
    Ok(node(p, start, Temporal::Repeat(repetition, operand, count)))
}

/// The values of a `dist`. Only a formal tool heeds their weights.
fn distribution(p: &mut Parser<'_>) -> Result<Vec<crate::ast::ValueRange>> {
    p.bump();
    p.expect(Kind::LBrace)?;
    p.list_until(Kind::RBrace, |p| {
        let values = value_range(p)?;
        while !p.at(Kind::Comma) && !p.at(Kind::RBrace) {
            p.skip_token("}")?;
        }
        Ok(values)
    })
}

/// What follows `##`.
fn delay(p: &mut Parser<'_>) -> Result<Count> {
    if p.eat(Kind::LBracket) { open_count(p).map_or_else(|| count(p), Ok) } else { primary(p).map(Count::Exactly) }
}

/// The rest of `[*]` or `[+]`.
fn open_count(p: &mut Parser<'_>) -> Option<Count> {
    if p.peek(1) != Kind::RBracket || !p.at(Kind::Star) && !p.at(Kind::Plus) {
        return None;
    }
    let least = u32::from(p.bump().kind == Kind::Plus);
    p.bump();
    Some(Count::AtLeast(least))
}

/// `n]` or `m:n]`.
fn count(p: &mut Parser<'_>) -> Result<Count> {
    let first = expr(p)?;
    let last = p.before(Kind::RBracket, |p| p.after(Kind::Colon, expr))?;
    Ok(match last {
        Some(last) => Count::Range(first, last),
        None => Count::Exactly(first),
    })
}
