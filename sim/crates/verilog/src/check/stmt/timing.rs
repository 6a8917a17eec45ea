//! Delays, event controls and named events.

use fud3_sim_verilog_syntax::ast;

use crate::check::assertion::arguments;
use crate::check::expr::target::{self, Writer};
use crate::check::{Context, class, clocking, expr};
use crate::error::{Result, Rule};
use crate::typed::{Event, Expr, StmtKind, Timing, Trigger, Type};

pub(super) fn control<'a>(cx: Context<'a>, syntax: &'a ast::Timing) -> Result<Timing> {
    let events = |terms: &'a [ast::EventTerm]| events(cx, terms);
    match syntax {
        ast::Timing::Delay(time) => delay(cx, time).map(Timing::Delay),
        ast::Timing::Event(terms) => events(terms).map(Timing::Event),
        ast::Timing::Cycles(count) => clocking::cycles(cx, count),
        ast::Timing::Implicit => Ok(Timing::Implicit),
        ast::Timing::Repeat(count, terms) => {
            cx.both(expr::integral(cx, count), events(terms)).map(|(count, events)| Timing::Repeat(count, events))
        }
    }
}

pub fn delay<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Expr> {
    let delay = expr::alone(cx, syntax)?;
    match &delay.ty {
        Type::Packed(_) | Type::Real => Ok(delay),
        ty => Rule::Type.fail(syntax.span, format!("a delay must be a number, not a {ty}")),
    }
}

pub fn events<'a>(cx: Context<'a>, terms: &'a [ast::EventTerm]) -> Result<Vec<Event>> {
    let each = |term| arguments::events(cx, term).unwrap_or_else(|| event(cx, term).map(|event| vec![event]));
    Ok(cx.all(terms.iter().map(each))?.concat())
}

fn event<'a>(cx: Context<'a>, term: &'a ast::EventTerm) -> Result<Event> {
    let cx = cx.continuous();
    let iff = term.iff.as_ref().map(|guard| expr::condition(cx, guard)).transpose();
    let (value, iff) = cx.both(expr::alone(cx, &term.expr), iff)?;
    let value = class::event::plain(value);
    if value.ty == Type::Void || (term.edge.is_some() && !value.ty.is_packed()) {
        return Rule::Type.fail(value.span, format!("a {} has no edges", value.ty));
    }
    Ok(Event { edge: term.edge, value, iff })
}

pub(super) fn trigger<'a>(
    cx: Context<'a>,
    event: &'a ast::Expr,
    is_nonblocking: bool,
    timing: Option<&'a ast::Timing>,
) -> Result<StmtKind> {
    let event = match expr::operand(cx, event)? {
        handle if handle.ty == Type::EVENT_HANDLE => class::event::plain(handle),
        event => {
            target::check(cx, &event, if is_nonblocking { Writer::Nonblocking } else { Writer::Statement })?;
            event
        }
    };
    if event.ty != Type::Event {
        return Rule::Type.fail(event.span, format!("only an event can be triggered, not a {}", event.ty));
    }
    let timing = timing.map(|timing| control(cx, timing)).transpose()?;
    if matches!(timing, Some(Timing::Implicit)) {
        return Rule::Timing.fail(event.span, "`@*` must stand before a statement");
    }
    Ok(StmtKind::Trigger(Trigger { event, is_nonblocking, timing }.into()))
}
