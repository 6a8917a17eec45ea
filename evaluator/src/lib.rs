//! Evaluates `.fud` declarations, plans builds and lowers them to actions, incrementally.
//!
//! A [`Workspace`] is the way in. It never starts a process, and knows nothing of hardware.
//!
//! ```
//! use fud3_evaluator::{Format, Library, Workspace};
//!
//! let mut workspace = Workspace::new(std::env::temp_dir(), Library::new());
//! workspace.declare("let twice = n: 2 * n;")?;
//! assert_eq!(workspace.eval("map twice [1, 2]", Format::Text)?, "[2, 4]");
//! # Ok::<(), fud3_evaluator::Error>(())
//! ```
//!
//! Inside, each layer uses only those before it: `db` (the inputs), `analysis` (names and types),
//! evaluation, `goal` (what a request means) and `workspace`. Evaluation is one recursive whole:
//! the `machine` with its `builtins`, the `declared` values that machines share, and `route`, which
//! asks the `planner`. `lower` turns its steps into the executor's actions.

// The code that salsa's macros register their queries with names a target that rustc does not know.
#![allow(unexpected_cfgs)]

mod address;
mod analysis;
mod builtins;
mod constant;
mod db;
mod declared;
mod disk;
mod error;
mod goal;
mod library;
mod lower;
mod machine;
mod planner;
mod route;
mod settings;
mod stack;
mod supply;
#[cfg(test)]
mod tests;
mod workspace;

pub use analysis::DeclarationKind;
pub use constant::Setting;
pub use error::{Error, ErrorKind};
pub use goal::{
    Ambiguity, Awaited, Build, Call, FileRef, FileState, Goal, Input, Made, Member, Output, Plan, Request, Step, Steps,
    Tag, Wanted,
};
pub use library::Library;
pub use machine::Format;
pub use settings::{ConfigReader, Layers};
pub use supply::{Holdings, Supplier};
pub use workspace::{Declaration, Port, Workspace};
