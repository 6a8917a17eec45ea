//! A hardware design, independent of any source language.
//!
//! A [`Design`] is flat and two-state. Front ends resolve hierarchy, parameters, widths and signs, so each
//! operator here has one meaning, and engines never see a name.

mod bits;
mod builtin;
mod construct;
mod copies;
mod design;
mod edit;
mod expr;
mod form;
mod format;
mod layout;
pub mod link;
mod operators;
mod poll;
mod stmt;
pub mod structural;
mod text;
mod types;
mod usage;
mod verify;
mod walk;
pub mod words;

pub use bits::Bits;
pub use builtin::*;
pub use design::*;
pub use expr::*;
pub use form::{Form, Parts};
pub use format::{Format, Piece, Printed, Spec};
pub use layout::Layout;
pub use poll::{Counter, Poll};
pub use stmt::*;
pub use text::{ParseError, parse_unit};
pub use types::*;
pub use usage::Usage;
pub use verify::Malformed;
pub use walk::{Node, NodeMut, walk};

/// Makes room for recursion over deeply nested expressions, whatever thread the caller is on.
pub fn with_stack<T>(f: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(6 << 20, 256 << 20, f)
}
