//! Commands that are Rust code and run in this process.

use super::Context;
use crate::{NativeResult, Value};

/// The plug-in interface: what `native.NAME { … }` calls.
///
/// A native is cached like any other command, so its outputs must depend only on its argument
/// and on what it reads through the [`Context`]. It runs on a thread of its own with a large
/// stack, and may use rayon. If it panics, its action fails and nothing else does.
pub trait Native: Send + Sync {
    fn name(&self) -> &str;

    /// The type of the argument in `.fud` syntax, such as `{ src : Path; out : Path; }`.
    fn signature(&self) -> &str;

    /// What `:doc` and editors say about the native.
    fn doc(&self) -> &str {
        ""
    }

    fn run(&self, argument: &Value, context: &Context<'_>) -> NativeResult;
}
