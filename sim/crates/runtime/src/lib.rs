//! Time, processes, system tasks and the reference interpreter.
//!
//! A [`Program`] is a design that has been analysed once. Any number of [`Simulation`]s can run it, each on a
//! thread of its own. They walk the design's statements as they stand, unless an [`Accelerator`] takes some over.
//!
//! Each part has its own state, and knows only the parts above it in this table.
//!
//! | Part | Its job |
//! |---|---|
//! | `program` | What is worked out before a run: the order of logic, sensitivity lists, threads as flat code |
//! | `store` | The values. A write marks whoever is sensitive to it, and runs nothing. |
//! | `wave`, `host` | Waveforms, files and streams, which are no part of a snapshot |
//! | `threads`, `events`, `monitors` | What waits: suspended threads, the event queue, `$strobe` and `$monitor` |
//! | `system` | System tasks, on arguments that have been evaluated |
//! | `interpreter` | Runs one process, or one statement of a thread |
//! | `foreign` | Lets C be called, and watch and drive a run |
//! | `scheduler` | Goes through the [regions](fud3_sim_ir::Region) of each time step, with an accelerator beside it |

mod accelerator;
mod assertions;
mod budget;
mod constant;
mod coverage;
mod error;
mod events;
mod foreign;

mod host;
mod interpreter;
mod late;
mod monitors;
mod program;
mod scheduler;
mod simulation;
mod state;
mod store;
mod system;
mod threads;
mod wave;

pub use accelerator::{Accelerator, Effect, WordWrite};
pub use assertions::FailedAttempt;
pub use constant::evaluate_constant;
pub use error::RunError;
pub use foreign::{Access, DirectCall, ForeignCall, ForeignCode, Point};
pub use host::{Locate, Options, Progress};
pub use program::Program;
pub use simulation::{Checkpoint, Simulation, Snapshot, Status, Trace};
pub use system::draw;
