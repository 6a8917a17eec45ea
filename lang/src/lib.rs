//! The `.fud` language: text to syntax tree to types, and the formatter.
//!
//! [`parse`] turns a file into declarations, each a value without positions. [`infer`] and
//! [`check_body`] type them one at a time against a [`Scope`], so a caller can cache each
//! declaration by itself. Mistakes are [`Diagnostic`] values, which [`render`] draws.
//!
//! This crate knows nothing of the disk, of salsa or of hardware.

pub mod ast;
mod check;
pub mod cursor;
mod diagnostic;
mod format;
mod limits;
mod render;
pub mod shell;
mod source;
mod suggest;
mod syntax;
pub mod types;

pub use check::{Inferred, Scope, check_body, components, infer, schemas, type_at};
pub use diagnostic::{Diagnostic, Label, Severity};
pub use format::format;
pub use fud3_source::nearest;
pub use render::render;
pub use source::{Location, Source, Span};
pub use syntax::{Item, Parsed, Spans, is_name, parse, parse_expression, reparse};

/// An identifier, a dotted name or a piece of literal text.
pub type Name = std::sync::Arc<str>;
