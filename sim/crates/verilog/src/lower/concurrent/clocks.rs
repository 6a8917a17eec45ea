//! What the monitors of one clock share: a count of its ticks, the latches of their `disable iff`, and the threads
//! that run their actions.
//!
//! A disable condition is not sampled, and counts even between ticks. So a latch keeps the last tick after which it
//! held. While that is the latest tick, the verdicts of that tick are void, and so are the attempts that it left open.

use fud3_sim_ir::{self as ir, BinaryOp, Bits, LateRegion, Place, ProcessKind, Stmt, Trigger};
use fud3_source::Span;

use super::{COUNT, any, both, differs, equals};
use crate::lower::frame::Frame;
use crate::lower::instances::At;
use crate::lower::{Lowering, build, process, program};

#[derive(Default)]
pub struct Clocks {
    all: Vec<Clock>,
    pulses: Vec<(Vec<Vec<Trigger>>, Pulse)>,
    /// What a report of a failure says of its attempt.
    attempt: Option<Place>,
}

struct Clock {
    triggers: Vec<Trigger>,
    ticks: ir::Expr,
    /// Each condition that is latched, and whether it has held since the last tick.
    latches: Vec<(ir::Expr, ir::Expr)>,
    groups: Vec<Group>,
}

/// The monitors whose actions one thread runs.
struct Group {
    is_disabled: ir::Expr,
    /// A monitor in the interpreter that shared its alarm would draw the compiled ones there too.
    is_compiled: bool,
    /// The last tick at which any of them had something to do.
    alarm: Place,
    actions: Vec<Stmt>,
    at: At,
    span: Span,
}

/// An edge in the Observed region of each time step in which any of some clocks ticks.
#[derive(Clone)]
pub(super) struct Pulse {
    pub trigger: Trigger,
    /// A bit for each clock.
    pub ticked: ir::Expr,
}

fn clock<'c>(f: &'c mut Frame, triggers: &[Trigger], span: Span) -> &'c mut Clock {
    let position = f.lw.clocks.all.iter().position(|clock| clock.triggers == triggers).unwrap_or_else(|| {
        let ticks = f.lw.hidden(f.at, "$ticks", COUNT, span);
        let count = Stmt::non_blocking(ticks.clone(), next(ticks.to_expr()));
        process::add(f.lw, f.at, span, |_| (ProcessKind::Clocked(triggers.to_vec()), vec![count]));
        let clock =
            Clock { triggers: triggers.to_vec(), ticks: ticks.to_expr(), latches: Vec::new(), groups: Vec::new() };
        f.lw.clocks.all.push(clock);
        f.lw.clocks.all.len() - 1
    });
    &mut f.lw.clocks.all[position]
}

fn next(ticks: ir::Expr) -> ir::Expr {
    build::binary(BinaryOp::Add, ticks, ir::Expr::number(64, 1))
}

pub(super) fn ticks(f: &mut Frame, triggers: &[Trigger], span: Span) -> ir::Expr {
    clock(f, triggers, span).ticks.clone()
}

/// Whether a condition has held at any time since the clock's last tick took effect.
pub(super) fn has_held(f: &mut Frame, triggers: &[Trigger], condition: ir::Expr, span: Span) -> ir::Expr {
    if build::is_constant(&condition) {
        return condition;
    }
    if let Some((_, held)) = clock(f, triggers, span).latches.iter().find(|(latched, _)| *latched == condition) {
        return held.clone();
    }
    let ticks = ticks(f, triggers, span);
    let last = f.lw.hidden(f.at, "$held", COUNT, span);
    last.for_each_var(&mut |var| f.lw.design.vars[var.index()].initial = Some(ir::Expr::bits(Bits::ones(64))));
    let latch = Stmt::if_else(condition.clone(), vec![Stmt::Assign(last.clone(), ticks.clone())], Vec::new());
    process::add(f.lw, f.at, span, |_| (ProcessKind::Comb, vec![latch]));
    let held = equals(last.to_expr(), ticks);
    clock(f, triggers, span).latches.push((condition, held.clone()));
    held
}

pub(super) fn pulse(f: &mut Frame, clocks: &[Vec<Trigger>], span: Span) -> Pulse {
    if let Some((_, pulse)) = f.lw.clocks.pulses.iter().find(|(known, _)| known == clocks) {
        return pulse.clone();
    }
    let counts: Vec<_> = clocks.iter().map(|triggers| ticks(f, triggers, span)).collect();
    let level = f.lw.hidden(f.at, "$pulse", ir::Type::BIT, span);
    let ticked = f.lw.hidden(f.at, "$ticked", ir::Type::Bits(clocks.len() as u32), span);
    process::add(f.lw, f.at, span, |f| {
        let mut round = Vec::new();
        let seen: Vec<_> = counts.iter().map(|count| f.temporary(count.clone(), &mut round).to_expr()).collect();
        round.push(Stmt::Await(counts.iter().cloned().map(Trigger::change).collect()));
        let bits = counts.into_iter().zip(seen).rev().map(|(count, seen)| differs(count, seen));
        round.push(Stmt::non_blocking(ticked.clone(), build::concat(bits.collect())));
        round.push(Stmt::non_blocking(level.clone(), build::not(level.to_expr())));
        thread(LateRegion::Observed, round, f.lw.location(span))
    });
    let pulse = Pulse { trigger: Trigger::change(level.to_expr()), ticked: ticked.to_expr() };
    f.lw.clocks.pulses.push((clocks.to_vec(), pulse.clone()));
    pulse
}

/// Has some actions run after a tick, unless that is disabled. Returns the statements with which a monitor asks for it.
pub(super) fn schedule(
    f: &mut Frame,
    triggers: &[Trigger],
    is_disabled: &ir::Expr,
    is_compiled: bool,
    actions: Vec<Stmt>,
    span: Span,
) -> Vec<Stmt> {
    let groups = &clock(f, triggers, span).groups;
    let known = groups.iter().position(|it| it.is_disabled == *is_disabled && it.is_compiled == is_compiled);
    let position = known.unwrap_or(groups.len());
    if known.is_none() {
        let alarm = f.lw.hidden(f.at, "$alarm", COUNT, span);
        let group = Group { is_disabled: is_disabled.clone(), is_compiled, alarm, actions: Vec::new(), at: f.at, span };
        clock(f, triggers, span).groups.push(group);
    }
    let due = f.lw.hidden(f.at, "$due", COUNT, span);
    let Clock { ticks, groups, .. } = clock(f, triggers, span);
    let group = &mut groups[position];
    group.actions.push(Stmt::if_else(equals(due.to_expr(), ticks.clone()), actions, Vec::new()));
    [due, group.alarm.clone()].map(|place| Stmt::non_blocking(place, next(ticks.clone()))).into()
}

pub(super) fn attempt_text(f: &mut Frame, span: Span) -> Place {
    let text = f.lw.clocks.attempt.take().unwrap_or_else(|| f.lw.hidden(f.at, "$attempt", ir::Type::Text, span));
    f.lw.clocks.attempt.insert(text).clone()
}

/// Adds the thread of each group.
pub fn finish(lw: &mut Lowering) {
    for Clock { ticks, groups, .. } in std::mem::take(&mut lw.clocks.all) {
        for Group { is_disabled, alarm, actions, at, span, .. } in groups {
            // Logic decides whether to wake the thread, so that machine code runs on through a reset.
            let wake = lw.hidden(at, ir::Verification::WAKE, COUNT, span);
            let is_due = both(equals(alarm.to_expr(), ticks.clone()), build::not(is_disabled));
            let decide = Stmt::Assign(wake.clone(), build::choose([(is_due, ticks.clone())], build::zero(COUNT)));
            process::add(lw, at, span, |_| (ProcessKind::Comb, vec![decide]));
            let wait = Stmt::Await(vec![Trigger::change(wake.to_expr())]);
            let round = vec![wait, Stmt::if_else(any(wake.to_expr()), actions, Vec::new())];
            process::add(lw, at, span, |f| thread(LateRegion::Reactive, round, f.lw.location(span)));
        }
    }
}

fn thread(region: LateRegion, round: Vec<Stmt>, location: ir::Location) -> (ProcessKind, Vec<Stmt>) {
    (ProcessKind::Thread, vec![program::resume_in(region, location), Stmt::forever(round, location)])
}
