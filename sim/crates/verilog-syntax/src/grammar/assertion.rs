//! Immediate assertions, and the skipping of concurrent ones for a user who asks for that.

use super::expr::expr;
use super::stmt::{condition, stmt};
use super::timing::bare_delay;
use crate::ast::{Assert, AssertKind, Expr, ExprKind, IntBits, IntLiteral, Stmt, StmtKind};
use crate::parser::{Assertions, Parser};
use crate::token::Kind;
use crate::{Result, Symbol, fail};

pub(super) fn at_assertion(p: &Parser<'_>) -> bool {
    at_assertion_keyword(p, if p.at(Kind::Name) && p.peek(1) == Kind::Colon { 2 } else { 0 })
}

pub(super) fn at_assertion_keyword(p: &Parser<'_>, ahead: usize) -> bool {
    matches!(p.peek(ahead), Kind::Assert | Kind::Assume | Kind::Cover)
        || skips(p, ahead, &["restrict"]) && skips(p, ahead + 1, &["property"])
}

pub(super) fn assertion(p: &mut Parser<'_>) -> Result<StmtKind> {
    let kind = match p.bump().kind {
        Kind::Assert => AssertKind::Assert,
        Kind::Assume => AssertKind::Assume,
        _ => AssertKind::Cover,
    };
    if skips(p, 0, &["property", "sequence"]) {
        p.bump();
        skip_parentheses(p)?;
        return actions(p, kind).map(|_| StmtKind::Null);
    }
    let deferred = p.eat(Kind::Final) || p.after(Kind::Hash, zero)?.is_some();
    let condition = condition(p)?;
    let (pass, fail) = actions(p, kind)?;
    Ok(match p.unit.assertions {
        Assertions::None => StmtKind::Null,
        _ => StmtKind::Assert(Box::new(Assert { kind, deferred, condition, pass, fail })),
    })
}

/// The `0` of `#0`.
fn zero(p: &mut Parser<'_>) -> Result<()> {
    match bare_delay(p)? {
        Expr { kind: ExprKind::Int(IntLiteral { bits: IntBits::Small(0), .. }), .. } => Ok(()),
        other => fail(other.span, "an assertion is deferred by `#0` or `final`"),
    }
}

fn actions(p: &mut Parser<'_>, kind: AssertKind) -> Result<(Option<Stmt>, Option<Stmt>)> {
    let pass = if p.at(Kind::Else) { None } else { Some(stmt(p)?) };
    // After `assert (a);` an `else` belongs to an enclosing `if`.
    let pass_is_null = matches!(pass, Some(Stmt { kind: StmtKind::Null, .. }));
    let fail = if kind == AssertKind::Cover || pass_is_null { None } else { p.after(Kind::Else, stmt)? };
    Ok((pass, fail))
}

/// Whether a declaration begins that only concurrent assertions can use.
pub(super) fn at_skipped_declaration(p: &Parser<'_>) -> bool {
    match p.token.kind {
        Kind::Default if p.peek(1) == Kind::Disable => p.unit.assertions != Assertions::All,
        Kind::Default => skips(p, 1, &["clocking"]),
        _ => skips(p, 0, &["property", "sequence"]),
    }
}

pub(super) fn skip_declaration(p: &mut Parser<'_>) -> Result<()> {
    p.eat(Kind::Default);
    if p.eat(Kind::Disable) {
        p.expect(Kind::Iff)?;
        return p.before(Kind::Semicolon, expr).map(drop);
    }
    let keyword = p.word().name;
    let end = format!("end{}", &p.names()[keyword]);
    while !p.eat_word(&end) {
        p.skip_token(&end)?;
    }
    p.after(Kind::Colon, Parser::name).map(drop)
}

fn skip_parentheses(p: &mut Parser<'_>) -> Result<()> {
    p.expect(Kind::LParen)?;
    let mut depth = 1_usize;
    while depth > 0 {
        match p.skip_token(")")? {
            Kind::LParen => depth += 1,
            Kind::RParen => depth -= 1,
            _ => {}
        }
    }
    Ok(())
}

/// Whether concurrent assertions are skipped, and the token `ahead` is one of these words of theirs.
fn skips(p: &Parser<'_>, ahead: usize, words: &[&str]) -> bool {
    p.unit.assertions != Assertions::All
        && p.peek(ahead) == Kind::Unsupported
        && words.contains(&&p.names()[Symbol(p.upcoming()[ahead].value)])
}
