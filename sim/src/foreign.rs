//! Runs a design with C, in this process, which is good for nothing else afterwards. It is no part of the stable
//! interface.

use std::path::PathBuf;

use fud3_sim_foreign::{self as foreign, Session, Stdout};
use fud3_sim_runtime::Status;

pub use crate::sources::c_sources::{CSources, Harness};
use crate::{Design, Error, Result, Settings, Simulation, stack};

/// What takes part in a run, besides the design.
#[derive(Clone, Debug, Default)]
pub struct Code {
    /// They are loaded in this order. Each may hold imports, a VPI module or the harness.
    pub libraries: Vec<PathBuf>,
    /// The command line that C is told of, with the program's name first.
    pub arguments: Vec<String>,
    /// Whether a library has a `main`, which drives the design in Verilator's way.
    pub has_harness: bool,
    /// Whether the harness may record a waveform.
    pub is_traced: bool,
}

/// How a run has ended, if no error has ended it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With this exit code.
    Exit(i32),
    /// It has not begun: the sources must be compiled again with these flags, which say what system functions give.
    Recompile(Vec<String>),
}

/// Whether the design calls C.
pub fn is_needed(design: &Design) -> bool {
    let mut is_called = false;
    stack::large(|| design.0.ir().for_each_foreign_call(|_, _, _| is_called = true));
    is_called
}

/// The name of the design's first top module.
pub fn top(design: &Design) -> Option<&str> {
    let design = design.0.ir();
    Some(&design.scopes[design.top()?.index()].name)
}

/// The name and text of each header that the design's C may include. `class` names that of a harness.
pub fn headers(design: &Design, class: Option<&str>) -> Result<Vec<(String, String)>> {
    foreign::headers(design.0.ir(), class).map_err(Error::new)
}

/// Runs to the end. The thread must have a stack of 1 GiB, since Python does not let its stack be switched.
pub fn run(design: &Design, code: &Code, settings: impl Fn() -> Settings + 'static) -> Result<Ending> {
    let design = if code.has_harness { exposed(design)? } else { design.clone() };
    let is_open = code.libraries.iter().any(|library| foreign::uses_vpi(library));
    let shows_all = is_open || code.is_traced;
    let settings = move || {
        let mut settings = settings().prune(!shows_all);
        settings.recipe.waves = shows_all;
        settings.options.out = Box::new(Stdout);
        // A write to a net must not reach the signal that it copies.
        if is_open { settings.without("copies") } else { settings }
    };
    let executable = design.0.executable(&settings().passes()?)?;
    let session = match Session::open(executable.ir().clone(), &code.libraries, &code.arguments) {
        Ok(session) => session,
        Err(foreign::Error::Other(message)) => return Err(Error::new(message)),
        Err(foreign::Error::Mistyped(functions)) => {
            let flag = |(name, returns)| format!("--system-function={name}={returns}");
            return Ok(Ending::Recompile(functions.into_iter().map(flag).collect()));
        }
    };
    let foreign = session.code();
    let start = move |plusargs: Vec<String>| {
        let mut settings = plusargs.iter().fold(settings(), Settings::plusarg);
        settings.options.foreign = Some(foreign.clone());
        design.start(settings)
    };
    if code.has_harness {
        let starter = move |plusargs| start(plusargs).map(|simulation| simulation.run).map_err(|it| it.to_string());
        return session.run_harness(Box::new(starter)).map(Ending::Exit).map_err(Error::new);
    }
    let mut simulation: Simulation = start(Vec::new()).inspect_err(|_| session.abandon())?;
    match session.simulate(&mut simulation.run)? {
        Status::Interrupted => Err(Error::new("interrupted")),
        _ => simulation.check().map(|()| Ending::Exit(0)),
    }
}

fn exposed(design: &Design) -> Result<Design> {
    let mut written = design.0.written();
    foreign::expose(&mut written).map_err(Error::new)?;
    Design::new(written, Vec::new())
}
