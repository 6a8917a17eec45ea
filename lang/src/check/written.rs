//! Mistakes in the values of an op's fields that show where those are written out.

use super::checker::Checker;
use crate::Diagnostic;
use crate::ast::{Expr, ExprId, Namespace, Part, UnaryOp};
use crate::shell::{Quoting, Scanner};

impl Checker<'_> {
    pub fn written_cost(&mut self, value: ExprId) {
        let is_negative = match self.decl[value] {
            Expr::Int(cost) => cost < 0,
            Expr::Unary(UnaryOp::Negate, size) => matches!(self.decl[size], Expr::Int(1..)),
            _ => false,
        };
        if is_negative {
            self.report(|_| Diagnostic::error("a cost cannot be negative").label(value, "the least is 0"));
        }
    }

    /// The commands of a `run` must close their quotes. Any other may be part of a longer one.
    pub fn whole_commands(&mut self, value: ExprId) {
        let decl = self.decl;
        match &decl[value] {
            Expr::List(items) => items.iter().for_each(|&item| self.whole_commands(item)),
            Expr::Command(parts) if let Some(quote) = self.open_quote(parts) => {
                self.report(|_| {
                    Diagnostic::error(format!("this command has a {quote} that is never closed"))
                        .label(value, "the shell would refuse this")
                        .help(format!("for the character itself, write \\{quote}"))
                });
            }
            _ => {}
        }
    }

    /// `None` also where that cannot be told.
    fn open_quote(&self, parts: &[Part]) -> Option<char> {
        let mut scanner = Scanner::default();
        for part in parts {
            match *part {
                // Quotes nest within the shell's own `${…}`, which the scanner does not follow.
                Part::Text(ref text) if !text.contains("${") => scanner.text(text),
                // A port, an option or a tool holds no shell text.
                Part::Splice(id)
                    if matches!(
                        self.decl[id],
                        Expr::Local { .. } | Expr::Option { fallback: None, .. } | Expr::Global(Namespace::Tool, _)
                    ) =>
                {
                    scanner.argument();
                }
                _ => return None,
            }
        }
        match scanner.quoting() {
            Quoting::Single | Quoting::Escaped => Some('\''),
            Quoting::Double => Some('"'),
            _ => None,
        }
    }
}
