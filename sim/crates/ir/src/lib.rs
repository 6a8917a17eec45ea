//! A hardware design, independent of any source language.
//!
//! Front ends resolve parameters, widths and signs, so each operator here has one meaning, and engines never see a
//! name. A [`Design`] prints, parses and verifies itself. What rewrites one is in `fud3-sim-passes`.

mod bits;
mod builtin;
mod class;
mod construct;
mod declared;
mod design;
mod edit;
mod expr;
mod field;
pub mod foreign;
mod form;
mod format;
mod hierarchy;
mod layout;
mod logic;
mod logic_word;
mod operators;
mod random;
mod region;
mod states;
mod stmt;
mod strength;
mod text;
pub mod timing;
mod types;
mod usage;
mod uvm;
mod verification;
mod verify;
mod walk;
pub mod words;

pub use bits::Bits;
pub use builtin::*;
pub use class::*;
pub use declared::Declared;
pub use design::*;
pub use expr::*;
pub use field::{Field, FieldKind, Justify, Notation};
pub use form::{Form, Parts};
pub use format::{Format, Piece, Printed, Spec, TimeFormat};
pub use hierarchy::{Instance, Module};
pub use layout::Layout;
pub use logic::{Logic, Plane, Wiring};
pub use logic_word::LogicWord;
pub use random::RandomOp;
pub use region::Region;
pub use stmt::*;
pub use strength::{Loss, STRENGTH_BITS, StrengthOp, Switch};
pub use text::{External, ParseError, Text};
pub use types::*;
pub use usage::Usage;
pub use uvm::{Backdoor, UvmOp};
pub use verification::{LateRegion, Verification};
pub use verify::Malformed;
pub use walk::{Node, NodeMut, walk};

/// Makes room for recursion over deeply nested expressions, whatever thread the caller is on.
pub fn with_stack<T>(f: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(6 << 20, 256 << 20, f)
}
