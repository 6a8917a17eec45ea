//! Runs to the next alarm in strides, with a checkpoint before each, and lands just short of it.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use fud3_sim_ir::{Bits, VarId};
use fud3_sim_runtime::Status;

use super::history::Moment;
use super::{Debugger, Reason, Watch};
use crate::engine::{Recipe, Supplier};
use crate::{Engine, Error, Result};

pub(super) const FIRST_STRIDE: u64 = 256;
/// What a stride should take: the last is run twice, and nothing is printed until one has ended.
const STRIDE_TIME: Duration = Duration::from_millis(25);
/// A shorter run is not worth compiling for.
const INTERPRETED_TIME: Duration = Duration::from_millis(4);
/// How long an interrupted run waits for the end of its cycle, since the clock may have stopped.
const GRACE: Duration = Duration::from_secs(1);

/// A move forwards.
pub(super) struct Journey {
    /// In edges. An interruption or a failure brings it forward to the present cycle.
    pub target: u64,
    /// Whether conditions and failures stop it.
    pub is_armed: bool,
    pub interrupted: Option<Instant>,
}

impl Debugger {
    /// Runs to the end of the cycle `edge`, or of an earlier one in which something stops it.
    pub(super) fn run_to(&mut self, edge: u64, watches: bool, journey: &mut Journey) -> Result<Reason> {
        if self.is_finished {
            return Ok(Reason::Finished);
        }
        let began = Instant::now();
        self.set(self.watcher.is_armed, watches.into())?;
        loop {
            if self.cancel.swap(false, Ordering::Relaxed) {
                journey.target = self.edge;
                journey.interrupted.get_or_insert_with(Instant::now);
            }
            if journey.interrupted.is_some_and(|when| when.elapsed() > GRACE) {
                return Ok(Reason::Interrupted);
            }
            if self.recipe.engine == Engine::Jit || began.elapsed() > INTERPRETED_TIME {
                self.compile(false)?;
            }
            self.set(self.watcher.target, edge.min(journey.target))?;
            let failures = self.run.failure_count();
            let reason = self.run_stride(journey)?;
            if reason == Some(Reason::Finished) {
                self.finish()?;
            }
            self.publish(failures, journey.is_armed)?;
            if journey.is_armed && self.failure.is_some() {
                journey.target = self.edge;
            }
            if let Some(reason) = reason {
                return Ok(reason);
            }
        }
    }

    /// Gives the reason why no other stride should follow, if there is one.
    fn run_stride(&mut self, journey: &mut Journey) -> Result<Option<Reason>> {
        // Only the debugger's own tick is left, which would go on for ever.
        let is_still = self.clocking.clock.is_none() && self.run.pending_events() <= 1;
        if is_still
            && journey.target == u64::MAX
            && self.pokes_done == self.pokes.len()
            && !self.watcher.watches_cycle()
        {
            return Ok(Some(Reason::Idle));
        }
        let began = Instant::now();
        self.remember()?;
        let remembering = began.elapsed();
        let now = self.run.time();
        // A stride is either all replay or all new.
        let replayed = self.output.fresh_from.checked_sub(1).filter(|&last| last > now);
        let end = now.saturating_add(self.stride).min(replayed.unwrap_or(u64::MAX));
        let ran = self.run.run_until_alarm(end, self.watcher.alarm, journey.is_armed);
        self.watcher.has_run_compiled |= self.run.is_accelerated();
        let reason = match ran {
            Err(error) => Reason::Broken(error.to_string()),
            Ok(_) if self.get(self.watcher.alarm)? != 0 => Reason::Arrived,
            Ok(Status::Finished) => return Ok(Some(Reason::Finished)),
            Ok(Status::Idle) => return Ok(Some(Reason::Idle)),
            Ok(_) if self.run.time() == u64::MAX => return Ok(Some(Reason::Idle)),
            Ok(_) => {
                let took = began.elapsed();
                let wanted = STRIDE_TIME.max(16 * remembering);
                if took > 4 * wanted {
                    self.stride = self.stride.div_ceil(2);
                } else if took < wanted && self.run.time() - now == self.stride {
                    self.stride = self.stride.saturating_mul(2);
                }
                return Ok(None);
            }
        };
        let before = self.run.time().saturating_sub(1).max(now);
        self.recall()?;
        loop {
            if self.cancel.swap(false, Ordering::Relaxed) {
                journey.target = 0;
                journey.interrupted.get_or_insert_with(Instant::now);
            }
            if self.run.run_until(before)? != Status::Interrupted {
                return Ok(Some(reason));
            }
        }
    }

    pub(super) fn finish(&mut self) -> Result<()> {
        self.is_finished = true;
        Ok(self.run.end()?)
    }

    /// Takes note of where the run is, and passes on what is new since it had reported this many failures.
    pub(super) fn publish(&mut self, failures: u64, repeats_failures: bool) -> Result<()> {
        self.edge = self.get(self.watcher.edges)?;
        let shown = self.output.publish(self.run.time());
        let is_new = shown.map_err(|error| Error::new(format!("cannot write the simulation's output: {error}")))?;
        if (is_new || repeats_failures) && self.run.failure_count() > failures {
            let first = self.run.failures().get(failures as usize).map(ToString::to_string);
            self.failure.get_or_insert(first.unwrap_or_else(|| "the design has failed again".into()));
        }
        Ok(())
    }

    pub(super) fn remember(&mut self) -> Result<()> {
        let time = self.run.time();
        let edge = self.edge;
        let pokes_done = self.pokes_done;
        self.history.push(Moment { checkpoint: self.run.checkpoint()?, time, edge, pokes_done });
        Ok(())
    }

    /// Goes back to the last checkpoint.
    pub(super) fn recall(&mut self) -> Result<()> {
        let moment = self.history.last().ok_or_else(|| Error::new("the simulation has not started"))?;
        self.output.discard();
        self.edge = moment.edge;
        self.pokes_done = moment.pokes_done;
        self.is_finished = false;
        Ok(self.run.rewind(&moment.checkpoint)?)
    }

    /// Switches to the program that watches these, unless that is running.
    pub(super) fn install(&mut self, watches: &[Watch]) -> Result<()> {
        let program = self.watcher.select(watches)?;
        if !std::sync::Arc::ptr_eq(&program.program, self.run.program()) {
            self.reinstall()?;
        }
        Ok(())
    }

    /// Starts again in the interpreter.
    pub(super) fn reinstall(&mut self) -> Result<()> {
        let program = self.watcher.select(&self.watcher.watches.clone())?;
        self.run.switch_to(program.program.clone())?;
        self.uncompiled = Some(program);
        self.stride = FIRST_STRIDE;
        self.watcher.has_run_compiled = false;
        Ok(())
    }

    pub(super) fn compile(&mut self, waves: bool) -> Result<()> {
        let Some(executable) = self.uncompiled.take() else { return Ok(()) };
        let recipe = Recipe { waves, ..self.recipe.clone() };
        Supplier { executable, recipe, cache: self.cache.clone(), simulation: self.run.accelerators() }.supply()
    }

    /// Reads one of the watcher's own variables.
    pub(super) fn get(&mut self, var: VarId) -> Result<u64> {
        Ok(self.run.peek(var, &[])?.as_bits().map_or(0, Bits::low_word))
    }

    pub(super) fn set(&mut self, var: VarId, word: u64) -> Result<()> {
        if self.get(var)? != word {
            self.run.poke(var, &[], Bits::from_u64(64, word).into())?;
        }
        Ok(())
    }
}
