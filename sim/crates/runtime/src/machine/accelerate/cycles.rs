//! Lets an accelerator run whole cycles of a free clock, with no scheduler in between.

use fud3_sim_ir::{Bits, Expr, LocalId, Value};
use smallvec::SmallVec;

use super::Unsettled;
use crate::machine::frames::FrameId;
use crate::machine::threads::Ticket;
use crate::machine::{CHECK_INTERVAL, Flow, Machine};
use crate::program::{FreeClock, Home, Idling};

/// About how many runs of a process one call of `run_cycles` stands for, so that the caller hears from us often.
const SLICE: u64 = 1 << 25;

/// The locals in which waiting threads count a clock's edges down.
type Counters = SmallVec<[(FrameId, LocalId); 2]>;

impl Machine<'_> {
    /// Lets the accelerator run whole cycles of a clock, if nothing else happens in them and they end by `until`.
    /// Returns whether it ran any. If so, the present time step is unfinished.
    #[inline]
    pub(in crate::machine) fn run_cycles(&mut self, until: u64) -> Flow<bool> {
        let Some((clock, thread)) = self.acceleration.rise.take() else { return Ok(false) };
        let Some((limit, counters)) = self.free_cycles(clock, thread, until) else { return Ok(false) };
        let this = &mut self.acceleration;
        let Some(engine) = this.engine.as_mut().filter(|_| limit > 0) else { return Ok(false) };
        let cycles = engine.accelerator.run_cycles(&mut self.state.words, clock.var, limit);
        if cycles == 0 {
            return Ok(false);
        }
        (this.unsettled, this.rise) = (Unsettled::Any, Some((clock, thread)));
        this.age = this.age.saturating_add(cycles as u32);
        self.budget.spent += cycles * engine.owns.len() as u64 / (SLICE / CHECK_INTERVAL);
        self.state.time += cycles * clock.period;
        self.state.agenda.postpone_next(cycles * clock.period);
        for (frame, counter) in counters {
            if let Value::Bits(left) = &mut self.state.frames[frame].values[counter.index()] {
                *left = Bits::from_u64(left.width(), left.low_word() - cycles);
            }
        }
        self.run_effects()?;
        Ok(true)
    }

    /// How many cycles of a clock that has just risen concern nobody but the accelerator and these counters.
    fn free_cycles(&mut self, clock: FreeClock, thread: Ticket, until: u64) -> Option<(u64, Counters)> {
        let engine = self.acceleration.attached().filter(|engine| engine.clocks.contains(&clock.var))?;
        if !self.clock_is_high(clock) || self.state.watches.monitors(clock.var) || self.host.waves.is_recording() {
            return None;
        }
        let mut limit = (SLICE / engine.owns.len().max(1) as u64).max(16);
        let counters = self.edge_counters(clock)?;
        for &(frame, counter) in &counters {
            limit = limit.min(self.state.frames[frame].values[counter.index()].as_bits()?.to_u64()?);
        }
        let other = self.state.agenda.time_after_waking(thread)?;
        let last = until.min(other.map_or(u64::MAX, |time| time - 1));
        Some((limit.min(last.checked_sub(self.state.time)? / clock.period), counters))
    }

    /// `None` if an edge of the clock would make a thread of ours do more than count.
    fn edge_counters(&mut self, clock: FreeClock) -> Option<Counters> {
        let (sensors, mut counters) = (&self.program.sensors, Counters::new());
        for &sensor in sensors.of_var[clock.var.index()].iter().chain(&sensors.polled) {
            if !self.state.sensing.has_waiters(sensor) {
                continue;
            }
            let idling = sensors.all[sensor as usize].idling.as_ref()?;
            let frames: SmallVec<[FrameId; 2]> = self.state.sensing.frames(sensor).collect();
            match idling {
                _ if frames.is_empty() => return None,
                &Idling::Counting(counter) => {
                    for frame in frames {
                        if self.state.frames[frame].alias(counter).is_some() || counters.contains(&(frame, counter)) {
                            return None;
                        }
                        counters.push((frame, counter));
                    }
                }
                Idling::Polling(conditions) => {
                    frames.into_iter().try_for_each(|frame| self.is_idle(frame, conditions).then_some(()))?
                }
            }
        }
        Some(counters)
    }

    /// The accelerator stops when anything that these conditions read changes.
    fn is_idle(&mut self, frame: FrameId, conditions: &[(Expr, bool)]) -> bool {
        let keeps =
            |this: &mut Self, (condition, idle): &(Expr, bool)| this.holds(condition).is_ok_and(|now| now == *idle);
        self.in_frame(frame, |this| conditions.iter().all(|condition| keeps(this, condition)))
    }

    #[inline]
    pub(in crate::machine) fn clock_is_high(&self, clock: FreeClock) -> bool {
        matches!(self.program.homes[clock.var.index()], Home::Words(at) if self.state.words[at as usize] == 1)
    }
}
