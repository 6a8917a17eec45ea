//! `specify` blocks. Unless they are asked for, only their `specparam`s and the delayed nets of timing checks count.

use rustc_hash::FxHashSet;

use super::decl::declarators;
use super::expr::{expr, target, typical};
use super::types::optional_type;
use crate::ast::{
    BinaryOp, CheckKind, ContinuousAssign, Decl, Edge, EventTerm, Expr, ExprKind, Item, ItemKind, ModulePath,
    ParamDecl, PathCondition, Strengths, TimingCheck,
};
use crate::parser::{Parser, refusal};
use crate::token::Kind;
use crate::{Result, Symbol, fail};

pub(super) fn specify(p: &mut Parser<'_>, items: &mut Vec<Item>) -> Result<()> {
    p.bump();
    let mut delayed = FxHashSet::default();
    while !p.eat(Kind::Endspecify) {
        let start = p.token.span;
        let kinds = statement(p, &mut delayed)?;
        items.extend(kinds.into_iter().map(|kind| Item { kind, span: p.since(start) }));
    }
    Ok(())
}

/// `delayed` are the nets that the block drives so far, since several checks may name one.
fn statement(p: &mut Parser<'_>, delayed: &mut FxHashSet<Symbol>) -> Result<Vec<ItemKind>> {
    let ahead = p.upcoming().iter().take_while(|token| !matches!(token.kind, Kind::Semicolon | Kind::Endspecify));
    let names: Vec<_> = ahead.filter(|token| token.kind == Kind::Name).map(|token| Symbol(token.value)).collect();
    let limits_pulses = names.iter().any(|&name| p.names()[name].starts_with("PATHPULSE$"));
    if p.at(Kind::Specparam) && !limits_pulses {
        p.bump();
        let decl = ParamDecl { local: true, specparam: true, ty: Some(optional_type(p)?), names: declarators(p)? };
        return Ok(vec![ItemKind::Decl(Decl::Param(decl).into())]);
    }
    p.unit.skipped.extend(names);
    let wanted = p.unit.specify;
    if p.at(Kind::SystemName) {
        let may_delay = matches!(&p.names()[Symbol(p.token.value)], "$setuphold" | "$recrem");
        if may_delay || wanted.has_checks() {
            let mut kinds = timing_check(p, delayed)?;
            kinds.retain(|kind| wanted.has_checks() || matches!(kind, ItemKind::Assign(_)));
            return Ok(kinds);
        }
    }
    if wanted.is_on && (p.at(Kind::LParen) || p.at(Kind::If) || p.spelling(p.token) == "ifnone") {
        return Ok(vec![ItemKind::Path(p.before(Kind::Semicolon, path)?.into())]);
    }
    while !p.at(Kind::Endspecify) && p.skip_token(Kind::Endspecify.spelling())? != Kind::Semicolon {}
    Ok(Vec::new())
}

fn path(p: &mut Parser<'_>) -> Result<ModulePath> {
    let condition = match p.after(Kind::If, |p| p.parenthesized(expr))? {
        Some(condition) => PathCondition::If(condition),
        None if p.eat_word("ifnone") => PathCondition::Otherwise,
        None => PathCondition::Always,
    };
    p.expect(Kind::LParen)?;
    let edge = edge(p)?;
    let sources = p.list(target)?;
    // A polarity, and the data of an edge, are only for tools that analyse timing.
    p.eat_any(&[Kind::Plus, Kind::Minus]);
    let is_full = p.eat(Kind::Star);
    if !(is_full || p.eat_any(&[Kind::Eq, Kind::PlusEq, Kind::MinusEq])) || !p.eat(Kind::Gt) {
        return p.expected("`=>` or `*>`");
    }
    let has_data = p.eat(Kind::LParen);
    let targets = p.list(target)?;
    if has_data {
        p.eat_any(&[Kind::Plus, Kind::Minus]);
        if !p.eat_any(&[Kind::Colon, Kind::PlusColon, Kind::MinusColon]) {
            return p.expected("`:`");
        }
        p.before(Kind::RParen, expr)?;
    }
    p.expect(Kind::RParen)?;
    p.expect(Kind::Eq)?;
    let start = p.token.span;
    let delays = if at_enclosed_rest(p) { p.parenthesized(|p| p.list(typical))? } else { p.list(typical)? };
    if ![1, 2, 3, 6, 12].contains(&delays.len()) {
        return fail(p.since(start), "a path has one, two, three, six or twelve delays");
    }
    Ok(ModulePath { condition, edge, sources, is_full, targets, delays })
}

/// Whether one pair of parentheses holds all that is left of the statement.
fn at_enclosed_rest(p: &Parser<'_>) -> bool {
    let mut depth = 0;
    let closed = p.upcoming().iter().position(|token| {
        depth += i32::from(token.kind == Kind::LParen) - i32::from(token.kind == Kind::RParen);
        depth == 0
    });
    p.at(Kind::LParen) && closed.is_some_and(|last| p.peek(last + 1) == Kind::Semicolon)
}

fn edge(p: &mut Parser<'_>) -> Result<Option<Edge>> {
    let edge = p.eat_as(|kind| match kind {
        Kind::Posedge => Some(Edge::Pos),
        Kind::Negedge => Some(Edge::Neg),
        Kind::Edge => Some(Edge::Both),
        _ => None,
    });
    if edge != Some(Edge::Both) || !p.eat(Kind::LBracket) {
        return Ok(edge);
    }
    let mut written = String::new();
    while !p.eat(Kind::RBracket) {
        written += p.text(p.token.span);
        p.skip_token("]")?;
    }
    let rises = |change: &str| change.starts_with('0') || change.ends_with('1');
    Ok(Some(match (written.split(',').any(rises), written.split(',').all(rises)) {
        (_, true) => Edge::Pos,
        (false, _) => Edge::Neg,
        _ => Edge::Both,
    }))
}

fn event(p: &mut Parser<'_>) -> Result<EventTerm> {
    Ok(EventTerm { edge: edge(p)?, expr: target(p)?, iff: p.after(Kind::AmpAmpAmp, expr)? })
}

fn timing_check(p: &mut Parser<'_>, delayed: &mut FxHashSet<Symbol>) -> Result<Vec<ItemKind>> {
    use CheckKind::*;
    let task = p.word();
    let name = p.names()[task.name].to_owned();
    p.expect(Kind::LParen)?;
    let first = event(p)?;
    let second = match &*name {
        "$period" | "$width" if first.edge.is_none() => return fail(first.expr.span, "this check needs an edge"),
        "$period" => first.clone(),
        "$width" => {
            let opposite = if first.edge == Some(Edge::Pos) { Edge::Neg } else { Edge::Pos };
            EventTerm { edge: Some(opposite), ..first.clone() }
        }
        _ => p.expect(Kind::Comma).and_then(|()| event(p))?,
    };
    let mut rest = Vec::new();
    while p.eat(Kind::Comma) {
        rest.push(if p.at(Kind::Comma) || p.at(Kind::RParen) { None } else { Some(typical(p)?) });
    }
    p.expect(Kind::RParen)?;
    p.expect(Kind::Semicolon)?;

    // For each check: its kind, and whether the first event opens its window.
    let windows: &[_] = match &*name {
        "$setup" => &[(Setup, true)],
        "$hold" => &[(Hold, true)],
        "$recovery" => &[(Recovery, true)],
        "$removal" => &[(Removal, false)],
        "$width" => &[(Width, true)],
        "$period" => &[(Period, true)],
        "$skew" => &[(Skew, true)],
        "$setuphold" => &[(Setup, false), (Hold, true)],
        "$recrem" => &[(Recovery, true), (Removal, false)],
        "$timeskew" | "$fullskew" | "$nochange" => return Err(refusal(task.span, &format!("`{name}` checks"))),
        _ => return fail(task.span, format!("`{name}` is not a timing check")),
    };
    let argument = |position: usize| rest.get(position).cloned().flatten();
    let is_pair = windows.len() == 2;
    let mut kinds = Vec::new();
    for (position, &(kind, is_in_order)) in windows.iter().enumerate() {
        let Some(limit) = argument(position) else { return fail(task.span, "this check needs a limit") };
        let [opens, closes] = if is_in_order { [&first, &second] } else { [&second, &first] };
        kinds.push(ItemKind::TimingCheck(Box::new(TimingCheck {
            kind,
            opens: guarded(opens, argument(3).filter(|_| is_pair)),
            closes: guarded(closes, argument(4).filter(|_| is_pair)),
            limit,
            threshold: argument(1).filter(|_| kind == Width),
            notifier: argument(if is_pair || kind == Width { 2 } else { 1 }),
        })));
    }
    for (net, event) in [(argument(5), first), (argument(6), second)] {
        let is_new = |net: &Expr| !matches!(net.kind, ExprKind::Name(name) if !delayed.insert(name));
        let assigns = Vec::from_iter(net.filter(is_new).map(|net| (net, event.expr)));
        kinds.push(ItemKind::Assign(
            ContinuousAssign { strengths: Strengths::USUAL, delays: Vec::new(), assigns }.into(),
        ));
    }
    Ok(kinds)
}

fn guarded(event: &EventTerm, condition: Option<Expr>) -> EventTerm {
    let both = |a: Expr, b: Expr| {
        let span = a.span;
        Expr { kind: ExprKind::Binary(BinaryOp::LogicalAnd, a.into(), b.into()), span }
    };
    EventTerm { iff: event.iff.clone().into_iter().chain(condition).reduce(both), ..event.clone() }
}
