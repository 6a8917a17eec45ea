//! A hardware design, independent of any source language.
//!
//! A [`Design`] is flat and two-state. Front ends resolve hierarchy, parameters, widths and signs, so each
//! operator here has one meaning, and engines never see a name.

mod bits;
mod builtin;
mod construct;
mod design;
mod expr;
mod format;
mod layout;
mod operators;
pub mod source;
mod stmt;
mod types;
mod usage;
mod walk;
pub mod words;

pub use bits::Bits;
pub use builtin::*;
pub use design::*;
pub use expr::*;
pub use format::{Format, Piece, Printed, Spec};
pub use layout::Layout;
pub use stmt::*;
pub use types::*;
pub use usage::Usage;
pub use walk::{Node, NodeMut, walk};
