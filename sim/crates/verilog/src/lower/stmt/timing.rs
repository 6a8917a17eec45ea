//! Lowers delays, event controls and named events.

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, RealBinary, Stmt};
use fud3_source::Span;

use super::{assign, loops};
use crate::lower::frame::Frame;
use crate::lower::{build, class, expr};
use crate::typed::{self, Edge, Event, Expr, Timing, Trigger};
use crate::value::EVENT_WIDTH;

pub(super) fn timed(f: &mut Frame, control: &Timing, stmt: &typed::Stmt, span: Span, out: &mut Vec<Stmt>) {
    if !matches!(control, Timing::Implicit) {
        wait(f, control, span, out);
        return super::lower(f, stmt, out);
    }
    f.suspend(span);
    let body = f.watching(|f| super::body(f, stmt));
    out.push(Stmt::Await(ir::Trigger::changes_in(&body)));
    out.extend(body);
}

pub(super) fn wait(f: &mut Frame, control: &Timing, span: Span, out: &mut Vec<Stmt>) {
    let waiting = waiting(f, control, span, out);
    out.push(waiting);
}

/// The statement that waits. What must be worked out before it is added to `now`.
pub(super) fn waiting(f: &mut Frame, control: &Timing, span: Span, now: &mut Vec<Stmt>) -> Stmt {
    f.suspend(span);
    match control {
        Timing::Delay(time) => Stmt::Delay(delay(f, time)),
        Timing::Event(events) => Stmt::Await(class::event::triggers(f, events, now)),
        Timing::Implicit => unreachable!("`@*` stands only before a statement"),
        Timing::Repeat(count, events) => {
            let (left, condition) = loops::countdown(f, count, now);
            let body = vec![build::increment(&left, -1), Stmt::Await(triggers(f, events))];
            f.while_loop(condition, body, span)
        }
    }
}

/// In ticks. A real delay is first rounded to the precision of its module.
pub fn delay(f: &mut Frame, time: &Expr) -> ir::Expr {
    let timescale = f.body().timescale();
    let value = expr::value(f, time);
    let (count, exponent) = if time.ty.is_real() {
        let steps = ir::Expr::real(10f64.powi((timescale.unit - timescale.precision).into()));
        let scaled = f.builtin(ir::Type::Real, Builtin::RealBinary(RealBinary::Mul), [value, steps], time.span);
        (f.builtin(ir::Type::Bits(64), Builtin::RealToInteger, [scaled], time.span), timescale.precision)
    } else {
        (build::resize(build::zero_if_unknown(value), 64, time.ty.is_signed()), timescale.unit)
    };
    build::binary(BinaryOp::Mul, count, ir::Expr::number(64, f.ticks_in(exponent)))
}

pub fn triggers(f: &mut Frame, events: &[Event]) -> Vec<ir::Trigger> {
    let trigger = |f: &mut Frame, event: &Event| {
        let value = expr::value(f, &event.value);
        let guard = event.iff.as_ref().map(|guard| expr::condition(f, guard));
        let edge = match event.edge {
            None => return ir::Trigger { edge: ir::Edge::Change, value, guard },
            Some(Edge::Pos) => ir::Edge::Rise,
            Some(Edge::Neg) => ir::Edge::Fall,
            Some(Edge::Both) => ir::Edge::Change,
        };
        ir::Trigger { edge, value: build::slice(value, 0, 1), guard }
    };
    f.watching(|f| events.iter().map(|event| trigger(f, event)).collect())
}

pub(super) fn trigger(f: &mut Frame, Trigger { event, is_nonblocking, timing }: &Trigger, out: &mut Vec<Stmt>) {
    let span = event.span;
    f.behaviour.effects = true;
    let target = f.watching(|f| expr::value(f, event));
    let count = build::binary(BinaryOp::Add, build::slice(target.clone(), 0, 32), build::int(1));
    let value = if f.lw.uses.asks_triggered {
        build::concat(vec![time_stamp(f, span), count])
    } else {
        build::resize(count, EVENT_WIDTH, false)
    };
    let fire = |f: &mut Frame, out: &mut Vec<Stmt>| match is_nonblocking {
        true => assign::nonblocking(f, target, value, None, span, out),
        false => assign::blocking(f, target, value, span, out),
    };
    match timing {
        // The counter is read when the wait is over, since the event may have been triggered meanwhile.
        Some(control) => assign::later(f, f.locals.len(), control, span, out, fire),
        None => fire(f, out),
    }
}

/// `event.triggered`.
pub fn is_triggered(f: &mut Frame, event: ir::Expr, span: Span) -> ir::Expr {
    build::binary(BinaryOp::Equal, build::slice(event, 32, 64), time_stamp(f, span))
}

fn time_stamp(f: &Frame, span: Span) -> ir::Expr {
    build::binary(BinaryOp::Add, f.builtin(ir::Type::Bits(64), Builtin::Time, [], span), ir::Expr::number(64, 1))
}
