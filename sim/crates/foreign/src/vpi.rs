//! The Verilog Procedural Interface (IEEE 1800-2017 36 to 38).
//!
//! Each module uses only those before it: `names`, `errors`, `formats`, `items`, `sites`, `objects`, `properties`,
//! `relations`, `values`, `callbacks`, `writes`, `tasks`, `io`.

mod callbacks;
mod errors;
mod formats;
mod io;
mod items;
mod names;
mod objects;
mod properties;
mod relations;
mod sites;
mod tasks;
mod values;
mod writes;

use fud3_sim_runtime::{Access, Point};

use self::callbacks::Phase;
pub(crate) use self::callbacks::{end, is_watching};
pub(crate) use self::io::{argument, command_line, set_arguments};
use self::names::{cbEndOfCompile, cbNextSimTime, cbStartOfSimulation};
pub(crate) use self::tasks::call;
pub(crate) use self::writes::needs_interpreter;
use crate::library::Library;
use crate::symbols::{Symbol, table};
use crate::{Error, run};

/// The functions of `vpi_user.h`.
pub(crate) fn symbols() -> Vec<Symbol> {
    let own = table! { vpi_control => control, vpi_sim_control => control };
    let parts = [
        callbacks::symbols,
        errors::symbols,
        io::symbols,
        objects::symbols,
        properties::symbols,
        relations::symbols,
        tasks::symbols,
        values::symbols,
        writes::symbols,
    ];
    parts.into_iter().flat_map(|part| part()).chain(own).collect()
}

/// Runs the startup routines of each library that has any, and then checks the design's calls of their tasks.
pub(crate) fn start_modules(libraries: &[Library]) -> Result<(), Error> {
    for routines in libraries.iter().filter_map(|library| library.find("vlog_startup_routines")) {
        let mut next = routines.cast::<Option<unsafe extern "C" fn()>>();
        // SAFETY: the standard makes it an array of such functions, which ends with a null pointer.
        unsafe {
            while let Some(routine) = next.read() {
                routine();
                next = next.add(1);
            }
        }
    }
    tasks::check_calls()
}

/// Returns whether anything may follow from it.
#[inline]
pub(crate) fn reach(access: &mut Access<'_, '_>, point: Point) -> bool {
    if point != Point::Start && callbacks::is_idle() && writes::is_idle() {
        return false;
    }
    let now = access.time();
    run::lend(access, || match point {
        Point::Start => {
            tasks::compile_calls();
            callbacks::announce(cbEndOfCompile) | callbacks::announce(cbStartOfSimulation)
        }
        Point::NewTime => {
            let announced = callbacks::announce(cbNextSimTime) | callbacks::run_due(now, Phase::Start);
            announced | writes::release_due(now) | callbacks::run_due(now, Phase::AfterDelay)
        }
        Point::Settled => callbacks::notice_changes(),
        Point::ReadWrite => {
            let phases = [Phase::Start, Phase::AfterDelay, Phase::ReadWrite, Phase::End];
            writes::apply_waiting() || phases.into_iter().any(|phase| callbacks::run_due(now, phase))
        }
        Point::ReadOnly => {
            writes::forbidding(|| while callbacks::run_due(now, Phase::ReadOnly) {});
            false
        }
    })
}

pub(crate) fn next_time() -> Option<u64> {
    callbacks::next_time().into_iter().chain(writes::next_time()).min()
}

/// It is variadic, but needs none of the later arguments.
extern "C" fn control(operation: i32) -> i32 {
    errors::guard(|| match operation {
        names::vpiFinish | names::vpiStop => {
            if run::with_access(|access| access.finish()).is_none() {
                crate::crash::fatal("a VPI module has ended the run before it began");
            }
            callbacks::silence();
            Ok(1)
        }
        _ => Err(format!("`vpi_control` has no operation {operation}")),
    })
}
