//! System tasks and the other builtins, whose arguments the interpreter has evaluated.

mod arbitrary;
mod arguments;
mod containers;
mod context;
mod describe;
mod dump;
mod failures;
mod io;
mod memory;
mod plusargs;
mod print;
mod random;
mod scan;
mod sdf;
mod shell;
mod uvm;

use fud3_sim_ir::{Builtin, TimeFormat, Type, Value};

pub(crate) use self::arbitrary::Arbitrary;
pub(crate) use self::arguments::{Arguments, unit};
use self::arguments::{Datum, int, text_of};
pub(crate) use self::containers::{is_query, query};
pub(crate) use self::context::{Context, check_output};
pub(crate) use self::describe::describe;
use self::failures::Failures;
use self::memory::MemoryFormat;
pub(crate) use self::print::{report, show_doubt};
pub use self::random::draw;
pub(crate) use self::uvm::Patterns;
use crate::RunError;

/// What the system tasks remember between calls.
#[derive(Clone, Default)]
pub(crate) struct SystemState {
    /// Whether `$finish`, `$stop` or `$fatal` has been called.
    pub is_finishing: bool,
    pub failures: Failures,
    time_format: Option<TimeFormat>,
    random: random::Random,
    /// How many words of the command line UVM has read.
    next_argument: usize,
}

/// Why a call does not return.
pub(crate) enum Halt {
    /// The calling process ends now, and the run with this time step.
    Finish,
    Error(RunError),
}

impl SystemState {
    pub fn new(seed: u32) -> Self {
        Self { random: random::Random::new(seed), ..Self::default() }
    }

    /// Of `$random` and of `$urandom`.
    pub fn seeds(&mut self) -> [&mut u32; 2] {
        self.random.seeds()
    }
}

impl From<RunError> for Halt {
    fn from(error: RunError) -> Self {
        Self::Error(error)
    }
}

/// Gives a result of type `ty`.
pub(crate) fn call(cx: &mut Context<'_>, callee: &Builtin, arguments: Arguments<'_>, ty: &Type) -> Result<Value, Halt> {
    use Builtin::*;
    match callee {
        TimeFormat => print::set_time_format(cx, &arguments)?,
        Format(format) => return Ok(Value::Text(cx.render(format, &arguments.values))),
        Report(severity, format) => print::report_call(cx, *severity, format, &arguments)?,
        Doubt(message) => print::doubt(cx, message, arguments.location)?,
        Annotate(design) => sdf::annotate(cx, design, &arguments)?,
        Finish => print::finish(cx, "$finish", &arguments)?,
        Stop => print::stop(cx, &arguments)?,
        Open | Close | Flush | GetChar | UngetChar | PutChar | GetLine | Seek | Tell | AtEnd | FileError => {
            return Ok(int(io::file_call(cx, callee, &arguments)?));
        }
        ReadBytes { first } => return Ok(int(io::read_bytes(cx, &arguments, *first))),
        OpenShared => return Ok(int(io::open_shared(cx, &arguments)?)),
        Scan { scope, time_unit } => return Ok(int(scan::scan(cx, &arguments, scope, *time_unit)?)),
        &ReadMemory { radix, first, signed_keys } => {
            memory::read_memory(cx, &arguments, MemoryFormat { radix, first: first.into(), signed_keys })?
        }
        &WriteMemory { radix, first, signed_keys } => {
            memory::write_memory(cx, &arguments, MemoryFormat { radix, first: first.into(), signed_keys })?
        }
        TestPlusArg => return Ok(int(plusargs::plusarg(cx, &arguments.text(0)).is_some().into())),
        ValuePlusArg => return Ok(int(plusargs::value_plusarg(cx, &arguments)?)),
        Random | UnsignedRandom | RandomRange | Distribution(_) => {
            return Ok(int(random::random(cx, callee, &arguments)));
        }
        Uvm(op) => return Ok(uvm::call(cx, *op, &arguments, ty)),
        Builtin::Arbitrary => return Ok(arbitrary::value(cx, ty)),
        Shuffle => return Ok(random::shuffle(cx, arguments)),
        Shell => return Ok(int(shell::shell(cx, &arguments)?)),
        DumpFile | DumpVars { .. } | SetDump(_) | DumpAll | DumpFlush | DumpLimit => {
            dump::dump(cx, callee, &arguments)?
        }
        Push(_) | Pop(_) | Insert | Remove => return Ok(containers::change_container(cx, callee, arguments, ty)?),
        _ if let Some(value) = callee.apply(&arguments.values, ty) => return Ok(value),
        _ => {
            let location = arguments.location;
            let computed = containers::compute(callee, &mut { arguments }, ty);
            return Ok(computed.map_err(|message| cx.error(location, message))?);
        }
    }
    Ok(unit())
}
