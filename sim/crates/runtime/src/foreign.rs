//! The seam through which C takes part in a run: as what the design calls, and as a bench that watches and drives it.

use fud3_sim_ir::foreign::Foreign;
use fud3_sim_ir::{Argument, Builtin, Call, Expr, ExprKind, Location, LogicWord, Stmt, Type, Value, VarId};
use smallvec::SmallVec;

use crate::RunError;
use crate::interpreter::{Flow, Interpreter, Reason};

/// It is shared, and borrows nothing for long, since a call may lead to the design and so to another call.
pub trait ForeignCode: Send + Sync {
    /// Carries out a [`Builtin::Foreign`], and leaves in the arguments what it assigns to them.
    fn call(&self, access: &mut Access<'_, '_>, call: ForeignCall<'_>) -> Result<Value, String>;

    /// How machine code calls a pure import from this place.
    fn direct_call(&self, function: &str, location: Location) -> Option<DirectCall>;

    /// Tells it how far a time step has come. It returns whether it did anything that may have consequences.
    fn reach(&self, access: &mut Access<'_, '_>, point: Point) -> bool;

    /// The next time at which it has something to do, whether or not the design has.
    fn next_time(&self) -> Option<u64>;

    /// Whether it must hear of every time step, so that none may be skipped.
    fn is_watching(&self) -> bool;

    /// Whether it is waiting to do, or has done, what only the interpreter can, such as to force a net.
    fn needs_interpreter(&self) -> bool;
}

pub struct ForeignCall<'c> {
    pub callee: &'c Foreign,
    /// The value of each. That of an [`Argument::Out`] is how storage starts.
    pub arguments: &'c mut [Value],
    pub result: &'c Type,
    pub location: Location,
}

/// The code takes the context, and the arguments in whole words, each as C has it in a register or in memory.
pub struct DirectCall {
    pub code: unsafe extern "C" fn(context: usize, arguments: *const u64) -> u64,
    pub context: usize,
}

/// The points of a run at which [`ForeignCode`] is heard (IEEE 1800-2017 4.4.3).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    /// Variables have their first values, and no thread has started.
    Start,
    /// Time has moved on, and nothing has run yet.
    NewTime,
    /// Logic has settled, and the edges that it led to have not triggered anything yet.
    Settled,
    /// Nothing is left to do at this time, unless something is written now.
    ReadWrite,
    /// The time step is over.
    ReadOnly,
}

/// A run, as C may see and change it. A write only marks what is sensitive to it, which runs later.
pub struct Access<'r, 'a>(pub(crate) &'r mut Interpreter<'a>);

impl Access<'_, '_> {
    /// In ticks.
    pub fn time(&self) -> u64 {
        self.0.state.time
    }

    /// The expression has no locals.
    #[inline]
    pub fn evaluate(&mut self, expr: &Expr) -> Result<Value, RunError> {
        let value = self.0.value(expr);
        self.0.conclude(value)
    }

    /// The value of a variable of up to 64 bits. `None` for any other expression.
    #[inline]
    pub fn narrow(&mut self, expr: &Expr) -> Option<LogicWord> {
        let is_narrow = matches!((&expr.kind, expr.ty.width()), (ExprKind::Var(_), Some(..=64)));
        if is_narrow { self.0.logic_word(expr).ok() } else { None }
    }

    /// The statement has no locals, and does not wait.
    pub fn run(&mut self, stmt: &Stmt) -> Result<(), RunError> {
        match self.0.stmt(stmt) {
            Err(unwind) if matches!(self.0.reason(), Reason::Error(_)) => self.0.conclude(Err(unwind)),
            _ => Ok(()),
        }
    }

    /// Whether machine code stands in for some processes. It keeps no force, and overwrites what it drives.
    pub fn is_accelerated(&self) -> bool {
        self.0.state.store.inputs.is_attached()
    }

    /// The variables that combinational logic writes.
    pub fn driven(&self) -> impl Iterator<Item = VarId> {
        let logic = &self.0.program.logic;
        (0..logic.ranked.len()).flat_map(|rank| &logic.outputs[rank]).copied()
    }

    /// Whether the run ends with this time step.
    pub fn is_finishing(&self) -> bool {
        self.0.state.system.is_finishing
    }

    pub fn finish(&mut self) {
        self.0.state.system.is_finishing = true;
    }

    /// Writes to a file descriptor, or to a set of channels.
    pub fn write(&mut self, file: u32, bytes: &[u8]) -> std::io::Result<()> {
        self.0.host.write(file, bytes)
    }

    /// Records the values as they are and closes every output, for a process that is about to die.
    pub fn salvage(&mut self) {
        let Interpreter { program, host, state, .. } = &mut *self.0;
        if host.waves.is_recording() {
            let _ = host.waves.sample(program, state.time, &state.store.values);
        }
        host.salvage(state.time);
    }
}

pub(crate) fn call(
    interpreter: &mut Interpreter<'_>,
    callee: &Foreign,
    call: &Call<Builtin>,
    ty: &Type,
) -> Flow<Value> {
    let location = call.location;
    let Some(foreign) = interpreter.foreign else {
        let message = "this calls C, and this run has none; give the C files to `fud3 sim`, or set `sim.c-sources`";
        return Err(interpreter.fail_at(location, message));
    };
    let mut arguments: SmallVec<[Value; 6]> = SmallVec::new();
    let mut outputs = Vec::new();
    for (position, argument) in call.arguments.iter().enumerate() {
        arguments.push(match argument {
            Argument::In(value) => interpreter.value(value)?,
            Argument::Out(place) => {
                outputs.push((position, interpreter.address(place)?, None));
                Value::zero(&place.ty)
            }
            Argument::InOut(place) | Argument::Ref(place) => {
                let address = interpreter.address(place)?;
                let value = interpreter.values().read(&address, &place.ty);
                // What C leaves alone here, it may have assigned in another way meanwhile.
                outputs.push((position, address, matches!(argument, Argument::Ref(_)).then(|| value.clone())));
                value
            }
        });
    }
    let request = ForeignCall { callee, arguments: &mut arguments, result: ty, location };
    let result = foreign.call(&mut Access(interpreter), request);
    let result = result.map_err(|message| interpreter.fail_at(location, message))?;
    for (position, address, before) in outputs {
        let value = std::mem::replace(&mut arguments[position], Value::Real(0.0));
        if before.as_ref() != Some(&value) {
            interpreter.state.store.write(interpreter.program, &address, value);
        }
    }
    Ok(result)
}

/// Returns whether anything may follow from it.
#[inline]
pub(crate) fn reach(interpreter: &mut Interpreter<'_>, point: Point) -> bool {
    let Some(foreign) = interpreter.foreign else { return false };
    foreign.reach(&mut Access(interpreter), point)
}

/// When either the design or C next has something to do.
#[inline]
pub(crate) fn next_time(interpreter: &mut Interpreter<'_>) -> Option<u64> {
    let state = &mut interpreter.state;
    let own = state.events.next_live_time(&state.threads);
    match interpreter.foreign.and_then(|foreign| foreign.next_time()) {
        Some(time) => Some(own.map_or(time, |own| own.min(time))),
        None => own,
    }
}

/// The last time up to which whole cycles may pass without a word to C, if any may.
#[inline]
pub(crate) fn unwatched_until(interpreter: &Interpreter<'_>, until: u64) -> Option<u64> {
    match interpreter.foreign {
        None => Some(until),
        Some(foreign) if foreign.is_watching() => None,
        Some(foreign) => Some(foreign.next_time().map_or(until, |time| until.min(time.saturating_sub(1)))),
    }
}

#[inline]
pub(crate) fn needs_interpreter(interpreter: &Interpreter<'_>) -> bool {
    interpreter.foreign.is_some_and(|foreign| foreign.needs_interpreter())
}
