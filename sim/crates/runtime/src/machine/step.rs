//! The order of things within a time step, and from one to the next.

use fud3_sim_ir::{ProcessKind, Value, VarId};

use super::{Flow, Machine, Unwind};
use crate::{RunError, Status};

/// What one round of the scheduler costs, beside the processes that it runs.
const ROUND_COST: u64 = 8;

/// Says after a time step whether to pause.
type Stop<'f, M> = &'f mut dyn FnMut(&mut M) -> Flow<bool>;

impl Machine<'_> {
    /// Runs the time steps up to and at `until`, or until `stop` holds after one.
    pub(crate) fn run(&mut self, until: u64, stop: Option<Stop<'_, Self>>) -> Flow<Status> {
        let skips = stop.is_none();
        self.run_in_steps_or_cycles(until, stop, skips)
    }

    /// With `skips`, an accelerator may run whole cycles, within which `stop` is not asked.
    pub(crate) fn run_in_steps_or_cycles(
        &mut self,
        until: u64,
        mut stop: Option<Stop<'_, Self>>,
        skips: bool,
    ) -> Flow<Status> {
        if !self.state.is_started {
            self.first_step()?;
        }
        loop {
            if self.state.is_finishing {
                return Ok(Status::Finished);
            }
            if self.budget.is_interrupted {
                return Ok(Status::Interrupted);
            }
            let Some(time) = self.next_event_time() else { return Ok(Status::Idle) };
            if time > until {
                self.state.time = self.state.time.max(until);
                return Ok(Status::Paused);
            }
            self.review_accelerator()?;
            if !skips || !self.run_cycles(time, until)? {
                self.state.time = time;
                self.release_due();
            }
            self.step()?;
            if let Some(stop) = &mut stop
                && stop(self)?
            {
                return Ok(if self.state.is_finishing { Status::Finished } else { Status::Paused });
            }
        }
    }

    /// Writes a variable from outside, and lets all that follows from it happen at the present time.
    pub(crate) fn poke(&mut self, var: VarId, index: &[usize], value: Value) -> Flow {
        if !self.state.is_started {
            self.first_step()?;
        }
        if !self.acceleration.hears(var) || self.program.codes.has_force {
            self.detach()?;
        }
        let (address, _) = self.element_address(var, index)?;
        self.write(&address, value);
        self.step()
    }

    pub(crate) fn peek(&mut self, var: VarId, index: &[usize]) -> Flow<Value> {
        if !self.state.is_started {
            self.first_step()?;
        }
        if self.acceleration.hides(var) {
            self.detach()?;
        }
        let (address, ty) = self.element_address(var, index)?;
        Ok(self.read(&address, &ty))
    }

    /// Runs the final processes, and closes what the run has opened.
    pub(crate) fn end(&mut self) -> Flow {
        let finals = self.program.design.processes.iter().filter(|process| matches!(process.kind, ProcessKind::Final));
        let is_first_end = !std::mem::replace(&mut self.state.is_ended, true);
        self.state.is_finishing = true;
        for process in finals.filter(|_| is_first_end) {
            self.detach()?;
            self.run_process(process)?;
        }
        self.close_outputs()
    }

    pub(crate) fn close_outputs(&mut self) -> Flow {
        let closed = self.host.files.close_all();
        let flushed = self.host.options.out.flush();
        self.host.waves.close(self.state.time).map_err(|error| self.fail(error))?;
        self.check_output(closed.and(flushed))
    }

    fn element_address(&mut self, var: VarId, index: &[usize]) -> Flow<(super::Address, fud3_sim_ir::Type)> {
        let mut ty = &self.program.design.vars[var.index()].ty;
        let mut address = self.var_address(var, ty)?;
        for &index in index {
            ty = ty.element().unwrap_or(ty);
            address = address.index(index, ty);
        }
        Ok((address, ty.clone()))
    }

    fn first_step(&mut self) -> Flow {
        if let Some(path) = self.host.options.wave.clone() {
            self.host.waves.record_everything(path);
        }
        let started = self.start();
        self.end_process(started)?;
        self.step()?;
        self.end_startup();
        Ok(())
    }

    /// Finishes the present time step.
    fn step(&mut self) -> Flow {
        self.budget.step_start = self.budget.spent;
        while self.round()? {
            if self.spend(ROUND_COST)? {
                return Err(self.time_never_passes());
            }
        }
        self.end_step()
    }

    /// Does the most urgent kind of work that there is. Returns whether there may be more.
    #[inline]
    fn round(&mut self) -> Flow<bool> {
        self.run_ready_threads()?;
        self.settle()?;
        if self.is_careful {
            self.resolve_outputs();
        }
        let sampled = self.sample_sensors();
        self.end_process(sampled)?;
        self.trigger_accelerator()?;
        let triggered = self.run_triggered()?;
        self.budget.spent += triggered as u64;
        if triggered > 0 || self.state.threads.any_ready() || self.release_due() {
            return Ok(true);
        }
        let theirs = self.commit_accelerator();
        Ok(self.commit() || theirs)
    }

    #[inline]
    fn end_step(&mut self) -> Flow {
        self.end_accelerated_step()?;
        self.report_deferred()?;
        if !self.state.watches.is_empty() {
            let printed = self.print_watches();
            self.end_process(printed)?;
        }
        if self.host.waves.is_recording() {
            self.host.waves.sample(self.program, &self.state).map_err(|error| self.fail(error))?;
        }
        self.state.agenda.end_step();
        self.budget.step_start = self.budget.spent;
        self.spend(1).map(drop)
    }

    #[cold]
    pub(super) fn time_never_passes(&mut self) -> Unwind {
        let (design, time) = (&self.program.design, self.state.time);
        let error = match (self.state.sensing.last_cause, self.ready_thread_location()) {
            (Some(var), thread) => {
                let message = format!("`{}` keeps changing at time {time}, so time never passes", design.var_path(var));
                RunError::at(design, thread.unwrap_or(design.vars[var.index()].location), message)
            }
            (None, Some(thread)) => RunError::at(design, thread, format!("this process never lets time {time} pass")),
            (None, None) => RunError::new(format!("time {time} never passes")),
        };
        self.fail(error)
    }
}
