//! The SystemVerilog preprocessor and parser: source files in, a syntax tree out.
//!
//! A file is preprocessed into one text that remembers where each piece came from, and that text is
//! lexed as the parser asks for tokens. The parser goes on after a mistake, and always gives a tree.
//!
//! Parsing, walking and dropping a tree all recurse, as deep as [`MAX_NESTING`] and [`MAX_CHAIN`]
//! allow. Callers provide a stack that is large enough.

pub mod ast;
mod files;
mod grammar;
mod lexer;
mod lint;
mod names;
mod parser;
mod preprocess;
mod token;
mod unit;
mod waivers;
mod warnings;

pub use files::{Disk, Files};
pub use lint::Lint;
pub use names::{Names, Symbol};
pub use parser::{Assertions, MAX_CHAIN, MAX_NESTING, Specify};
pub use preprocess::MAX_TEXT;
pub use unit::{Options, Parsed, parse, parse_expr, parse_text, preprocess};
pub use waivers::Waivers;
pub use warnings::Warnings;

/// The diagnostic is boxed to keep the parser's many results small.
type Result<T> = std::result::Result<T, Box<fud3_source::Diagnostic>>;

fn fail<T>(span: fud3_source::Span, message: impl Into<String>) -> Result<T> {
    Err(Box::new(fud3_source::Diagnostic::error(span, message)))
}
