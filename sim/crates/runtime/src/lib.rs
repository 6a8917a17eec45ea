//! Time, processes, system tasks and the reference interpreter.
//!
//! A [`Program`] is a design that has been analysed once. Any number of [`Simulation`]s can run it, each on a
//! thread of its own. They walk the design's statements as they stand, unless an [`Accelerator`] takes some over.

mod accelerator;
mod constant;
mod error;
mod host;
mod machine;
mod program;
mod simulation;
mod system;
mod wave;

pub use accelerator::{Accelerator, Effect, WordWrite};
pub use constant::evaluate_constant;
pub use error::RunError;
pub use host::{Locate, Options, Progress};
pub use program::Program;
pub use simulation::{Checkpoint, Simulation, Snapshot, Status};
