//! Going on after a mistake.
//!
//! Each list of items, statements or members parses its members through [`Parser::recovering`]. A member that fails
//! is reported and skipped, up to its semicolon or to a keyword that an enclosing construct awaits. What fails at
//! once after that is taken for more of the same mistake. A refusal is no mistake, and unwinds to its module.

use fud3_source::Diagnostic;

use super::Parser;
use crate::Result;
use crate::token::Kind;

/// The most syntax errors that one compilation reports.
pub const MAX_MISTAKES: usize = 100;

/// The mistakes of one file.
#[derive(Default)]
pub(crate) struct Recovery {
    pub mistakes: Vec<Diagnostic>,
    /// How many were met, with those that were not worth reporting.
    pub failures: usize,
    /// Whether one is outside any module, so that nobody knows what is missing from the tree.
    pub has_stray: bool,
    /// The number of the token at the first mistake or refusal.
    pub first_trouble: Option<usize>,
    /// What closes each construct that is open, outermost first.
    awaited: Vec<Kind>,
    /// The number of the token at which skipping last stopped.
    resumed_at: Option<usize>,
}

/// What the token closes, if anything. One `join` stands for all three.
fn closer(kind: Kind) -> Option<Kind> {
    use Kind::*;
    match kind {
        Join | JoinAny | JoinNone => Some(Join),
        End | Endcase | Endfunction | Endtask | Endgenerate | RBrace => Some(kind),
        Endmodule | Endinterface | Endprogram | Endpackage | Endprimitive => Some(kind),
        _ => None,
    }
}

/// Whether the token begins an item, and can be no part of a statement.
pub(super) fn starts_item(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Always | AlwaysComb | AlwaysFf | AlwaysLatch | Initial | Function | Task | Generate | Module)
}

impl Parser<'_> {
    /// The number of the next token in its file.
    fn position(&self) -> usize {
        self.lexer.passed + self.index
    }

    pub(super) fn note_trouble(&mut self) {
        let position = self.position();
        self.recovery.first_trouble.get_or_insert(position);
    }

    /// Notes a mistake. A second one on a line is most often the echo of the first.
    pub(super) fn report(&mut self, mistake: Diagnostic) {
        self.note_trouble();
        self.recovery.failures += 1;
        self.recovery.has_stray |= self.place.container.is_none();
        let line = |mistake: &Diagnostic| mistake.span().map(|span| self.sources.line(span));
        if self.recovery.mistakes.last().is_none_or(|last| line(last) != line(&mistake)) {
            self.recovery.mistakes.push(mistake);
        }
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.recovery.mistakes.len() >= MAX_MISTAKES
    }

    /// Whether the next token ends a list that is being read, and not always the innermost.
    #[inline]
    pub(super) fn at_end_of_list(&self) -> bool {
        self.at(Kind::EndOfText) || closer(self.token.kind).is_some_and(|it| self.recovery.awaited.contains(&it))
    }

    /// Parses one member of a list. It fails only if the list cannot go on.
    #[inline]
    pub(super) fn recovering(&mut self, parse: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.position();
        parse(self).or_else(|mistake| self.recover(start, mistake))
    }

    #[cold]
    fn recover(&mut self, start: usize, mistake: Box<Diagnostic>) -> Result<()> {
        if mistake.is_unsupported() || self.has_given_up() {
            return Err(mistake);
        }
        if self.recovery.resumed_at != Some(self.position()) {
            self.report(*mistake);
        } else if self.position() > start {
            // A construct inside the member has been skipped to its end.
            return Ok(());
        }
        self.skip_member(start);
        self.recovery.resumed_at = Some(self.position());
        Ok(())
    }

    /// Parses the inside of a construct, and takes `close`. A mistake that no list absorbs skips the rest.
    pub(super) fn enclosed<T>(&mut self, close: Kind, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.recovery.awaited.push(close);
        let parsed = parse(self);
        if let Err(mistake) = &parsed {
            if mistake.is_unsupported() || self.has_given_up() {
                self.recovery.awaited.pop();
                return parsed;
            }
            self.report(Diagnostic::clone(mistake));
            while !self.at_end_of_list() {
                self.skip_member(self.position());
            }
        }
        self.recovery.awaited.pop();
        if closer(self.token.kind) == Some(close) {
            self.bump();
        } else if parsed.is_ok() {
            self.report(*self.missing(close));
        }
        if parsed.is_err() {
            // Nothing is left to compare the label with.
            let _ = self.after(Kind::Colon, Self::name);
            self.recovery.resumed_at = Some(self.position());
        }
        parsed
    }

    /// Skips the rest of the member that began at `start`, with any blocks in it.
    fn skip_member(&mut self, start: usize) {
        let mut depth = 0_usize;
        let mut before = Kind::Semicolon;
        loop {
            let kind = self.token.kind;
            let closes_block = matches!(closer(kind), Some(Kind::End | Kind::Endcase | Kind::Join));
            if self.at_end_of_list() && !(closes_block && depth > 0)
                || starts_item(kind) && self.position() > start && self.at_start_of_line()
            {
                return;
            }
            match kind {
                Kind::Begin | Kind::Case | Kind::Casex | Kind::Casez => depth += 1,
                Kind::Fork if !matches!(before, Kind::Wait | Kind::Disable) => depth += 1,
                Kind::Mistake if !self.has_given_up() => self.report(*self.unexpected("")),
                _ => depth = depth.saturating_sub(usize::from(closes_block)),
            }
            before = self.bump().kind;
            if depth == 0 && (closes_block || kind == Kind::Semicolon) {
                return;
            }
        }
    }

    pub(super) fn at_start_of_line(&self) -> bool {
        self.sources.line(self.previous) != self.sources.line(self.token.span)
    }

    /// Skips the rest of a module that is refused, and those nested in it. Returns whether its end was found.
    pub(super) fn skip_module(&mut self, end: Kind) -> bool {
        let mut nested = 0_u32;
        loop {
            match self.bump().kind {
                Kind::EndOfText => return false,
                Kind::Module | Kind::Macromodule => nested += 1,
                Kind::Endmodule if nested > 0 => nested -= 1,
                kind if kind == end => return true,
                _ => {}
            }
        }
    }
}
