//! Runs a graph of actions in parallel, sandboxed and cached by content.
//!
//! The result is what a clean build would give, and a build never damages a file of the user's.
//! Describe the work as a [`Graph`], and hand it to an [`Executor`].

mod cancel;
mod command;
mod event;
mod executor;
mod graph;
mod native;
mod options;
mod text;

pub use cancel::Cancel;
pub use command::{Command, Piece, Redirect, Stream, Word};
pub use event::{Error, Event, Failure};
pub use executor::{Built, Executor, Goal, run_helper_if_asked};
pub use graph::{Action, ActionId, Artifact, Graph, Output, Rule, Tool};
pub use native::{Anchor, Context, File, Memo, Native, NativeResult, Value};
pub use options::Options;
pub use text::decode_text;
