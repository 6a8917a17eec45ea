//! The interpreter and its scheduler: one [`Machine`], with a module for each of its concerns.

mod accelerate;
mod address;
mod agenda;
mod builtin;
mod eval;
mod exec;
mod force;
mod frames;
mod sense;
mod settle;
mod start;
mod step;
mod store;
mod threads;
mod watch;

use fud3_sim_ir::{Expr, Label, Location, Routine, Type, Value};

pub(crate) use accelerate::Acceleration;
pub(crate) use address::Address;

use crate::RunError;
use crate::host::{Host, Progress};
use crate::program::{Home, Program};
use crate::system::{Random, TimeFormat};

/// How much work is done between two looks at the caller and the limits.
const CHECK_INTERVAL: u64 = 1 << 16;

/// All that a snapshot holds.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub time: u64,
    pub words: Vec<u64>,
    pub objects: Vec<Value>,
    pub is_started: bool,
    /// Whether `$finish` or `$fatal` has been called.
    pub is_finishing: bool,
    /// Whether the final processes have run.
    pub is_ended: bool,
    /// The first few failures that the design reported.
    pub failures: Vec<RunError>,
    pub failure_count: u64,
    pub time_format: Option<TimeFormat>,
    pub random: Random,
    frames: frames::Frames,
    threads: threads::Threads,
    agenda: agenda::Agenda,
    settling: settle::Settling,
    sensing: sense::Sensing,
    forces: force::Forces,
    watches: watch::Watches,
    /// Only during the first time step.
    startup: Option<start::Startup>,
}

/// A simulation at work. It owns the state for as long as it runs, which saves a pointer on every access.
pub(crate) struct Machine<'a> {
    pub program: &'a Program,
    pub host: &'a mut Host,
    pub state: State,
    pub acceleration: Acceleration,
    routines: &'a [Routine],
    /// Whether it evaluates a constant for a front end, with no design around it.
    pub is_constant: bool,
    running: Running,
    frame: frames::FrameId,
    /// The open blocks of the statements that are being walked.
    labels: Vec<Label>,
    call_depth: u32,
    /// Whether each write needs more than its usual checks: at time 0, or while anything is forced.
    is_careful: bool,
    unwinding: Reason,
    budget: Budget,
}

/// What the statements that are being walked belong to.
#[derive(Clone, Copy, PartialEq)]
enum Running {
    Other,
    Thread(threads::ThreadId),
    /// With `journal`, others hear of its changes only once it has ended, and only of those that last.
    Comb {
        rank: u32,
        journal: bool,
    },
}

/// Says that the statements that are being walked must be left. The machine knows why.
///
/// It is empty so that a word or this comes back in registers.
#[derive(Debug)]
pub(crate) struct Unwind;

pub(crate) type Flow<T = ()> = Result<T, Unwind>;

#[derive(Default)]
enum Reason {
    /// To the end of this block.
    Exit(Label),
    /// To the scheduler, for good.
    #[default]
    EndProcess,
    /// To the scheduler, since the running thread has been moved or killed.
    Disabled,
    Error(RunError),
}

/// Counts work, in loop rounds, calls and process runs.
#[derive(Default)]
struct Budget {
    spent: u64,
    next_check: u64,
    /// What had been spent when this time step began.
    step_start: u64,
    is_interrupted: bool,
}

impl State {
    pub fn new(program: &Program, seed: u32) -> Self {
        let vars = program.design.vars.iter().zip(&program.homes);
        let objects = vars.filter(|(_, home)| matches!(home, Home::Object(_))).map(|(var, _)| Value::zero(&var.ty));
        Self {
            words: vec![0; program.layout().words()],
            objects: objects.collect(),
            random: Random::new(seed),
            settling: settle::Settling::new(program),
            sensing: sense::Sensing::new(program),
            ..Self::default()
        }
    }
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, host: &'a mut Host, state: State, acceleration: Option<Acceleration>) -> Self {
        let mut machine = Self {
            program,
            host,
            state,
            acceleration: acceleration.unwrap_or_default(),
            routines: &program.design.routines,
            is_constant: false,
            running: Running::Other,
            frame: 0,
            labels: Vec::new(),
            call_depth: 0,
            is_careful: false,
            unwinding: Reason::default(),
            budget: Budget { next_check: CHECK_INTERVAL, ..Budget::default() },
        };
        machine.review_care();
        machine
    }

    pub fn evaluate_constant(
        mut self,
        expr: &Expr,
        locals: &[Type],
        routines: &'a [Routine],
    ) -> Result<Value, RunError> {
        (self.routines, self.is_constant) = (routines, true);
        let value = self.with_new_frame(locals, |machine| machine.value(expr));
        self.conclude(value)
    }

    /// Turns an unwinding that nothing has caught into its error.
    pub fn conclude<T>(&mut self, flow: Flow<T>) -> Result<T, RunError> {
        flow.map_err(|Unwind| match std::mem::take(&mut self.unwinding) {
            Reason::Error(error) => error,
            _ => RunError::new("a statement left a block that it is not in"),
        })
    }

    pub fn fail(&mut self, error: RunError) -> Unwind {
        self.unwind(Reason::Error(error))
    }

    pub fn fail_at(&mut self, location: Location, message: impl Into<String>) -> Unwind {
        self.fail(RunError::at(&self.program.design, location, message))
    }

    /// Ends the calling process now, and the run with this time step.
    pub fn finish(&mut self) -> Unwind {
        self.state.is_finishing = true;
        self.unwind(Reason::EndProcess)
    }

    /// A design whose output is lost must not run on.
    pub fn check_output(&mut self, result: std::io::Result<()>) -> Flow {
        result.map_err(|error| self.fail(RunError::new(format!("cannot write the simulation's output: {error}"))))
    }

    fn unwind(&mut self, reason: Reason) -> Unwind {
        self.unwinding = reason;
        Unwind
    }

    /// Stops an unwinding that only ends a process.
    fn end_process(&mut self, flow: Flow) -> Flow {
        match (flow, &self.unwinding) {
            (Err(Unwind), Reason::Error(_)) => Err(Unwind),
            _ => Ok(()),
        }
    }

    fn review_care(&mut self) {
        self.is_careful = self.state.startup.is_some() || !self.state.forces.is_empty();
    }

    /// Counts work. Returns whether this time step has had more than its share.
    #[inline]
    fn spend(&mut self, work: u64) -> Flow<bool> {
        self.budget.spent += work;
        if self.budget.spent < self.budget.next_check { Ok(false) } else { self.check_budget() }
    }

    /// Counts one round of a loop, or one call.
    #[inline]
    fn spend_at(&mut self, location: Location) -> Flow {
        if self.spend(1)? || self.state.agenda.is_overfull() { Err(self.endless_loop(location)) } else { Ok(()) }
    }

    #[cold]
    fn endless_loop(&mut self, location: Location) -> Unwind {
        let limit = self.host.options.step_limit;
        let message = match self.is_constant {
            true => format!("this constant is still not known after {limit} steps"),
            false if self.state.agenda.is_overfull() => format!(
                "this loop never lets time pass: it keeps putting off assignments or output at time {}",
                self.state.time
            ),
            false => format!(
                "this loop never lets time pass: it is still running after {limit} steps at time {}",
                self.state.time
            ),
        };
        self.fail_at(location, message)
    }

    /// An interruption waits for the end of the time step, so that the run can go on later, but not for ever.
    #[cold]
    fn check_budget(&mut self) -> Flow<bool> {
        self.budget.next_check = self.budget.spent + CHECK_INTERVAL;
        let in_step = self.budget.spent - self.budget.step_start;
        if self.budget.is_interrupted && in_step > 64 * CHECK_INTERVAL {
            return Err(self.fail(RunError::new(format!("interrupted in the middle of time {}", self.state.time))));
        }
        let flushed = self.host.options.out.flush();
        self.check_output(flushed)?;
        let (time, recording) = (self.state.time, self.host.waves.is_recording());
        let progress = Progress { time, accelerated: self.acceleration.is_attached(), recording };
        self.budget.is_interrupted |= (self.host.options.on_progress)(progress).is_break();
        Ok(in_step > self.host.options.step_limit)
    }
}
