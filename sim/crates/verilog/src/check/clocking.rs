//! Clocking blocks (IEEE 1800-2017 14), as ordinary variables and the threads that keep them.
//!
//! ```text
//! clocking cb @(posedge clk);     forever @(posedge clk) begin         // in the Observed region
//!   input a;                        cb.a = $sampled(a); cb.$time = now; -> cb.$event;
//!   output #2 b;                  end
//! endclocking                     forever @(cb.$event or cb.b$driven)  // in the Reactive region
//!                                   if (cb.$time == now && cb.b$driven) begin b <= #2 cb.b$value; cb.b$driven = 0; end
//! cb.b <= 1;                      cb.b$value <= 1; cb.b$driven <= '1;
//! ```

mod threads;

use std::cell::RefCell;
use std::rc::Rc;

use fud3_sim_ir::Bits;
use fud3_sim_verilog_syntax::ast;
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::Context;
use super::declare::{self, resolve, variable};
use super::draft::{Entity, Reached, Scope, ScopeKind};
use super::expr::name::{self, Meaning};
use super::expr::{self, convert, operator};
use super::lookup::{self, Found};
use super::stmt::timing;
use crate::error::{Result, Rule};
use crate::scope::{DefaultClocking, Verification};
use crate::typed::{
    BinaryOp, Event, Expr, ExprKind, Logic, Reference, StmtKind, Timing, Type, VariableId, VariableKind,
};

/// The hidden variables of a body's clocking blocks.
#[derive(Default)]
pub(super) struct Clockvars {
    /// By the variable that has the signal's name.
    outputs: RefCell<FxHashMap<VariableId, Output>>,
    /// By a block's event: one more than the time of its last tick.
    stamps: RefCell<FxHashMap<VariableId, VariableId>>,
}

/// What has been driven since the last tick.
#[derive(Clone, Copy)]
struct Output {
    value: VariableId,
    /// A mask of the bits, or one bit for what is no vector.
    driven: VariableId,
    event: VariableId,
}

pub(super) fn declared<'a>(cx: Context<'a>, declaration: Verification<'a>) -> Result<Entity<'a>> {
    Ok(match declaration {
        Verification::Clocking(block) => {
            let table = cx.compilation.table(block, |collector| collector.clocking(block));
            let name = block.name.map(|name| cx.name(name.name).to_owned());
            Entity::Scope(
                cx.scope.inner(ScopeKind::Clocking(block), table).add(cx.compilation, name, block.span)?,
                None,
            )
        }
        Verification::ClockingEvent => Entity::Variable(threads::start(cx)?),
        Verification::ClockingSignal(signal) => {
            let ty = expr::alone(outside(cx), &signal.signal)?.ty;
            if ty == Type::Void {
                return Rule::Type.fail(signal.signal.span, "a `void` cannot be a signal of a clocking block");
            }
            let id = variable::add(cx, cx.name(signal.name.name), signal.name.span, ty, VariableKind::Static);
            // Only the block's own threads write it.
            cx.home.body.typed.borrow_mut().variables[id.index()].is_const = true;
            Entity::Variable(id)
        }
        Verification::Named(_) | Verification::Checker(_) | Verification::Formal(_) => Entity::Absent,
    })
}

/// The context around the block that is the current scope.
fn outside(cx: Context<'_>) -> Context<'_> {
    cx.at(Reached { scope: cx.scope.outer.unwrap_or(cx.scope), route: cx.route })
}

/// A block without signals gets its threads only if something waits for it. One that only names the clock of some
/// assertions costs nothing.
pub(super) fn check<'a>(cx: Context<'a>, found: Found<'a>) -> Result<()> {
    let Entity::Scope(scope, _) = resolve(cx.compilation, found)? else { return Ok(()) };
    let block = Reached { scope, route: None };
    // A virtual interface may lead to any instance.
    let may_be_chosen = scope.name.is_some() && scope.body.definition.is(ast::ModuleKind::Interface);
    if syntax(scope).signals.is_empty() && !may_be_chosen {
        return clock_of(cx, block).map(drop);
    }
    event_of(cx, block, found.entry().span).map(drop)
}

fn syntax<'a>(scope: &Scope<'a>) -> &'a ast::Clocking {
    let ScopeKind::Clocking(block) = scope.kind else { unreachable!("this is the scope of a clocking block") };
    block
}

/// The block that a name stands for, if it stands for one.
pub(super) fn block<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Option<Reached<'a>> {
    if !matches!(syntax.kind, ast::ExprKind::Name(_) | ast::ExprKind::Member(..)) {
        return None;
    }
    match name::meaning(cx, syntax) {
        Ok(Meaning::Scope(block)) if matches!(block.scope.kind, ScopeKind::Clocking(_)) => Some(block),
        _ => None,
    }
}

pub(super) fn clock_of<'a>(cx: Context<'a>, block: Reached<'a>) -> Result<Vec<Event>> {
    timing::events(outside(cx.at(block)), &syntax(block.scope).events)
}

/// The event of the block that a name stands for, if it stands for one.
pub(super) fn event<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Option<Result<Expr>> {
    block(cx, syntax).map(|block| event_of(cx, block, syntax.span))
}

fn event_of<'a>(cx: Context<'a>, block: Reached<'a>, span: Span) -> Result<Expr> {
    let id = declare::variable_in(Context::new(cx.compilation, block.scope), 0)?;
    Ok(variable::read(cx, block.route, id, span))
}

fn default(cx: Context<'_>) -> Result<Option<Reached<'_>>> {
    let cx = Context::new(cx.compilation, cx.home);
    let Some((scope, default)) = cx.home.outward().find_map(|scope| Some((scope, scope.table.defaults.clocking?.0)))
    else {
        return Ok(None);
    };
    let owner = lookup::reach(cx, scope);
    match default {
        DefaultClocking::Slot(slot) => match resolve(cx.compilation, Found { scope, slot })? {
            Entity::Scope(scope, _) => Ok(Some(Reached { scope, ..owner })),
            _ => Ok(None),
        },
        DefaultClocking::Name(name) => match block(cx.at(owner), name) {
            None => Rule::Kind.fail(name.span, format!("`{}` is not a clocking block", cx.text(name.span))),
            block => Ok(block),
        },
    }
}

pub(super) fn default_events(cx: Context<'_>) -> Result<Option<Vec<Event>>> {
    default(cx)?.map(|block| clock_of(cx, block)).transpose()
}

/// The nearest global clock, here or up the hierarchy (IEEE 1800-2017 14.14).
pub(super) fn global(cx: Context<'_>, span: Span) -> Result<Vec<Event>> {
    let cx = Context::new(cx.compilation, cx.home);
    let mut above = std::iter::successors(Some(cx.home), |scope| scope.above());
    match above.find_map(|scope| Some((scope, scope.table.defaults.global_clocking?.0))) {
        Some((scope, block)) => timing::events(cx.at(lookup::reach(cx, scope)), &block.events),
        None => Rule::Timing.fail(span, "this needs a `global clocking`, here or in a module above"),
    }
}

/// `##count`. A count of 0 waits too, unless the clock has just ticked.
pub(super) fn cycles<'a>(cx: Context<'a>, count: &'a ast::Expr) -> Result<Timing> {
    let span = count.span;
    let Some(block) = default(cx)? else { return Rule::Timing.fail(span, "`##` needs a `default clocking`") };
    let event = event_of(cx, block, span)?;
    let count = convert::convert(cx, expr::integral(cx, count)?, &Type::int())?;
    let stamp = event.variable().map(|event| block.scope.body.clockvars.stamps.borrow()[&event.id]);
    let stamp = variable::read(cx, block.route, stamp.expect("an event is a variable"), span);
    let is_between = operator::binary(cx, BinaryOp::Ne, stamp, threads::stamp(cx, span)?, span)?;
    let arm = (count.clone(), count);
    let count = ExprKind::Conditional(vec![arm], convert::convert(cx, is_between, &Type::int())?.into());
    Ok(Timing::Repeat(Expr::new(Type::int(), count, span), vec![Event { edge: None, value: event, iff: None }]))
}

/// `block.signal <= value`, if the target is an output of a clocking block.
pub(super) fn drive<'a>(cx: Context<'a>, syntax: &'a ast::Assign, span: Span) -> Option<Result<StmtKind>> {
    if !has_member(&syntax.target) {
        return None;
    }
    let target = expr::operand(cx, &syntax.target).ok()?;
    let signal = target.variable()?;
    let body = cx.body(signal.route);
    let scope = body.scopes.borrow()[cx.variable(signal).scope.index()];
    if !matches!(scope.kind, ScopeKind::Clocking(_)) {
        return None;
    }
    Some(event_of(cx, Reached { scope, route: signal.route }, span).and_then(|_| {
        let Some(output) = body.clockvars.outputs.borrow().get(&signal.id).copied() else {
            return Rule::Assignment.fail(target.span, format!("`{}` is an input of its block", cx.text(target.span)));
        };
        let hidden = |id| variable::read(cx, signal.route, id, target.span);
        let timing = match &syntax.timing {
            None => None,
            Some(ast::Timing::Cycles(count)) => {
                let event = Event { edge: None, value: hidden(output.event), iff: None };
                Some(Timing::Repeat(expr::integral(cx, count)?, vec![event]))
            }
            Some(_) => return Rule::Timing.fail(span, "a drive of a clocking block can be delayed only by `##`"),
        };
        let value = expr::assigned(cx, &syntax.value, &target.ty)?;
        let is_vector = cx.variable(signal).ty.is_packed();
        let driven = if is_vector { rebased(&target, hidden(output.driven)) } else { hidden(output.driven) };
        let all = Expr::constant(driven.ty.clone(), Bits::ones(driven.ty.width()), span);
        let writes = [(rebased(&target, hidden(output.value)), value), (driven, all)];
        Ok(threads::sequence(writes.map(|(target, value)| threads::update(target, value, timing.clone())), span).kind)
    }))
}

fn has_member(target: &ast::Expr) -> bool {
    match &target.kind {
        ast::ExprKind::Index(base, _) => has_member(base),
        ast::ExprKind::Slice(slice) => has_member(&slice.base),
        other => matches!(other, ast::ExprKind::Member(..)),
    }
}

/// The same part of another variable.
fn rebased(part: &Expr, variable: Expr) -> Expr {
    let mut part = part.clone();
    let base = match &mut part.kind {
        ExprKind::Element(base, _) | ExprKind::Member(base, _) => &mut **base,
        ExprKind::Slice(slice) => &mut slice.base,
        ExprKind::Sublist(parts) => &mut parts[0],
        _ => return variable,
    };
    *base = rebased(base, variable);
    part
}

/// A variable of the block that is the current scope, under a name that no source can spell.
fn hidden(cx: Context<'_>, name: &str, ty: Type, initial: Option<Logic>, span: Span) -> Expr {
    let id = variable::add(cx, name, span, ty.clone(), VariableKind::Static);
    let initial = initial.map(|bits| Rc::new(Expr::constant(ty.clone(), bits, span)));
    cx.home.body.typed.borrow_mut().variables[id.index()].initial = initial;
    Expr::new(ty, ExprKind::Variable(Reference { route: None, id }), span)
}
