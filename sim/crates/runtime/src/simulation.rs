//! One run of a program, as its caller sees it.

mod debug;
mod harness;

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use fud3_sim_ir::{Type, Value, VarId, with_stack};

pub use self::debug::Checkpoint;
pub use self::harness::Trace;
use crate::host::{Host, Options};
use crate::interpreter::{Flow, Interpreter};
use crate::scheduler::{Acceleration, Scheduler};
use crate::state::State;
use crate::system::check_output;
use crate::{Accelerator, Program, RunError};

/// A design at some time. Time 0 runs when anything is first asked of it.
///
/// After an error it can only be [restored](Self::restore): every other request gives that error again.
pub struct Simulation {
    program: Arc<Program>,
    host: Host,
    state: State,
    acceleration: Acceleration,
    offers: Sender<Box<dyn Accelerator>>,
    error: Option<RunError>,
}

/// Why a run has come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It has gone as far as it was asked to.
    Paused,
    /// [`Options::on_progress`] asked it to stop. It can go on.
    Interrupted,
    /// Nothing more will happen, unless something is poked.
    Idle,
    /// The design has called `$finish`, `$stop` or `$fatal`.
    Finished,
}

/// The state of a simulation between two time steps. It leaves out open files and what has been printed.
#[derive(Clone)]
pub struct Snapshot {
    program: Arc<Program>,
    state: State,
}

impl Snapshot {
    /// In ticks.
    pub fn time(&self) -> u64 {
        self.state.time
    }
}

impl Simulation {
    pub fn new(program: Arc<Program>, options: Options) -> Self {
        let (offers, receiver) = mpsc::channel();
        let state = State::new(&program, options.seed);
        let acceleration = Acceleration::new(receiver);
        Self { program, host: Host::new(options), state, acceleration, offers, error: None }
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// In ticks.
    pub fn time(&self) -> u64 {
        self.state.time
    }

    /// The state as [`fud3_sim_ir::Layout`] orders it. An attached accelerator may leave some of it out of date.
    pub fn words(&self) -> &[u64] {
        &self.state.store.values.words[..self.program.layout().words()]
    }

    /// Where any thread may send an accelerator for this program, at any time. It is taken between two time steps
    /// in which no other is attached, and replaces the last.
    pub fn accelerators(&self) -> Sender<Box<dyn Accelerator>> {
        self.offers.clone()
    }

    pub fn is_accelerated(&self) -> bool {
        self.acceleration.is_attached()
    }

    /// Whether a waveform is being recorded.
    pub fn is_recording(&self) -> bool {
        self.host.waves.is_recording()
    }

    /// The first hundred failures that the design has reported. They have been printed too.
    pub fn failures(&self) -> &[RunError] {
        self.state.system.failures.first()
    }

    /// The counts of code are there only once the run has [ended](Self::end).
    pub fn coverage(&self) -> fud3_sim_coverage::Coverage {
        self.state.coverage.coverage(&self.program.design)
    }

    pub fn last_failed_attempt(&self) -> Option<crate::FailedAttempt> {
        self.state.assertions.last_failure
    }

    pub fn failure_count(&self) -> u64 {
        self.state.system.failures.count()
    }

    /// Runs to the end, and then [ends](Self::end) the simulation, unless it was interrupted.
    pub fn run(&mut self) -> Result<Status, RunError> {
        let status = self.run_until(u64::MAX)?;
        if status != Status::Interrupted {
            self.end()?;
        }
        Ok(status)
    }

    /// Runs every time step up to and at `time`.
    pub fn run_until(&mut self, time: u64) -> Result<Status, RunError> {
        self.with_scheduler(|scheduler| scheduler.run(time, None, true))
    }

    /// Lets time pass for a design that is [idle](Status::Idle), so that the next poke happens later.
    pub fn idle_until(&mut self, time: u64) {
        self.state.time = self.state.time.max(time);
    }

    /// As [`run_until`](Self::run_until), but pauses after the first time step that changes one of `vars` and in
    /// which `accept` then holds. It is given the values of all of them.
    pub fn run_until_change(
        &mut self,
        time: u64,
        vars: &[VarId],
        mut accept: impl FnMut(&[Value]) -> bool,
    ) -> Result<Status, RunError> {
        vars.iter().try_for_each(|&var| self.type_of(var, &[]).map(drop))?;
        self.with_scheduler(|scheduler| {
            let mut values = vars.iter().map(|&var| scheduler.peek(var, &[])).collect::<Flow<Vec<_>>>()?;
            let mut stop = |scheduler: &mut Scheduler<'_>| {
                let mut changed = false;
                for (&var, last) in vars.iter().zip(&mut values) {
                    let now = scheduler.peek(var, &[])?;
                    changed |= now != *last;
                    *last = now;
                }
                Ok(changed && accept(&values))
            };
            scheduler.run(time, Some(&mut stop), false)
        })
    }

    /// Runs the next time step.
    pub fn step(&mut self) -> Result<Status, RunError> {
        let until = if self.state.is_started { u64::MAX } else { 0 };
        self.with_scheduler(|scheduler| scheduler.run(until, Some(&mut |_| Ok(true)), false))
    }

    /// Runs the final processes, and closes files and waveforms. No time step runs after it.
    pub fn end(&mut self) -> Result<(), RunError> {
        self.with_scheduler(|scheduler| scheduler.end())?;
        let Some(path) = self.host.options.coverage.take() else { return Ok(()) };
        let added = self.coverage().add_to_file(&path);
        added.map_err(|problem| RunError::new(format!("cannot write {}: {problem}", path.display())))
    }

    /// The value of a variable, or of the element of an array that `index` leads to, counting from 0.
    pub fn peek(&mut self, var: VarId, index: &[usize]) -> Result<Value, RunError> {
        self.type_of(var, index)?;
        self.with_scheduler(|scheduler| scheduler.peek(var, index))
    }

    /// Assigns to what [`peek`](Self::peek) reads, and runs all that follows from that at the present time.
    pub fn poke(&mut self, var: VarId, index: &[usize], value: Value) -> Result<(), RunError> {
        let ty = self.type_of(var, index)?;
        let value = value.with_states_of(ty);
        if !value.has_type(ty) {
            return Err(RunError::new(format!(
                "the value does not have the type of `{}`",
                self.program.design.var_path(var)
            )));
        }
        self.with_scheduler(|scheduler| scheduler.poke(var, index, value))
    }

    pub fn snapshot(&mut self) -> Result<Snapshot, RunError> {
        self.with_scheduler(|scheduler| scheduler.detach())?;
        Ok(Snapshot { program: self.program.clone(), state: self.state.clone() })
    }

    /// Goes back or forth to a snapshot of any simulation of the same program. A waveform ignores the times that
    /// it has already recorded.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), RunError> {
        if !Arc::ptr_eq(&self.program, &snapshot.program) {
            return Err(RunError::new("the snapshot is of another program"));
        }
        self.acceleration.abandon();
        self.state = snapshot.state.clone();
        self.error = None;
        Ok(())
    }

    /// Goes on from a snapshot of another program, as a simulation of that. Its accelerator is dropped.
    pub fn adopt(&mut self, snapshot: &Snapshot) -> Result<(), RunError> {
        if self.is_recording() && !self.program.has_layout_of(&snapshot.program) {
            return Err(RunError::new("a simulation that records a waveform cannot take this snapshot"));
        }
        self.replace_program(snapshot.program.clone());
        self.restore(snapshot)
    }

    fn replace_program(&mut self, program: Arc<Program>) {
        let (offers, receiver) = mpsc::channel();
        self.program = program;
        self.offers = offers;
        self.acceleration = Acceleration::new(receiver);
    }

    fn type_of(&self, var: VarId, index: &[usize]) -> Result<&Type, RunError> {
        let design = &self.program.design;
        let ty = &design.vars.get(var.index()).ok_or_else(|| RunError::new("the design has no such variable"))?.ty;
        index.iter().try_fold(ty, |ty, &index| match ty {
            Type::Array(element, length) if index < *length as usize => Ok(&**element),
            _ => Err(RunError::new(format!("`{}` has no element {index}", design.var_path(var)))),
        })
    }

    fn with_scheduler<T>(&mut self, f: impl FnOnce(&mut Scheduler<'_>) -> Flow<T>) -> Result<T, RunError> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        let foreign = self.host.options.foreign.clone();
        let mut interpreter = Interpreter::new(&self.program, &mut self.host, std::mem::take(&mut self.state));
        interpreter.foreign = foreign.as_deref();
        let mut scheduler = Scheduler { interpreter, acceleration: &mut self.acceleration };
        let flow = with_stack(|| f(&mut scheduler));
        let result = scheduler.interpreter.conclude(flow).and_then(|value| {
            check_output(scheduler.interpreter.host.options.out.flush())?;
            Ok(value)
        });
        if let Err(error) = &result {
            // What was written up to the error helps to find it. The first error is the one to tell.
            let _ = scheduler.close_outputs();
            self.error = Some(error.clone());
        }
        self.state = scheduler.interpreter.state;
        result
    }
}

/// A waveform is unreadable until it has been closed.
impl Drop for Simulation {
    fn drop(&mut self) {
        self.salvage();
    }
}
