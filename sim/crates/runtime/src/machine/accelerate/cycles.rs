//! Lets an accelerator run whole cycles of a free clock, with no scheduler in between.

use super::{Rise, Unsettled};
use crate::machine::{CHECK_INTERVAL, Flow, Machine};
use crate::program::{FreeClock, Home};

/// About how many runs of a process one call of `run_cycles` stands for, so that the caller hears from us often.
const SLICE: u64 = 1 << 25;

impl Machine<'_> {
    /// Lets the accelerator run whole cycles of a clock, if nothing else happens in them and they end by `until`.
    /// Returns whether it ran any. If so, the present time step is unfinished.
    #[inline]
    pub(in crate::machine) fn run_cycles(&mut self, next_event: u64, until: u64) -> Flow<bool> {
        let Some(delay) = self.acceleration.attached().map(|engine| engine.delay) else { return Ok(false) };
        let is_over = |rise: &mut Rise| rise.time.saturating_add(delay) < next_event;
        let Some(rise @ Rise { clock, .. }) = self.acceleration.rise.take_if(is_over) else { return Ok(false) };
        let Some(limit) = self.free_cycles(rise, rise.time + delay, until) else { return Ok(false) };
        let Some(polls) = self.polls(clock.var) else { return Ok(false) };
        let limit = limit.min(self.idle_cycles(&polls)?);
        let this = &mut self.acceleration;
        let Some(engine) = this.engine.as_mut().filter(|_| limit > 0) else { return Ok(false) };
        let cycles = engine.accelerator.run_cycles(&mut self.state.words, clock.var, limit);
        if cycles == 0 {
            return Ok(false);
        }
        let time = rise.time + cycles * clock.period;
        (this.unsettled, this.rise) = (Unsettled::Any, Some(Rise { time, ..rise }));
        this.age = this.age.saturating_add(cycles as u32);
        self.budget.spent += cycles * engine.owns.len() as u64 / (SLICE / CHECK_INTERVAL);
        self.state.time = time + delay;
        self.state.agenda.postpone_next(cycles * clock.period);
        self.count_cycles(&polls, cycles)?;
        self.run_effects()?;
        Ok(true)
    }

    /// How many cycles of a clock that has risen can pass, from `start` on, before anything else is due.
    fn free_cycles(&self, Rise { clock, thread, .. }: Rise, start: u64, until: u64) -> Option<u64> {
        let engine = self.acceleration.attached().filter(|engine| engine.clocks.contains(&clock.var))?;
        if !self.clock_is_high(clock) || self.state.watches.monitors(clock.var) || self.host.waves.is_recording() {
            return None;
        }
        let limit = (SLICE / engine.owns.len().max(1) as u64).max(16);
        let other = self.state.agenda.time_after_waking(thread)?;
        let last = until.min(other.map_or(u64::MAX, |time| time - 1));
        Some(limit.min(last.checked_sub(start)? / clock.period))
    }

    #[inline]
    pub(in crate::machine) fn clock_is_high(&self, clock: FreeClock) -> bool {
        matches!(self.program.homes[clock.var.index()], Home::Words(at) if self.state.words[at as usize] == 1)
    }
}
