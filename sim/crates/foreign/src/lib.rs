//! Runs a design with C: the DPI, the VPI, and the model behind a Verilator harness.
//!
//! The interfaces of C are global, so a process has one [`Session`] and is good for nothing else afterwards.
//!
//! Each part knows only those above it in this table.
//!
//! | Part | Its job |
//! |---|---|
//! | `c`, `vector` | Strings and the standard output as C has them; vectors of four states |
//! | `run` | The design, and the running simulation while it is lent to C |
//! | `crash` | Saves the outputs and leaves a message, when C crashes or exits |
//! | `symbols`, `library` | Give C our functions, and load its own |
//! | `dpi` | Imports, exports and the functions of `svdpi.h` |
//! | `vpi` | The objects, values, callbacks and system tasks of `vpi_user.h` |
//! | `model` | What `Vtop.h` calls |
//! | `headers` | The files that C includes |

#![allow(unsafe_code, reason = "the whole crate is about foreign calls")]

mod c;
mod crash;
mod dpi;
mod headers;
mod library;
mod model;
mod run;
mod symbols;
mod vector;
mod vpi;

use std::path::PathBuf;
use std::sync::Arc;

use fud3_sim_ir::foreign::{Foreign, Returns};
use fud3_sim_ir::{Design, Location, Value};
use fud3_sim_runtime::{Access, DirectCall, ForeignCall, ForeignCode, Point, RunError, Simulation, Status};

pub use self::c::Stdout;
pub use self::headers::headers;
use self::library::Library;
pub use self::library::uses_vpi;
pub use self::model::{Starter, expose};

/// Why a session cannot begin.
#[derive(Debug)]
pub enum Error {
    /// The design must be compiled again, since these system functions do not give what it takes them to.
    Mistyped(Vec<(String, Returns)>),
    /// A whole message, with its place if it has one.
    Other(String),
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::Other(message)
    }
}

/// A design, and the libraries that have been loaded for it.
pub struct Session {
    libraries: Vec<Library>,
}

impl Session {
    /// `design` has been through the passes. `arguments` is the command line that C is told of.
    pub fn open(design: Arc<Design>, libraries: &[PathBuf], arguments: &[String]) -> Result<Self, Error> {
        run::begin(design)?;
        vpi::set_arguments(arguments);
        let exports = dpi::export_symbols()?;
        symbols::define(&[dpi::symbols(), vpi::symbols(), model::symbols(), exports].concat())?;
        crash::install();
        let libraries = libraries.iter().map(|path| Library::load(path)).collect::<Result<Vec<_>, _>>()?;
        dpi::link(&libraries)?;
        vpi::start_modules(&libraries)?;
        Ok(Self { libraries })
    }

    /// What a simulation of the design must be given in its options.
    pub fn code(&self) -> Arc<dyn ForeignCode> {
        Arc::new(Code)
    }

    /// Runs a simulation to its end. A VPI module hears of the end even after an error.
    pub fn simulate(&self, simulation: &mut Simulation) -> Result<Status, RunError> {
        let ran = crash::guarding(simulation, Simulation::run);
        simulation.visit(|access| run::lend(access, vpi::end));
        ran
    }

    /// Tells the VPI modules of the end, where there has been an error at time 0.
    pub fn abandon(&self) {
        vpi::end();
    }

    /// Calls the `main` of a harness, and gives its exit code. Each model that it makes is started by `starter`.
    pub fn run_harness(&self, starter: Starter) -> Result<i32, String> {
        model::run_main(&self.libraries, starter)
    }
}

/// Has no state of its own, since C reaches all of that without an argument.
struct Code;

impl ForeignCode for Code {
    fn call(&self, access: &mut Access<'_, '_>, call: ForeignCall<'_>) -> Result<Value, String> {
        run::lend(access, || match call.callee {
            Foreign::System(system) => vpi::call(system, call),
            _ => dpi::call(call),
        })
    }

    fn direct_call(&self, function: &str, location: Location) -> Option<DirectCall> {
        dpi::direct_call(function, location)
    }

    fn reach(&self, access: &mut Access<'_, '_>, point: Point) -> bool {
        model::reach(access, point) | vpi::reach(access, point)
    }

    fn next_time(&self) -> Option<u64> {
        vpi::next_time()
    }

    fn is_watching(&self) -> bool {
        vpi::is_watching()
    }

    fn needs_interpreter(&self) -> bool {
        vpi::needs_interpreter()
    }
}
