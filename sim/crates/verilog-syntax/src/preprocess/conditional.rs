//! `` `ifdef`` and its family.

use fud3_source::Span;

use super::Preprocessor;
use crate::{Result, fail};

/// An `` `ifdef`` whose `` `endif`` is still to come.
pub(super) struct Conditional {
    opened_at: Span,
    /// The text of the current branch is kept.
    active: bool,
    /// No later branch may be kept.
    decided: bool,
    in_else: bool,
}

impl Preprocessor<'_> {
    pub(super) fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.active)
    }

    pub(super) fn conditional(&mut self, directive: &str, span: Span) -> Result<()> {
        let holds = match directive {
            "ifdef" | "elsif" => self.macros.contains_key(&self.input.operand(span)?),
            "ifndef" => !self.macros.contains_key(&self.input.operand(span)?),
            _ => true,
        };
        if matches!(directive, "ifdef" | "ifndef") {
            let decided = !self.is_active();
            self.conditionals.push(Conditional { opened_at: span, active: false, decided, in_else: false });
        }
        let Some(open) = self.conditionals.last_mut() else {
            return fail(span, format!("this `{directive} has no `ifdef"));
        };
        if directive == "endif" {
            self.conditionals.pop();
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

    pub(super) fn check_conditionals_closed(&self) -> Result<()> {
        match self.conditionals.last() {
            Some(open) => fail(open.opened_at, "this conditional has no `endif"),
            None => Ok(()),
        }
    }
}
