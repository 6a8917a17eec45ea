//! From text to declarations.

use std::sync::Arc;

use crate::ast::{Decl, Site};
use crate::{Diagnostic, Name, Span};

/// The declarations of a file, as far as they could be read, and its syntax errors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parsed {
    pub items: Vec<Item>,
    pub diagnostics: Vec<Diagnostic<Span>>,
}

/// A declaration, with what is kept apart from its meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub decl: Arc<Decl>,
    pub spans: Spans,
    /// The `##` lines before it, without the marks.
    pub doc: Option<Name>,
}

/// Where the parts of one declaration are in its file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spans {
    whole: Span,
    exprs: Vec<Span>,
    marks: Vec<Span>,
}

impl Spans {
    pub fn whole(&self) -> Span {
        self.whole
    }

    pub fn get(&self, site: impl Into<Site>) -> Span {
        let span = match site.into() {
            Site::Expr(id) => self.exprs.get(id.index()),
            Site::Mark(index) => self.marks.get(index as usize),
        };
        span.copied().unwrap_or(self.whole)
    }
}

/// Parses a file. A byte-order mark and CRLF line ends are allowed.
pub fn parse(_text: &str) -> Parsed {
    Parsed::default()
}

/// Parses an expression into exactly one item: a `let` whose name is empty.
///
/// `modules` are the names that `import … as` has bound.
pub fn parse_expression(_text: &str, _modules: &[Name]) -> Parsed {
    Parsed::default()
}
