//! The threads of a clocking block: one samples its inputs, and one drives its outputs.

use fud3_sim_ir::{Bits, Builtin, LateRegion, Verification};
use fud3_sim_verilog_syntax::ast::{self, Skew};
use fud3_source::Span;

use super::{Output, hidden, outside};
use crate::check::Context;
use crate::check::declare::{self, variable};
use crate::check::draft::Reached;
use crate::check::expr::target::{self, Writer};
use crate::check::expr::{self, constant, convert, operator};
use crate::check::stmt::timing;
use crate::error::{Result, Rule};
use crate::typed::{
    Assign, BinaryOp, Block, Clock, Driver, Edge, Event, Expr, ExprKind, If, Logic, Loop, Process, ProcessKind,
    Sampling, Stmt, StmtKind, Strengths, SystemCall, Timing, Trigger, Type, UnaryOp, VariableId,
};

/// Adds the threads of the block that is the current scope, and gives its event.
pub(super) fn start(cx: Context<'_>) -> Result<VariableId> {
    let block = super::syntax(cx.scope);
    let span = block.span;
    let clock = super::clock_of(cx, Reached { scope: cx.scope, route: None })?;
    let event = hidden(cx, "$event", Type::Event, None, span);
    let last_tick = hidden(cx, "$time", Type::vector(64, false).with_two_states(true), None, span);
    let mut samples = Vec::new();
    let mut drives = Vec::new();
    let mut news = vec![change(event.clone())];
    for (slot, signal) in (1..).zip(&block.signals) {
        let clockvar = variable::read(cx, None, declare::variable_in(cx, slot)?, signal.name.span);
        if let Some(skew) = &signal.input {
            samples.push(assign(clockvar.clone(), input(cx, signal, or_default(skew, &block.default_input), &clock)?));
        }
        if let Some(skew) = &signal.output {
            let timing = output_timing(cx, or_default(skew, &block.default_output), &clock)?;
            let (drive, driven) = output(cx, signal, &clockvar, timing, id(&event))?;
            drives.push(drive);
            news.push(change(driven));
        }
    }
    cx.home.body.clockvars.stamps.borrow_mut().insert(id(&event), id(&last_tick));
    samples.push(assign(last_tick.clone(), stamp(cx, span)?));
    let trigger = Trigger { event: event.clone(), is_nonblocking: false, timing: None };
    samples.push(Stmt { kind: StmtKind::Trigger(trigger.into()), span });
    add_thread(cx, Some(LateRegion::Observed), waiting(clock, sequence(samples, span)));
    if !drives.is_empty() {
        let is_tick = operator::binary(cx, BinaryOp::Eq, last_tick, stamp(cx, span)?, span)?;
        add_thread(cx, Some(LateRegion::Reactive), waiting(news, when(is_tick, sequence(drives, span))));
    }
    Ok(id(&event))
}

/// One more than the present time, so that 0 is no time.
pub(super) fn stamp(cx: Context<'_>, span: Span) -> Result<Expr> {
    let ty = Type::vector(64, false).with_two_states(true);
    let now = Expr::new(ty.clone(), ExprKind::System(SystemCall::Time(Clock::Ticks).into()), span);
    let next =
        operator::binary(cx, BinaryOp::Add, now, Expr::constant(ty.clone(), Logic::from_i64(64, 1), span), span)?;
    convert::assign(cx, next, &ty)
}

fn or_default<'a>(skew: &'a Skew, default: &'a Skew) -> &'a Skew {
    if matches!(skew, Skew::Unstated) { default } else { skew }
}

/// What an input takes at a tick. With a skew, that is a copy which another thread keeps behind the signal.
fn input<'a>(cx: Context<'a>, signal: &'a ast::ClockingSignal, skew: &'a Skew, clock: &[Event]) -> Result<Expr> {
    let span = signal.signal.span;
    let value = expr::alone(outside(cx), &signal.signal)?;
    let ty = value.ty.clone();
    let sampled =
        Expr::new(ty.clone(), ExprKind::System(SystemCall::Sampling(Sampling::Sampled(value.clone())).into()), span);
    let copy = || hidden(cx, &format!("{}$skewed", cx.name(signal.name.name)), ty.clone(), None, span);
    let (copy, round) = match skew {
        Skew::Unstated | Skew::Step => return Ok(sampled),
        Skew::Delay(delay) => {
            let Some(delay) = skew_delay(cx, delay)? else { return Ok(value) };
            let copy = copy();
            let wait = waiting(vec![change(value.clone())], Stmt { kind: StmtKind::Empty, span });
            (copy.clone(), sequence([update(copy, value, Some(delay)), wait], span))
        }
        Skew::Edge(edge) => {
            let copy = copy();
            (copy.clone(), waiting(other_edge(clock, *edge), update(copy, sampled, None)))
        }
    };
    add_thread(cx, None, round);
    Ok(copy)
}

/// `None` for `#0`.
fn skew_delay<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Option<Timing>> {
    let delay = timing::delay(outside(cx), syntax)?;
    if delay.as_integer().is_some_and(|delay| delay < 0) {
        return Rule::Range.fail(syntax.span, "a skew cannot be negative");
    }
    Ok((constant::value(cx, &delay)?.truth() == Some(true)).then_some(Timing::Delay(delay)))
}

fn other_edge(clock: &[Event], edge: Edge) -> Vec<Event> {
    clock.iter().map(|event| Event { edge: Some(edge), ..event.clone() }).collect()
}

fn output_timing<'a>(cx: Context<'a>, skew: &'a Skew, clock: &[Event]) -> Result<Option<Timing>> {
    match skew {
        Skew::Unstated => Ok(None),
        Skew::Step => Rule::Timing.fail(super::syntax(cx.scope).span, "`1step` is a skew only for an input"),
        Skew::Delay(delay) => skew_delay(cx, delay),
        Skew::Edge(edge) if clock.iter().all(|event| event.edge == Some(*edge)) => Ok(None),
        Skew::Edge(edge) => Ok(Some(Timing::Event(other_edge(clock, *edge)))),
    }
}

/// The statement that passes on what has been driven, and the mask of that.
fn output<'a>(
    cx: Context<'a>,
    signal: &'a ast::ClockingSignal,
    clockvar: &Expr,
    timing: Option<Timing>,
    event: VariableId,
) -> Result<(Stmt, Expr)> {
    let span = signal.signal.span;
    let name = cx.name(signal.name.name);
    let ty = &clockvar.ty;
    let target = target::target(outside(cx), &signal.signal, Writer::Deposit)?;
    let mut is_net = false;
    target.for_each_part(&mut |part| is_net |= part.variable().is_some_and(|it| cx.variable(it).net().is_some()));
    let floating = (is_net && ty.is_packed())
        .then(|| Logic::new(Bits::zero(ty.width()), Bits::zero(ty.width()), Bits::ones(ty.width())));
    let value = hidden(cx, &format!("{name}$value"), ty.clone(), floating.clone(), span);
    let mask_type = if ty.is_packed() { ty.clone() } else { Type::BIT };
    let none = Logic::from(Bits::zero(mask_type.width()));
    let driven = hidden(cx, &format!("{name}$driven"), mask_type.clone(), Some(none.clone()), span);
    let output = Output { value: id(&value), driven: id(&driven), event };
    cx.home.body.clockvars.outputs.borrow_mut().insert(id(clockvar), output);

    let write = if is_net {
        // The block is one more driver of a net, and floats until it first drives.
        let driver = hidden(cx, &format!("{name}$driver"), ty.clone(), floating, span);
        add_process(
            cx,
            ProcessKind::Driver(Driver {
                target,
                value: driver.clone(),
                delays: Vec::new(),
                strengths: Strengths::USUAL,
            }),
            span,
        );
        update(driver, value, timing)
    } else if ty.width() > 1 {
        let binary = |op, left, right| operator::binary(cx, op, left, right, span);
        let kept = binary(BinaryOp::And, target.clone(), operator::unary(cx, UnaryOp::Not, driven.clone(), span)?)?;
        let merged = binary(BinaryOp::Or, kept, binary(BinaryOp::And, value.clone(), driven.clone())?)?;
        let is_whole = operator::unary(cx, UnaryOp::And, driven.clone(), span)?;
        let arms = vec![(is_whole, update(target.clone(), value, timing.clone()))];
        let otherwise = Some(update(target, convert::explicit(cx, merged, ty, span)?, timing));
        Stmt { kind: StmtKind::If(If { qualifier: None, arms, otherwise }.into()), span }
    } else {
        update(target, value, timing)
    };
    let clear = assign(driven.clone(), Expr::constant(mask_type, none, span));
    Ok((when(driven.clone(), sequence([write, clear], span)), driven))
}

fn id(variable: &Expr) -> VariableId {
    variable.variable().expect("the variables of a block are whole").id
}

fn add_process(cx: Context<'_>, kind: ProcessKind, span: Span) {
    outside(cx).scope.edit(|scope| scope.processes.push(Process { kind, span }));
}

fn add_thread(cx: Context<'_>, region: Option<LateRegion>, round: Stmt) {
    let span = round.span;
    let resume = region.map(|region| {
        let call = ExprKind::Builtin(Builtin::from(Verification::ResumeIn(region)).into(), Vec::new());
        Stmt { kind: StmtKind::Expr(Expr::new(Type::Void, call, span)), span }
    });
    let forever = StmtKind::Loop(Loop { init: Vec::new(), condition: None, step: Vec::new(), body: round }.into());
    let body = sequence(resume.into_iter().chain([Stmt { kind: forever, span }]), span);
    add_process(cx, ProcessKind::Service(body), span);
}

fn change(value: Expr) -> Event {
    Event { edge: None, value, iff: None }
}

fn waiting(events: Vec<Event>, then: Stmt) -> Stmt {
    Stmt { span: then.span, kind: StmtKind::Timed(Timing::Event(events).into(), then.into()) }
}

fn when(condition: Expr, then: Stmt) -> Stmt {
    Stmt {
        span: then.span,
        kind: StmtKind::If(If { qualifier: None, arms: vec![(condition, then)], otherwise: None }.into()),
    }
}

pub(super) fn sequence(body: impl IntoIterator<Item = Stmt>, span: Span) -> Stmt {
    let block = Block { scope: None, variables: Vec::new(), join: None, body: body.into_iter().collect() };
    Stmt { kind: StmtKind::Block(block.into()), span }
}

fn assign(target: Expr, value: Expr) -> Stmt {
    Stmt {
        span: target.span,
        kind: StmtKind::Assign(Assign { target, value, is_nonblocking: false, timing: None }.into()),
    }
}

pub(super) fn update(target: Expr, value: Expr, timing: Option<Timing>) -> Stmt {
    Stmt { span: target.span, kind: StmtKind::Assign(Assign { target, value, is_nonblocking: true, timing }.into()) }
}
