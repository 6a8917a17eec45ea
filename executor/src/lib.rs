//! Runs a graph of actions in parallel, sandboxed and cached by content.
//!
//! The result is what a clean build would give, and a build never damages a file of the user's.
//! Describe the work as a [`Graph`], and hand it to an [`Executor`].
//!
//! A build is a `plan` (find the tools, hash the sources), a `schedule` (key each action, and
//! take its result from the `store` or `run` it in a `sandbox`), and then `deliver`. Every copy is
//! checked against its hash; if one does not match, the build makes another pass.
//!
//! Each of these uses only those after it: `executor`, `schedule`, `remote`, `run`, `history`, `plan`,
//! `toolchain`, `engine`, `sandbox`, `files`, `store`, `graph`.

mod cancel;
mod command;
mod deliver;
mod digest;
mod disk;
#[cfg(test)]
mod disk_faults;
mod engine;
mod environment;
mod event;
mod executor;
mod files;
mod found;
mod graph;
mod history;
mod inputs;
mod jobs;
mod layout;
mod leftovers;
mod log;
mod look;
mod node;
mod options;
mod overlap;
mod plan;
mod quote;
pub mod remote;
mod roots;
mod run;
mod sandbox;
mod schedule;
mod settings;
mod spelling;
mod store;
mod text;
mod toolchain;
mod tools;
mod value;

#[cfg(test)]
extern crate self as fud3_executor;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cancel::Cancel;
pub use command::{Command, Piece, Redirect, SAVE_PARAMETERS, Stream, Word};
pub use deliver::Built;
pub use environment::{Environment, Installer};
pub use event::{Error, Event, Failure};
pub use executor::Executor;
pub use graph::{Action, ActionId, Artifact, Goal, Graph, Output, Rule, Tool};
pub use leftovers::Target;
pub use options::Options;
pub use quote::quote;
pub use run::{Context, Native};
pub use sandbox::run_helper_if_asked;
pub use store::{Cache, Memo, Usage};
pub use text::decode_text;
pub use value::{Anchor, File, NativeResult, Value};

/// A panic fails one action and no other, so it must not spoil a lock for the rest.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
