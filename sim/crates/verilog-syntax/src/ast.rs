//! The syntax tree.
//!
//! The parser keeps no symbol table. Where only a name's meaning can tell a type from a value
//! (`$bits(t)`, `#(.T(t))`, `t'(x)`, `x[t]`), the tree holds an [`Expr`], and the elaborator
//! decides. Most attributes and `min:typ:max` (the typical value stays) leave no trace.

mod class;
mod decl;
mod expr;
mod item;
mod specify;
mod stmt;
mod verification;

pub use class::*;
pub use decl::*;
pub use expr::*;
pub use item::*;
pub use specify::*;
pub use stmt::*;
pub use verification::*;

use fud3_source::Span;

use crate::{Names, Symbol};

/// All the files of one compilation, which share one compilation-unit scope.
#[derive(Debug, Default)]
pub struct SyntaxTree {
    /// Modules, packages and the declarations of `$unit`, in source order.
    pub items: Vec<Item>,
    pub names: Names,
    /// That of `$unit`: from its `timeunit`, or else the `` `timescale`` in force at its first function, task or class.
    pub timescale: Option<Timescale>,
}

/// A name where it is written. An escaped identifier has lost its backslash.
#[derive(Clone, Copy, Debug)]
pub struct Ident {
    pub name: Symbol,
    pub span: Span,
}
