//! Source text, places in it, and the diagnostics that front ends raise there. It knows no language.

mod decode;
mod diagnostic;
pub mod draw;
mod file;
mod sources;
mod suggest;
mod trail;

pub use decode::{decode, decode_exact, push_exact};
pub use diagnostic::{Diagnostic, Kind, Severity};
pub use file::{Place, SourceFile};
pub use sources::{Sources, Span};
pub use suggest::nearest;
