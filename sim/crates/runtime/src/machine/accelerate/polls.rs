//! Lets edges of a clock pass without waking the threads that would only count them, or find nothing to do.

use fud3_sim_ir::{Expr, PlaceKind, Stmt, VarId};
use fud3_sim_passes::{Counter, Poll};
use smallvec::SmallVec;

use crate::machine::frames::FrameId;
use crate::machine::{Flow, Machine};

/// The loops in which threads wait for a clock, each with the thread's frame.
pub(super) type Polls<'a> = SmallVec<[(&'a Poll, FrameId); 2]>;

impl<'a> Machine<'a> {
    /// `None` if anything else of ours waits for the clock.
    pub(super) fn polls(&self, clock: VarId) -> Option<Polls<'a>> {
        let (sensors, sensing, mut polls) = (&self.program.sensors, &self.state.sensing, Polls::new());
        let all = sensors.of_var[clock.index()].iter().chain(&sensors.polled);
        for &id in all.filter(|&&id| sensing.has_waiters(id)) {
            let sensor = &sensors.all[id as usize];
            let poll = sensor.poll.as_ref().filter(|_| sensor.processes.is_empty())?;
            polls.extend(sensing.frames(id).map(|frame| (poll, frame)));
        }
        Some(polls)
    }

    /// How many cycles they would all idle through. The accelerator stops when anything that they read changes.
    pub(super) fn idle_cycles(&mut self, polls: &Polls) -> Flow<u64> {
        let mut cycles = u64::MAX;
        for (n, &(poll, frame)) in polls.iter().enumerate() {
            let others = || polls[..n].iter().chain(&polls[n + 1..]);
            let (own, is_apart) =
                (&self.state.frames[frame], |other| other != frame && !self.state.frames[other].has_aliases());
            let is_private = |counter: &Counter| match counter.place.kind {
                _ if !others().all(|&(_, other)| is_apart(other)) => false,
                PlaceKind::Var(var) => {
                    !self.is_heeded(var) && !own.has_aliases() && others().all(|(other, _)| !other.reads.contains(&var))
                }
                PlaceKind::Local(local) => own.alias(local).is_none(),
                _ => false,
            };
            if !poll.counters.iter().all(is_private) {
                return Ok(0);
            }
            cycles = cycles.min(self.in_frame(frame, |this| this.idle_rounds(poll))?);
        }
        Ok(cycles)
    }

    /// Whether anything but a thread that is running would notice a change of the variable.
    fn is_heeded(&self, var: VarId) -> bool {
        self.acceleration.attached().is_none_or(|engine| engine.counters.contains(&var))
            || self.program.logic.readers(var).next().is_some()
            || !self.program.sensors.of_var[var.index()].is_empty()
            || self.state.watches.monitors(var)
    }

    fn idle_rounds(&mut self, poll: &Poll) -> Flow<u64> {
        for (condition, idle) in &poll.conditions {
            if self.holds(condition)? != *idle {
                return Ok(0);
            }
        }
        poll.counters.iter().try_fold(u64::MAX, |rounds, counter| {
            let bounds = counter.bounds.iter().map(|bound| self.word(bound)).collect::<Flow<SmallVec<[u64; 2]>>>()?;
            Ok(rounds.min(counter.rounds_before(self.word(&counter.place.to_expr())?, &bounds)))
        })
    }

    /// Moves the counters on by the cycles that have passed.
    pub(super) fn count_cycles(&mut self, polls: &Polls, cycles: u64) -> Flow {
        for &(poll, frame) in polls {
            for Counter { place, is_rising, .. } in &poll.counters {
                self.in_frame(frame, |this| {
                    let before = this.word(&place.to_expr())?;
                    let after = if *is_rising { before + cycles } else { before - cycles };
                    this.stmt(&Stmt::Assign(place.clone(), Expr::number(place.width(), after)))
                })?;
            }
        }
        Ok(())
    }
}
