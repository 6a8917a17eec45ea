//! Time, processes, system tasks and the reference interpreter.

mod accelerator;

pub use accelerator::{Accelerator, Effect};
