//! Lowers sampled values. An earlier one is a register, which all who ask an instance for it share.

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Node, NodeMut, Stmt, Trigger};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::coverage::Owner;
use super::frame::Frame;
use super::instances::InstanceId;
use super::stmt::timing;
use super::{build, concurrent, expr, process, routine};
use crate::error::Rule;
use crate::typed::{self, Clocking, Event, Sampling};

/// What a frame knows of clocks.
#[derive(Default)]
pub(super) struct Context {
    /// That of the assertion or the `always` around the present expression.
    pub clock: Option<Vec<Trigger>>,
    /// Within a property: what must run before its conditions, because it is not to be sampled with them.
    pub prelude: Option<Vec<Stmt>>,
}

#[derive(Default)]
pub(super) struct Histories(FxHashMap<InstanceId, Vec<History>>);

struct History {
    source: Source,
    /// The most recent comes first.
    registers: Vec<ir::Expr>,
}

#[derive(Clone, PartialEq)]
struct Source {
    value: ir::Expr,
    clock: Vec<Trigger>,
    gate: ir::Expr,
}

/// The one edge in the list of an `always` whose signal its body leaves alone (IEEE 1800-2017 16.14.6).
pub(super) fn inferred_clock(events: &[Event], triggers: &[Trigger], body: &typed::Stmt) -> Option<Vec<Trigger>> {
    if let [event] = events {
        return (event.edge.is_some() || event.value.ty == typed::Type::Event).then(|| triggers.to_vec());
    }
    let is_read = |event: &Event| {
        let signal = event.value.variable();
        typed::Node::Stmt(body).any(&mut |node| matches!(node, typed::Node::Expr(it) if it.variable() == signal))
    };
    let mut clocks = events.iter().zip(triggers).filter(|(event, _)| event.edge.is_some() && !is_read(event));
    let (_, clock) = clocks.next()?;
    clocks.next().is_none().then(|| vec![clock.clone()])
}

pub(super) fn clock(f: &mut Frame, clock: &Clocking, span: Span) -> Vec<Trigger> {
    let events = match (clock, &f.sampling.clock) {
        (Clocking::Inferred(_), Some(inferred)) => return inferred.clone(),
        (Clocking::Stated(events) | Clocking::Inferred(Some(events)), _) => events,
        (Clocking::Inferred(None), None) => {
            let mistake = Rule::Timing.at(span, "this has no clock, and none can be inferred");
            f.lw.report.error(mistake.help("give it one, such as `@(posedge clk)`, or declare a `default clocking`"));
            return Vec::new();
        }
    };
    let triggers = timing::triggers(f, events);
    if triggers.iter().flat_map(|trigger| [&trigger.value].into_iter().chain(&trigger.guard)).any(has_locals) {
        f.lw.refuse(span, "a clock that reads an automatic variable");
    }
    triggers
}

pub(super) fn call(f: &mut Frame, sampling: &Sampling, span: Span) -> ir::Expr {
    let location = f.lw.location(span);
    match sampling {
        Sampling::Sampled(value) => f.watching(|f| expr::value(f, value)).sampled(location),
        Sampling::Past { value, ticks, gate, clock: clocking } => {
            let clock = clock(f, clocking, span);
            let gate = gate.as_ref().map_or(build::boolean(true), |gate| standalone(f, gate, &clock));
            let outer = f.sampling.clock.replace(clock.clone());
            let mut value = f.watching(|f| expr::value(f, value));
            f.sampling.clock = outer;
            delay(f, NodeMut::Expr(&mut value), &clock, &gate, *ticks, span);
            value.sampled(location)
        }
        Sampling::Future(value, _) => {
            if f.sampling.prelude.is_none() {
                f.lw.report
                    .error(Rule::Timing.at(span, "only a property can look at the next tick of the global clock"));
            }
            let value = expr::value(f, value).sampled(location);
            unsampled(f, value)
        }
        Sampling::EndPoint(formula) => concurrent::end_point(f, formula),
        Sampling::Triggered(formula) => {
            let last_match = concurrent::end_point(f, formula);
            unsampled(f, build::binary(BinaryOp::Equal, last_match, stamp(location)))
        }
    }
}

/// One more than the present time, so that 0 is no time.
pub(super) fn stamp(location: ir::Location) -> ir::Expr {
    build::binary(BinaryOp::Add, now(location), ir::Expr::number(64, 1))
}

pub(super) fn now(location: ir::Location) -> ir::Expr {
    ir::Expr::builtin(ir::Type::Bits(64), Builtin::Time, [], location)
}

/// A condition that any process can test.
pub(super) fn standalone(f: &mut Frame, condition: &typed::Expr, clock: &[Trigger]) -> ir::Expr {
    let owner = std::mem::replace(&mut f.lw.counters.owner, Owner::Nobody);
    let condition = routine::self_contained(f.lw, f.at, "$condition", condition.span, |f| {
        f.sampling.clock = Some(clock.to_vec());
        expr::condition(f, condition)
    });
    f.lw.counters.owner = owner;
    condition
}

fn unsampled(f: &mut Frame, value: ir::Expr) -> ir::Expr {
    let Some(mut prelude) = f.sampling.prelude.take() else { return value };
    let local = f.temporary(value, &mut prelude);
    f.sampling.prelude = Some(prelude);
    local.to_expr()
}

pub(super) fn has_locals(expr: &ir::Expr) -> bool {
    Node::Expr(expr).any(&mut |node| {
        matches!(node, Node::Expr(ir::Expr { kind: ir::ExprKind::Local(_), .. }))
            || matches!(node, Node::Place(ir::Place { kind: ir::PlaceKind::Local(_), .. }))
    })
}

/// Makes it read the values of so many ticks ago. A local has no past, and keeps its present value.
pub(super) fn delay(f: &mut Frame, node: NodeMut<'_>, clock: &[Trigger], gate: &ir::Expr, ticks: u32, span: Span) {
    match node {
        NodeMut::Expr(value) if build::is_constant(value) => {}
        NodeMut::Expr(value) if !has_locals(value) => {
            *value =
                register(f, Source { value: value.clone(), clock: clock.to_vec(), gate: gate.clone() }, ticks, span);
        }
        node => node.for_each_child(&mut |child| delay(f, child, clock, gate, ticks, span)),
    }
}

fn register(f: &mut Frame, source: Source, ticks: u32, span: Span) -> ir::Expr {
    let location = f.lw.location(span);
    let histories = f.lw.histories.0.entry(f.at.instance).or_default();
    let known = histories.iter().position(|history| history.source == source);
    let mut registers = known.map_or(Vec::new(), |position| histories.swap_remove(position).registers);
    let mut shifts = Vec::new();
    while registers.len() < ticks as usize {
        let input = registers.last().unwrap_or(&source.value).clone();
        let register = f.lw.hidden(f.at, "$past", input.ty.clone(), span);
        register.for_each_var(&mut |var| f.lw.design.vars[var.index()].initial = Some(at_start(&input)));
        registers.push(register.to_expr());
        shifts.push(Stmt::non_blocking(register, input.sampled(location)));
    }
    if !shifts.is_empty() {
        let mut body = Vec::new();
        build::branch([(source.gate.clone().sampled(location), shifts)], Vec::new(), &mut body);
        process::add(f.lw, f.at, span, |_| (ir::ProcessKind::Clocked(source.clock.clone()), body));
    }
    let register = registers[ticks as usize - 1].clone();
    f.lw.histories.0.entry(f.at.instance).or_default().push(History { source, registers });
    register
}

/// Before the first tick, the past is the value that the declarations give.
fn at_start(value: &ir::Expr) -> ir::Expr {
    let mut value = value.clone();
    NodeMut::Expr(&mut value).rewrite(&mut |node| {
        if let NodeMut::Expr(expr) = node
            && let Some(inner) = expr.as_sampled()
        {
            *expr = inner.clone();
        }
    });
    value
}
