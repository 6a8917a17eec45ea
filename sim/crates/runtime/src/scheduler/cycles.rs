//! Lets an accelerator run whole cycles of a free clock, with no scheduler in between.
//!
//! A thread that would only count those edges, or find nothing to do at them, is not woken.

use fud3_sim_ir::{Expr, PlaceKind, Stmt, VarId};
use fud3_sim_passes::{Counter, Poll};
use smallvec::SmallVec;

use super::acceleration::{Acceleration, Engine};
use crate::budget::CHECK_INTERVAL;
use crate::interpreter::{Flow, Interpreter};
use crate::store::FrameId;
use crate::threads::Rise;

/// About how many runs of a process one call stands for, so that the caller hears from the run often.
const SLICE: u64 = 1 << 25;

/// The loops in which threads wait for a clock, each with the thread's frame.
type Polls<'a> = SmallVec<[(&'a Poll, FrameId); 2]>;

/// Runs whole cycles of a clock, if nothing else happens in them and they end by `until`. Returns whether it ran any.
/// If so, the present time step is unfinished.
#[inline]
pub(super) fn run(
    interpreter: &mut Interpreter<'_>,
    acceleration: &mut Acceleration,
    next_event: u64,
    until: u64,
) -> Flow<bool> {
    let Some(engine) = acceleration.attached() else { return Ok(false) };
    let delay = engine.delay;
    let processes = engine.owns.len() as u64;
    let is_over = |rise: &mut Rise| rise.time.saturating_add(delay) < next_event;
    let Some(rise @ Rise { clock, .. }) = interpreter.state.threads.last_rise.take_if(is_over) else {
        return Ok(false);
    };
    let Some(limit) = free_cycles(interpreter, engine, rise, until) else { return Ok(false) };
    let Some(polls) = polls(interpreter, clock.var) else { return Ok(false) };
    let limit = limit.min(idle_cycles(interpreter, engine, &polls)?);
    if limit == 0 {
        return Ok(false);
    }
    let cycles = acceleration.run_cycles(&mut interpreter.state.store, rise, next_event, limit);
    if cycles == 0 {
        return Ok(false);
    }
    let time = rise.time + cycles * clock.period;
    interpreter.budget.add(cycles * processes / (SLICE / CHECK_INTERVAL));
    interpreter.state.threads.last_rise = Some(Rise { time, ..rise });
    interpreter.state.time = time + delay;
    interpreter.state.events.postpone_next(cycles * clock.period);
    count_cycles(interpreter, &polls, cycles)?;
    acceleration.run_effects(interpreter)?;
    Ok(true)
}

/// How many cycles of a clock that has risen can pass before anything else is due.
fn free_cycles(interpreter: &Interpreter<'_>, engine: &Engine, rise: Rise, until: u64) -> Option<u64> {
    let clock = rise.clock.var;
    if !engine.clocks.contains(&clock)
        || !interpreter.values().is_high(interpreter.program, clock)
        || interpreter.state.monitors.watches(clock)
        || interpreter.host.waves.is_recording()
    {
        return None;
    }
    let limit = (SLICE / engine.owns.len().max(1) as u64).max(16);
    let other = interpreter.state.events.time_after_waking(rise.thread)?;
    let last = until.min(other.map_or(u64::MAX, |time| time - 1));
    Some(limit.min(last.checked_sub(rise.time + engine.delay)? / rise.clock.period))
}

/// `None` if anything else in the interpreter waits for the clock.
fn polls<'a>(interpreter: &Interpreter<'a>, clock: VarId) -> Option<Polls<'a>> {
    let lists = &interpreter.program.lists;
    let waits = &interpreter.state.store.waits;
    let mut polls = Polls::new();
    for &id in lists.of_var[clock.index()].iter().chain(&lists.polled).filter(|&&id| waits.has_waiters(id)) {
        let list = &lists.all[id as usize];
        if !list.processes.is_empty() {
            return None;
        }
        let poll = list.poll.as_ref()?;
        polls.extend(waits.frames(id).map(|frame| (poll, frame)));
    }
    Some(polls)
}

/// How many cycles all the loops would idle through. The accelerator stops when anything that they read changes.
fn idle_cycles(interpreter: &mut Interpreter<'_>, engine: &Engine, polls: &Polls) -> Flow<u64> {
    let mut cycles = u64::MAX;
    for (n, &(poll, frame)) in polls.iter().enumerate() {
        let frames = &interpreter.values().frames;
        let others = || polls[..n].iter().chain(&polls[n + 1..]);
        let is_private = |counter: &Counter| match counter.place.kind {
            _ if others().any(|&(_, other)| other == frame || frames[other].has_aliases()) => false,
            PlaceKind::Var(var) => {
                !is_heeded(interpreter, engine, var)
                    && !frames[frame].has_aliases()
                    && others().all(|(other, _)| !other.reads.contains(&var))
            }
            PlaceKind::Local(local) => frames[frame].alias(local).is_none(),
            _ => false,
        };
        if !poll.counters.iter().all(is_private) {
            return Ok(0);
        }
        cycles = cycles.min(interpreter.in_frame(frame, |interpreter| idle_rounds(interpreter, poll))?);
    }
    Ok(cycles)
}

/// Whether anything but a running thread would notice a change of the variable.
fn is_heeded(interpreter: &Interpreter<'_>, engine: &Engine, var: VarId) -> bool {
    engine.counters.contains(&var)
        || interpreter.program.logic.readers(var).next().is_some()
        || !interpreter.program.lists.of_var[var.index()].is_empty()
        || interpreter.state.monitors.watches(var)
}

fn idle_rounds(interpreter: &mut Interpreter<'_>, poll: &Poll) -> Flow<u64> {
    for (condition, idle) in &poll.conditions {
        if interpreter.holds(condition)? != *idle {
            return Ok(0);
        }
    }
    poll.counters.iter().try_fold(u64::MAX, |rounds, counter| {
        let bounds = counter.bounds.iter().map(|bound| Ok(interpreter.logic_word(bound)?.ones()));
        let bounds: SmallVec<[u64; 2]> = bounds.collect::<Flow<_>>()?;
        let count = interpreter.logic_word(&counter.place.to_expr())?;
        let is_known = count.is_known(counter.place.width());
        Ok(if is_known { rounds.min(counter.rounds_before(count.value, &bounds)) } else { 0 })
    })
}

/// Moves the counters on by the cycles that have passed.
fn count_cycles(interpreter: &mut Interpreter<'_>, polls: &Polls, cycles: u64) -> Flow {
    for &(poll, frame) in polls {
        for Counter { place, is_rising, .. } in &poll.counters {
            interpreter.in_frame(frame, |interpreter| {
                let before = interpreter.logic_word(&place.to_expr())?.value;
                let after = if *is_rising { before + cycles } else { before - cycles };
                interpreter
                    .stmt(&Stmt::Assign(place.clone(), Expr::number(place.width(), after).with_states_of(&place.ty)))
            })?;
        }
    }
    Ok(())
}
