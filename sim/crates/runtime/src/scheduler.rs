//! The order of things within a time step, and from one to the next.

mod acceleration;
mod cycles;
mod effects;
mod logic;
mod postponed;
mod start;
mod thread;
mod triggers;

use fud3_sim_ir::{LateRegion, ProcessKind, Region, Type, Value, VarId};

pub(crate) use self::acceleration::Acceleration;
use crate::foreign::{self, Point};
use crate::interpreter::{Flow, Interpreter, Unwind};
use crate::state::State;
use crate::store::Address;
use crate::system::check_output;
use crate::{RunError, Status};

/// What one round of the scheduler costs, beside the processes that it runs.
const ROUND_COST: u64 = 8;

/// `$finish` lets its time step end, but does not wait for ever for one that never would.
const MAX_ROUNDS_AFTER_FINISH: u32 = 10_000;

/// Says after a time step whether to pause.
pub(crate) type Stop<'f, 'a> = &'f mut dyn FnMut(&mut Scheduler<'a>) -> Flow<bool>;

/// Shares out the work of a run between the interpreter and an accelerator.
pub(crate) struct Scheduler<'a> {
    pub interpreter: Interpreter<'a>,
    pub acceleration: &'a mut Acceleration,
}

impl<'a> Scheduler<'a> {
    /// Runs the time steps up to and at `until`, or until `stop` holds after one. With `skips`, an accelerator may
    /// run whole cycles, within which `stop` is not asked.
    pub fn run(&mut self, until: u64, mut stop: Option<Stop<'_, 'a>>, skips: bool) -> Flow<Status> {
        self.ensure_started()?;
        loop {
            if self.interpreter.state.system.is_finishing {
                return Ok(Status::Finished);
            }
            if self.interpreter.budget.is_interrupted() {
                return Ok(Status::Interrupted);
            }
            let Some(time) = foreign::next_time(&mut self.interpreter) else { return Ok(Status::Idle) };
            if time > until {
                self.interpreter.state.time = self.interpreter.state.time.max(until);
                return Ok(Status::Paused);
            }
            self.acceleration.review(&mut self.interpreter)?;
            match foreign::unwatched_until(&self.interpreter, until) {
                Some(until) if skips && self.acceleration.run_cycles(&mut self.interpreter, until)? => {}
                _ => self.begin_step(time),
            }
            self.step()?;
            if let Some(stop) = &mut stop
                && stop(self)?
            {
                let is_finishing = self.interpreter.state.system.is_finishing;
                return Ok(if is_finishing { Status::Finished } else { Status::Paused });
            }
        }
    }

    /// Runs the time steps before `time`, and then one at it, unless the run has finished.
    pub fn evaluate_at(&mut self, time: u64) -> Flow {
        self.ensure_started()?;
        if time > self.interpreter.state.time {
            self.run(time - 1, None, true)?;
        }
        if self.interpreter.state.is_ended {
            return Ok(());
        }
        self.acceleration.review(&mut self.interpreter)?;
        self.begin_step(time.max(self.interpreter.state.time));
        self.step()
    }

    /// Writes a variable from outside, and lets all that follows from that happen at the present time.
    pub fn poke(&mut self, var: VarId, index: &[usize], value: Value) -> Flow {
        self.ensure_started()?;
        let program = self.interpreter.program;
        if !self.interpreter.state.store.inputs.role(var).is_input || program.codes.has_force {
            self.detach()?;
        }
        let (address, _) = self.element_address(var, index)?;
        self.interpreter.state.store.write(program, &address, value);
        self.step()
    }

    pub fn peek(&mut self, var: VarId, index: &[usize]) -> Flow<Value> {
        self.ensure_started()?;
        if self.acceleration.hides(var) {
            self.detach()?;
        }
        let (address, ty) = self.element_address(var, index)?;
        Ok(self.interpreter.values().read(&address, ty))
    }

    /// Between two time steps: takes back all processes from an accelerator, and brings every variable up to date.
    pub fn detach(&mut self) -> Flow {
        self.acceleration.detach(&mut self.interpreter)
    }

    /// Runs the final processes, and closes what the run has opened.
    pub fn end(&mut self) -> Flow {
        self.interpreter.state.system.is_finishing = true;
        if !std::mem::replace(&mut self.interpreter.state.is_ended, true) {
            let processes = &self.interpreter.program.design.processes;
            for process in processes.iter().filter(|process| matches!(process.kind, ProcessKind::Final)) {
                self.detach()?;
                // A `$finish` in one of them ends the run at once.
                let was_finishing = std::mem::take(&mut self.interpreter.state.system.is_finishing);
                let ran = self.interpreter.run_process(process);
                let finishes = self.interpreter.state.system.is_finishing;
                self.interpreter.state.system.is_finishing |= was_finishing;
                if ran.map(|_| finishes)? {
                    break;
                }
            }
        }
        self.close_outputs().map_err(|error| self.interpreter.fail(error))
    }

    pub fn close_outputs(&mut self) -> Result<(), RunError> {
        let host = &mut *self.interpreter.host;
        let closed = host.files.close_all();
        let flushed = host.options.out.flush();
        host.waves.close(self.interpreter.state.time)?;
        check_output(closed.and(flushed))
    }

    fn element_address(&mut self, var: VarId, index: &[usize]) -> Flow<(Address, &'a Type)> {
        let mut ty = &self.interpreter.program.design.vars[var.index()].ty;
        let mut address = self.interpreter.var_address(var, ty)?;
        for &index in index {
            ty = ty.element().unwrap_or(ty);
            address = address.index(index, ty);
        }
        Ok((address, ty))
    }

    fn ensure_started(&mut self) -> Flow {
        if std::mem::replace(&mut self.interpreter.state.is_started, true) {
            return Ok(());
        }
        if let Some(path) = self.interpreter.host.options.wave.clone() {
            self.interpreter.host.waves.record_everything(path);
        }
        let started = start::start(&mut self.interpreter);
        self.interpreter.end_process(started)?;
        self.step()
    }

    #[inline]
    fn begin_step(&mut self, time: u64) {
        self.interpreter.state.time = time;
        foreign::reach(&mut self.interpreter, Point::NewTime);
        self.release_due();
    }

    /// Lets C write, once the design has nothing more to do. Returns whether it may have.
    #[inline]
    fn let_foreign_write(&mut self) -> Flow<bool> {
        if foreign::needs_interpreter(&self.interpreter) {
            self.detach()?;
        }
        Ok(foreign::reach(&mut self.interpreter, Point::ReadWrite))
    }

    /// Finishes the present time step.
    fn step(&mut self) -> Flow {
        self.interpreter.budget.begin_step();
        self.interpreter.state.store.settling.begin_step();
        self.rounds()?;
        let interpreter = &mut self.interpreter;
        postponed::run_processes(interpreter)?;
        if interpreter.state.events.has_updates() {
            self.rounds()?;
        }
        self.acceleration.end_step(&mut self.interpreter)?;
        postponed::run(&mut self.interpreter)?;
        foreign::reach(&mut self.interpreter, Point::ReadOnly);
        self.interpreter.offer_collection();
        self.interpreter.state.events.end_step();
        self.interpreter.budget.begin_step();
        self.interpreter.spend(1).map(drop)
    }

    /// Goes on until nothing is left to do at the present time.
    #[inline]
    fn rounds(&mut self) -> Flow {
        let mut rounds_after_finish = 0;
        while rounds_after_finish < MAX_ROUNDS_AFTER_FINISH && (self.round()? || self.let_foreign_write()?) {
            rounds_after_finish += u32::from(self.interpreter.state.system.is_finishing);
            if self.interpreter.spend(ROUND_COST)? {
                return Err(time_never_passes(&mut self.interpreter));
            }
        }
        Ok(())
    }

    /// Goes through the regions, until one may have made work for an earlier one. Returns whether any did.
    #[inline]
    fn round(&mut self) -> Flow<bool> {
        for region in Region::ORDER {
            if self.run_region(region)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn run_region(&mut self, region: Region) -> Flow<bool> {
        let interpreter = &mut self.interpreter;
        let program = interpreter.program;
        Ok(match region {
            Region::Threads => {
                thread::run_ready(interpreter)?;
                false
            }
            Region::Logic => {
                logic::settle(interpreter, |store| self.acceleration.settle(program, store))?;
                foreign::reach(interpreter, Point::Settled)
            }
            Region::Edges => {
                let sampled = triggers::check_alerted(interpreter);
                interpreter.end_process(sampled)?;
                self.acceleration.trigger(interpreter);
                let count = triggers::run_triggered(interpreter, |interpreter, process| {
                    if self.acceleration.owns(process) {
                        return Ok(());
                    }
                    self.acceleration.run_effects(interpreter, Some(process))?;
                    interpreter.run_process(&program.design.processes[process.index()])
                })?;
                self.acceleration.run_effects(interpreter, None)?;
                interpreter.budget.add(count as u64);
                count > 0 || interpreter.state.threads.any_ready()
            }
            Region::Inactive => self.release_due(),
            Region::NonBlocking => {
                let State { store, events, threads, .. } = &mut interpreter.state;
                threads.late.close();
                let accelerated = self.acceleration.commit(program, store);
                events.commit(program, store) || accelerated
            }
            // After `$finish` no assertion is judged, and no program goes on.
            Region::Observed | Region::Reactive if interpreter.state.system.is_finishing => false,
            Region::Observed => interpreter.state.threads.open(LateRegion::Observed),
            Region::Reactive => interpreter.state.threads.open(LateRegion::Reactive),
        })
    }

    /// Lets the events of the present time happen. Returns whether there were any.
    #[inline]
    fn release_due(&mut self) -> bool {
        let State { time, store, events, threads, .. } = &mut self.interpreter.state;
        events.release(*time, self.interpreter.program, store, threads)
    }
}

#[cold]
fn time_never_passes(interpreter: &mut Interpreter<'_>) -> Unwind {
    let design = &interpreter.program.design;
    let State { time, store, threads, .. } = &interpreter.state;
    let error = match (store.waits.last_cause, threads.ready_location(interpreter.program)) {
        (Some(var), thread) => {
            let message = format!("`{}` keeps changing at time {time}, so time never passes", design.var_path(var));
            RunError::at(design, thread.unwrap_or(design.vars[var.index()].location), message)
        }
        (None, Some(thread)) => RunError::at(design, thread, format!("this process never lets time {time} pass")),
        (None, None) => RunError::new(format!("time {time} never passes")),
    };
    interpreter.fail(error)
}
