//! Going on after a mistake.
//!
//! Each list of items, statements or members parses its members through [`recovering`]. A member that fails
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
        End | Endcase | Endclass | Endfunction | Endtask | Endgenerate | RBrace => Some(kind),
        Endchecker | Endclocking | Endgroup | Endproperty | Endsequence => Some(kind),
        Endmodule | Endinterface | Endprogram | Endpackage | Endprimitive => Some(kind),
        _ => None,
    }
}

/// Whether the token begins an item, and can be no part of a statement.
pub(crate) fn starts_item(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Always | AlwaysComb | AlwaysFf | AlwaysLatch | Initial | Function | Task | Generate | Module)
}

/// Whether the next token ends a list that is being read, and not always the innermost.
#[inline]
pub(crate) fn at_end_of_list(p: &Parser<'_>) -> bool {
    p.at(Kind::EndOfText) || closer(p.token.kind).is_some_and(|it| p.recovery.awaited.contains(&it))
}

/// Parses one member of a list. It fails only if the list cannot go on.
#[inline]
pub(crate) fn recovering(p: &mut Parser<'_>, parse: impl FnOnce(&mut Parser<'_>) -> Result<()>) -> Result<()> {
    let start = p.position();
    parse(p).or_else(|mistake| recover(p, start, mistake))
}

#[cold]
fn recover(p: &mut Parser<'_>, start: usize, mistake: Box<Diagnostic>) -> Result<()> {
    if mistake.is_unsupported() || p.has_given_up() {
        return Err(mistake);
    }
    if p.recovery.resumed_at != Some(p.position()) {
        p.report(*mistake);
    } else if p.position() > start {
        // A construct inside the member has been skipped to its end.
        return Ok(());
    }
    skip_member(p, start);
    p.recovery.resumed_at = Some(p.position());
    Ok(())
}

/// Parses the inside of a construct, and takes `close`. A mistake that no list absorbs skips the rest.
pub(crate) fn enclosed<T>(
    p: &mut Parser<'_>,
    close: Kind,
    parse: impl FnOnce(&mut Parser<'_>) -> Result<T>,
) -> Result<T> {
    p.recovery.awaited.push(close);
    let parsed = parse(p);
    if let Err(mistake) = &parsed {
        if mistake.is_unsupported() || p.has_given_up() {
            p.recovery.awaited.pop();
            return parsed;
        }
        p.report(Diagnostic::clone(mistake));
        while !at_end_of_list(p) {
            skip_member(p, p.position());
        }
    }
    p.recovery.awaited.pop();
    if closer(p.token.kind) == Some(close) {
        p.bump();
    } else if parsed.is_ok() {
        p.report(*p.missing(close));
    }
    if parsed.is_err() {
        // Nothing is left to compare the label with.
        let _ = p.after(Kind::Colon, Parser::name);
        p.recovery.resumed_at = Some(p.position());
    }
    parsed
}

/// Skips the rest of the member that began at `start`, with any blocks in it.
fn skip_member(p: &mut Parser<'_>, start: usize) {
    let mut depth = 0_usize;
    let mut before = Kind::Semicolon;
    loop {
        let kind = p.token.kind;
        let closes_block = matches!(closer(kind), Some(Kind::End | Kind::Endcase | Kind::Join));
        if at_end_of_list(p) && !(closes_block && depth > 0)
            || starts_item(kind) && p.position() > start && p.at_start_of_line()
        {
            return;
        }
        match kind {
            Kind::Begin | Kind::Case | Kind::Casex | Kind::Casez => depth += 1,
            Kind::Fork if !matches!(before, Kind::Wait | Kind::Disable) => depth += 1,
            Kind::Mistake if !p.has_given_up() => p.report(*p.unexpected("")),
            _ => depth = depth.saturating_sub(usize::from(closes_block)),
        }
        before = p.bump().kind;
        if depth == 0 && (closes_block || kind == Kind::Semicolon) {
            return;
        }
    }
}

/// Skips the rest of a module that is refused, and those nested in it. Returns whether its end was found.
pub(crate) fn skip_module(p: &mut Parser<'_>, end: Kind) -> bool {
    let mut nested = 0_u32;
    loop {
        match p.bump().kind {
            Kind::EndOfText => return false,
            Kind::Module | Kind::Macromodule => nested += 1,
            Kind::Endmodule if nested > 0 => nested -= 1,
            kind if kind == end => return true,
            _ => {}
        }
    }
}
