//! The reference interpreter: walks the statements and expressions of a design as they stand.
//!
//! It runs one process, or one statement of a thread, to its end. What runs next is for the scheduler to say.
//! Expressions, statements and calls recurse into one another, and each has a module here.

mod backdoor;
mod call;
mod expr;
mod logic;
mod object;
mod random;
mod stmt;
mod thread;

use fud3_sim_ir::{Label, Location, Process, Routine, Type, Value};

use crate::RunError;
use crate::budget::Budget;
use crate::host::Host;
use crate::program::{MAX_ITEMS, Program, items};
use crate::state::State;
use crate::store::{Frame, FrameId, Frames, Values, Writer};
use crate::system::{Context, Halt};

pub(crate) struct Interpreter<'a> {
    pub program: &'a Program,
    pub host: &'a mut Host,
    /// The host's, which must be callable while all the rest is borrowed.
    pub foreign: Option<&'a dyn crate::ForeignCode>,
    /// Owned for as long as the interpreter runs, which saves a pointer on every access.
    pub state: State,
    pub budget: Budget,
    /// The locals of the running code.
    pub frame: FrameId,
    routines: &'a [Routine],
    /// Whether it evaluates a constant, with no design around it.
    is_constant: bool,
    /// The open blocks of the statements that are being walked.
    labels: Vec<Label>,
    call_depth: u32,
    /// How many expressions are waiting for the running code, with operands that the collector cannot see.
    open_expressions: u32,
    /// How many calls the error that is unwinding has named, if it asks for them.
    traced_calls: Option<u32>,
    /// What the innermost call of `randomize` has been told so far.
    declared: random::Declared,
    /// How many calls of `randomize` are building terms, which must then be kept.
    open_solvers: u32,
    /// Room for the arguments of a print.
    printed: Vec<Value>,
    unwinding: Reason,
}

/// Says that the statements that are being walked must be left. [`Interpreter::reason`] says why.
///
/// It is empty so that a word or this comes back in registers.
#[derive(Debug)]
pub(crate) struct Unwind;

pub(crate) type Flow<T = ()> = Result<T, Unwind>;

#[derive(Default)]
pub(crate) enum Reason {
    /// To the end of this block.
    Exit(Label),
    /// To the scheduler, for good.
    #[default]
    EndProcess,
    /// To the scheduler, since the running thread has been moved or killed.
    Disabled,
    Error(RunError),
}

impl<'a> Interpreter<'a> {
    pub fn new(program: &'a Program, host: &'a mut Host, state: State) -> Self {
        Self {
            program,
            host,
            foreign: None,
            state,
            budget: Budget::new(),
            frame: 0,
            routines: &program.design.routines,
            is_constant: false,
            labels: Vec::new(),
            call_depth: 0,
            open_expressions: 0,
            traced_calls: None,
            declared: random::Declared::default(),
            open_solvers: 0,
            printed: Vec::new(),
            unwinding: Reason::default(),
        }
    }

    /// `program` has no variables.
    pub fn for_constants(program: &'a Program, host: &'a mut Host, routines: &'a [Routine]) -> Self {
        Self { routines, is_constant: true, ..Self::new(program, host, State::default()) }
    }

    /// Runs a process that is not a thread.
    #[inline(always)]
    pub fn run_process(&mut self, process: &Process) -> Flow {
        let ran = self.with_new_frame(&process.locals, |this| this.body(&process.body));
        self.end_process(ran)
    }

    #[inline(always)]
    pub fn run_comb(&mut self, rank: u32) -> Flow {
        let comb = self.program.logic.ranked[rank as usize];
        self.state.system.failures.forget(rank);
        self.state.store.settling.note_run(rank);
        let outer = std::mem::replace(&mut self.state.store.writer, Writer::Comb { rank, journal: !comb.is_direct });
        let ran = self.run_process(&self.program.design.processes[comb.process.index()]);
        if !comb.is_direct {
            self.state.store.writer = Writer::Other;
            self.state.store.announce_journal(self.program);
        }
        self.state.store.writer = outer;
        ran
    }

    /// Runs a system task, and unwinds if that does not return.
    #[inline]
    pub fn with_system<T, E: Into<Halt>>(&mut self, task: impl FnOnce(&mut Context<'_>) -> Result<T, E>) -> Flow<T> {
        task(&mut self.system()).map_err(|halt| match halt.into() {
            Halt::Finish => self.unwind(Reason::EndProcess),
            Halt::Error(error) => self.fail(error),
        })
    }

    #[inline]
    fn system(&mut self) -> Context<'_> {
        let State { store, system, time, .. } = &mut self.state;
        Context { program: self.program, host: self.host, store, state: system, time: *time }
    }

    #[inline(always)]
    pub fn values(&self) -> &Values {
        &self.state.store.values
    }

    #[inline(always)]
    fn words(&self) -> &[u64] {
        &self.values().words
    }
}

/// Frames.
impl Interpreter<'_> {
    #[inline(always)]
    pub fn frames(&mut self) -> &mut Frames {
        &mut self.state.store.values.frames
    }

    #[inline(always)]
    fn locals(&self) -> &Frame {
        &self.values().frames[self.frame]
    }

    /// A frame whose locals are all zero.
    pub fn new_frame(&mut self, locals: &[Type]) -> Flow<FrameId> {
        let frame = self.frames().open();
        self.fill_frame(frame, locals)?;
        Ok(frame)
    }

    /// Runs `f` in a frame of its own, unless it has no locals.
    #[inline(always)]
    pub fn with_new_frame<T>(&mut self, locals: &[Type], f: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        if locals.is_empty() {
            return f(self);
        }
        let frame = self.new_frame(locals)?;
        let result = self.in_frame(frame, f);
        self.frames().release(frame);
        result
    }

    #[inline]
    pub fn in_frame<T>(&mut self, frame: FrameId, f: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = f(self);
        self.frame = outer;
        result
    }

    /// Keeps the running code's frame alive, for an expression that is evaluated later.
    fn capture_frame(&mut self, is_needed: bool) -> FrameId {
        let frames = &mut self.state.store.values.frames;
        if is_needed { frames.share(self.frame) } else { frames.open() }
    }

    fn fill_frame(&mut self, frame: FrameId, locals: &[Type]) -> Flow {
        for ty in locals {
            let zero = self.zero(ty)?;
            self.frames()[frame].values.push(zero);
        }
        Ok(())
    }

    #[inline]
    fn zero(&mut self, ty: &Type) -> Flow<Value> {
        if ty.width().is_none() && items(ty) > MAX_ITEMS {
            return Err(self.fail(RunError::new(format!("an automatic array may hold at most {MAX_ITEMS} values"))));
        }
        Ok(Value::zero(ty))
    }
}

/// Unwinding, and the limits that cause it.
impl Interpreter<'_> {
    pub fn reason(&self) -> &Reason {
        &self.unwinding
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

    fn unwind(&mut self, reason: Reason) -> Unwind {
        self.unwinding = reason;
        Unwind
    }

    /// Stops an unwinding that only ends a process.
    pub fn end_process(&mut self, flow: Flow) -> Flow {
        match (flow, &self.unwinding) {
            (Err(Unwind), Reason::Error(_)) => Err(Unwind),
            _ => Ok(()),
        }
    }

    /// Counts work. Returns whether this time step has had more than its share.
    #[inline]
    pub fn spend(&mut self, work: u64) -> Flow<bool> {
        self.budget.add(work);
        if self.budget.needs_check() { self.check_budget() } else { Ok(false) }
    }

    #[cold]
    fn check_budget(&mut self) -> Flow<bool> {
        let progress = crate::Progress {
            time: self.state.time,
            cycles: self.program.shortest_period.and_then(|period| self.state.time.checked_div(period)),
            accelerated: self.state.store.inputs.is_attached(),
            recording: self.host.waves.is_recording(),
        };
        let checked = self.budget.check(self.host, progress);
        checked.map_err(|error| self.fail(error))
    }

    /// Counts one round of a loop, or one call.
    #[inline]
    pub fn spend_at(&mut self, location: Location) -> Flow {
        if self.spend(1)? || self.state.events.is_overfull() { Err(self.endless_loop(location)) } else { Ok(()) }
    }

    #[cold]
    fn endless_loop(&mut self, location: Location) -> Unwind {
        let limit = self.host.options.step_limit;
        let message = match self.is_constant {
            true => format!("this constant is still not known after {limit} steps"),
            false if self.state.events.is_overfull() => format!(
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
}
