//! Generated SystemVerilog, with holes for the user's own expressions, which so keep their places.

use fud3_source::Span;

use crate::Symbol;
use crate::ast::Expr;
use crate::parser::Parser;

/// Lines, each with the piece of the source that a mistake in it is reported at.
#[derive(Default)]
pub(super) struct Code(pub Vec<(Span, String)>);

#[derive(Default)]
pub(super) struct Holes(pub Vec<Expr>);

impl Code {
    pub fn add(&mut self, span: Span, line: impl Into<String>) {
        self.0.push((span, line.into() + "\n"));
    }

    pub fn append(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    /// A statement that does this operation on the group.
    pub fn op(&mut self, span: Span, op: &str, arguments: &[&str]) {
        self.add(span, format!("void'({});", call(op, arguments)));
    }
}

impl Holes {
    /// The word that stands for an expression.
    pub fn add(&mut self, expr: Expr) -> String {
        self.0.push(expr);
        format!("$hole_{}", self.0.len() - 1)
    }
}

pub(super) fn call(op: &str, arguments: &[&str]) -> String {
    format!("$cover_{op}({})", [&["group$$"], arguments].concat().join(", "))
}

/// A name with a suffix, as an identifier, whatever its characters.
pub(super) fn escaped(p: &Parser<'_>, name: Symbol, suffix: &str) -> String {
    format!("\\{}{suffix} ", &p.names()[name])
}

/// A name as a string literal.
pub(super) fn quoted(p: &Parser<'_>, name: Symbol) -> String {
    format!("\"{}\"", p.names()[name].replace('\\', "\\\\").replace('"', "\\\""))
}
