//! `` `ifdef`` and its family.

use fud3_source::Span;

use crate::{Result, fail};

/// An `` `ifdef`` whose `` `endif`` is still to come.
struct Conditional {
    opened_at: Span,
    /// The text of the current branch is kept.
    active: bool,
    /// No later branch may be kept.
    decided: bool,
    in_else: bool,
}

/// Those that are open, outermost first.
#[derive(Default)]
pub(super) struct Conditionals(Vec<Conditional>);

impl Conditionals {
    /// Whether the text here is kept.
    pub fn is_active(&self) -> bool {
        self.0.last().is_none_or(|conditional| conditional.active)
    }

    /// `holds` is the directive's condition, which for `` `else`` is true.
    pub fn obey(&mut self, directive: &str, holds: bool, span: Span) -> Result<()> {
        if matches!(directive, "ifdef" | "ifndef") {
            let decided = !self.is_active();
            self.0.push(Conditional { opened_at: span, active: false, decided, in_else: false });
        }
        let Some(open) = self.0.last_mut() else {
            return fail(span, format!("this `{directive} has no `ifdef"));
        };
        if directive == "endif" {
            self.0.pop();
            return Ok(());
        }
        if open.in_else {
            return fail(span, format!("this `{directive} comes after an `else"));
        }
        open.in_else = directive == "else";
        open.active = holds && !open.decided;
        open.decided |= holds;
        Ok(())
    }

    pub fn check_closed(&self) -> Result<()> {
        match self.0.last() {
            Some(open) => fail(open.opened_at, "this conditional has no `endif"),
            None => Ok(()),
        }
    }
}
