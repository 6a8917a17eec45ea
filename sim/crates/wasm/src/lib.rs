//! Compiles a design's kernels to a WebAssembly module that runs by itself.
//!
//! Machine code leaves threads and system tasks to the interpreter, but a module has none beside it. So the
//! interpreter runs time 0 here, the module starts from the state that it leaves, and a design that would need it
//! again is refused. Whoever runs the module drives the inputs, clocks among them, and keeps the time.
//!
//! | The module's | Name | Is |
//! |---|---|---|
//! | export | `memory` | The design's state from address 0, as [`Layout`] orders it |
//! | export | `step() -> i32` | One time step, after inputs were written. Returns an `Outcome`. |
//! | import | `fud3.report(i32)` | Called with the number of each message that a clocked process reaches |
//! | custom section | `fud3` | An `Interface` in JSON: the signals, the clocks and the messages |

mod arithmetic;
mod codegen;
mod features;
mod inouts;
mod interface;
mod logic;
mod messages;
mod prepare;
mod start;

use fud3_sim_ir::{Design, Layout, Location, VarId};
use fud3_sim_runtime::{Options, RunError};

use crate::codegen::Map;
use crate::interface::Interface;
use crate::logic::Logic;

/// 256 MiB, which any browser grants.
const MAX_STATE_WORDS: usize = 1 << 25;

/// Its text is complete, with the file and line.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn at(design: &Design, location: Location, message: impl std::fmt::Display) -> Self {
        Self(format!("{}: {message}", design.describe(location)))
    }
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        Self(error.to_string())
    }
}

/// Gives the module's bytes. `options` are those of time 0, and what that prints becomes part of the interface.
///
/// It recurses as deep as the design nests, so it needs a large stack.
pub fn compile(design: &Design, options: Options) -> Result<Vec<u8>, Error> {
    features::check(design)?;
    let mut design = design.clone();
    let added = prepare::prepare(&mut design);
    let layout = Layout::new(&design);
    check_size(&design, &layout)?;
    let start = start::run_time_zero(&design, options)?;
    let logic = Logic::new(&design, &layout, added.shown())?;

    let mut map = Map::new(&logic);
    let interface = Interface::new(&design, &layout, &logic, &added, start.printed, &mut map)?;
    let interface = serde_json::to_vec(&interface).expect("its keys are text");
    Ok(codegen::module(&logic, &start.state, map, &interface))
}

fn check_size(design: &Design, layout: &Layout) -> Result<(), Error> {
    match (0..).map(VarId).zip(&design.vars).max_by_key(|(_, var)| var.ty.words()) {
        Some((id, var)) if layout.words() > MAX_STATE_WORDS => {
            let limit = "a design's variables may take 256 MiB in all, at 8 bytes or more for each word of a memory";
            let message = format!("`{}` is too large for the WebAssembly engine: {limit}", design.var_path(id));
            Err(Error::at(design, var.location, message))
        }
        _ => Ok(()),
    }
}
