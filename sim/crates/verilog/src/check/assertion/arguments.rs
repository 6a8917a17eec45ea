//! Finds what a piece of syntax stands for, where an argument may be a sequence, a property or an event.

use fud3_sim_verilog_syntax::ast::{self, ExprKind, Ident, Temporal};

use crate::check::context::Bound;
use crate::check::draft::Reached;
use crate::check::expr::name::{self, Meaning};
use crate::check::expr::{self, operator};
use crate::check::lookup::{self, Seeking};
use crate::check::stmt::timing;
use crate::check::{Context, checker, clocking};
use crate::error::{Result, Rule};
use crate::typed::{BinaryOp, Clocking, Event};

/// A use of a named sequence or property.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    pub named: &'a ast::NamedTemporal,
    pub owner: Reached<'a>,
    pub args: &'a [ast::Arg],
}

/// Follows formals that have no type to what they are given, and where that is written.
pub fn actual<'a>(mut cx: Context<'a>, mut syntax: &'a ast::Expr) -> (Context<'a>, &'a ast::Expr) {
    while let ExprKind::Name(name) = syntax.kind
        && let Some(given) = given(cx, Ident { name, span: syntax.span })
        && !std::ptr::eq(given.1, syntax)
    {
        (cx, syntax) = given;
    }
    (cx, syntax)
}

fn given(cx: Context<'_>, name: Ident) -> Option<(Context<'_>, &ast::Expr)> {
    match cx.bindings().find(|binding| binding.name == name.name).map(|binding| &binding.bound) {
        Some(&Bound::Actual(actual, caller, None)) => Some((caller, actual)),
        Some(Bound::Temporal(..)) | None => {
            let found = lookup::find(cx, name, Seeking::Anything).ok()??;
            let (caller, actual, is_cast) = checker::actual(cx, found, lookup::reach(cx, found.scope).route)?;
            (!is_cast).then_some((caller, actual))
        }
        Some(_) => None,
    }
}

/// A mistake in the name is left for the check of it as a value.
pub fn instance<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Option<Instance<'a>> {
    let (callee, args) = match &syntax.kind {
        ExprKind::Call(call) => (&call.callee, &call.args[..]),
        _ => (syntax, &[][..]),
    };
    match callee.kind {
        ExprKind::Name(_) | ExprKind::Scoped(..) => {}
        ExprKind::Member(_, member) if !matches!(cx.name(member.name), "triggered" | "matched") => {}
        _ => return None,
    }
    let Ok(Meaning::Temporal(named, owner)) = name::meaning(cx, callee) else { return None };
    Some(Instance { named, owner, args })
}

pub fn is_sequence<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> bool {
    let (cx, syntax) = actual(cx, syntax);
    matches!(syntax.kind, ExprKind::Temporal(_)) || instance(cx, syntax).is_some()
}

fn is_call_of(cx: Context<'_>, syntax: &ast::Expr, function: &str) -> bool {
    matches!(syntax.kind, ExprKind::SystemCall(name, _) if cx.name(name) == function)
}

pub fn is_inferred_clock<'a>(cx: Context<'a>, terms: &'a [ast::EventTerm]) -> bool {
    matches!(terms, [term] if is_call_of(cx, actual(cx, &term.expr).1, "$inferred_clock"))
}

/// The events of a term that is a clocking block, a sequence or an argument that is an event. `None` for a value.
pub fn events<'a>(cx: Context<'a>, term: &'a ast::EventTerm) -> Option<Result<Vec<Event>>> {
    if term.edge.is_some() {
        return None;
    }
    let events = events_of(cx, &term.expr)?;
    let Some(guard) = &term.iff else { return Some(events) };
    Some(cx.both(events, expr::condition(cx, guard)).and_then(|(events, guard)| {
        cx.all(events.into_iter().map(|event| {
            let both = |own| operator::binary(cx, BinaryOp::LogicalAnd, own, guard.clone(), guard.span);
            Ok(Event { iff: Some(event.iff.map_or(Ok(guard.clone()), both)?), ..event })
        }))
    }))
}

fn events_of<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Option<Result<Vec<Event>>> {
    let (cx, syntax) = actual(cx, syntax);
    let change = |value| vec![Event { edge: None, value, iff: None }];
    Some(match &syntax.kind {
        ExprKind::Temporal(temporal) if let Temporal::Event(terms) = &**temporal => timing::events(cx, terms),
        ExprKind::Temporal(temporal) if let Temporal::Parenthesized(inner, _) = &**temporal => events_of(cx, inner)?,
        _ if is_call_of(cx, syntax, "$global_clock") => clocking::global(cx, syntax.span),
        _ if is_call_of(cx, syntax, "$inferred_clock") => clocking::default_events(cx).and_then(|events| {
            events.map_or_else(|| Rule::Timing.fail(syntax.span, "there is no default clocking to infer"), Ok)
        }),
        _ if is_sequence(cx, syntax) => super::end_point(cx, syntax).map(change),
        _ => clocking::event(cx, syntax)?.map(change),
    })
}

/// The events of a clock. A clocking block stands for its own clock, and not for the event that follows that.
pub fn clock_events<'a>(cx: Context<'a>, terms: &'a [ast::EventTerm]) -> Result<Vec<Event>> {
    if let [ast::EventTerm { edge: None, expr, iff: None }] = terms
        && let (cx, expr) = actual(cx, expr)
        && let Some(block) = clocking::block(cx, expr)
    {
        return clocking::clock_of(cx, block);
    }
    timing::events(cx, terms)
}

/// The argument that names the clock of a sampled value function.
pub fn clock<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Clocking> {
    match &syntax.kind {
        ExprKind::Temporal(temporal) if let Temporal::Event(terms) = &**temporal => {
            if is_inferred_clock(cx, terms) {
                return clocking::default_events(cx).map(Clocking::Inferred);
            }
            clock_events(cx, terms).map(Clocking::Stated)
        }
        _ => Rule::Argument.fail(syntax.span, "a clock is needed here, such as `@(posedge clk)`"),
    }
}
