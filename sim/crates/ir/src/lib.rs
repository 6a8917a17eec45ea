//! A hardware design, independent of any source language.
//!
//! A [`Design`] is flat and two-state. Front ends resolve hierarchy, parameters, widths and signs, so each
//! operator here has one meaning, and engines never see a name.

mod bits;
mod builtin;
mod design;
mod expr;
mod layout;
pub mod source;
mod stmt;
mod types;

pub use bits::Bits;
pub use builtin::Builtin;
pub use design::*;
pub use expr::*;
pub use layout::Layout;
pub use stmt::*;
pub use types::*;
