//! Clocking blocks (IEEE 1800-2017 14.3).

use super::expr::{expr, typical};
use super::item::item;
use super::label::end_label;
use super::timing::{bare_delay, edge, events};
use crate::ast::{Clocking, ClockingSignal, Expr, Skew, VerificationItem};
use crate::parser::Parser;
use crate::parser::recovery::{at_end_of_list, enclosed, recovering};
use crate::token::Kind;
use crate::{Result, fail};

pub(super) fn at_clocking(p: &Parser<'_>) -> bool {
    p.at(Kind::Clocking) || p.peek(1) == Kind::Clocking && matches!(p.spelling(p.token), "default" | "global")
}

pub(super) fn clocking(p: &mut Parser<'_>) -> Result<VerificationItem> {
    let span = p.token.span;
    let is_default = p.eat(Kind::Default);
    let is_global = p.eat_word("global");
    p.bump();
    let name = if p.at(Kind::At) && (is_default || is_global) { None } else { Some(p.name()?) };
    if let Some(name) = name
        && is_default
        && p.eat(Kind::Semicolon)
    {
        return Ok(VerificationItem::DefaultClocking(name.into()));
    }
    let block = enclosed(p, Kind::Endclocking, |p| {
        p.expect(Kind::At)?;
        let mut block = Clocking {
            name,
            is_default,
            is_global,
            events: p.before(Kind::Semicolon, events)?,
            default_input: Skew::Unstated,
            default_output: Skew::Unstated,
            signals: Vec::new(),
            items: Vec::new(),
            span,
        };
        while !at_end_of_list(p) {
            recovering(p, |p| member(p, &mut block))?;
        }
        Ok(block)
    })?;
    end_label(p, name)?;
    Ok(VerificationItem::Clocking(block))
}

fn member(p: &mut Parser<'_>, block: &mut Clocking) -> Result<()> {
    if block.is_global {
        return fail(p.token.span, "a global clocking block has nothing in it");
    }
    if matches!(p.token.kind, Kind::Sequence | Kind::Property | Kind::Let) {
        return item(p, &mut block.items);
    }
    let is_default = p.eat(Kind::Default);
    let (input, output) = if p.eat(Kind::Inout) {
        (Some(Skew::Unstated), Some(Skew::Unstated))
    } else {
        (p.after(Kind::Input, skew)?, p.after(Kind::Output, skew)?)
    };
    if input.is_none() && output.is_none() {
        return p.expected("`input`, `output` or `inout`");
    }
    if is_default {
        for (default, skew) in [(&mut block.default_input, input), (&mut block.default_output, output)] {
            match (&*default, skew) {
                (_, None) => {}
                (_, Some(Skew::Unstated)) => return p.expected("a skew"),
                (Skew::Unstated, Some(skew)) => *default = skew,
                _ => return fail(p.previous, "this clocking block already has such a default"),
            }
        }
        return p.expect(Kind::Semicolon);
    }
    let signals = p.list(|p| {
        let name = p.name()?;
        let signal = p.after(Kind::Eq, expr)?.unwrap_or(Expr::from(name));
        Ok(ClockingSignal { name, input: input.clone(), output: output.clone(), signal })
    })?;
    block.signals.extend(signals);
    p.expect(Kind::Semicolon)
}

fn skew(p: &mut Parser<'_>) -> Result<Skew> {
    if let Some(edge) = p.eat_as(edge) {
        return if p.at(Kind::Hash) { p.refuse("skews with both an edge and a delay") } else { Ok(Skew::Edge(edge)) };
    }
    if !p.eat(Kind::Hash) {
        return Ok(Skew::Unstated);
    }
    let delay = if p.at(Kind::LParen) { p.parenthesized(typical)? } else { bare_delay(p)? };
    let is_step = p.token.span.start == p.previous.end && p.eat_word("step");
    Ok(if is_step { Skew::Step } else { Skew::Delay(delay) })
}
