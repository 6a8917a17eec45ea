//! Immediate assertions, and the skipping of concurrent ones for a user who asks for that.

use super::Parser;
use crate::ast::{Assert, AssertKind, Stmt, StmtKind};
use crate::token::Kind;
use crate::{Result, Symbol};

/// The assertions that count. The rest are read and dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Assertions {
    /// A concurrent one is then refused.
    #[default]
    All,
    Immediate,
    None,
}

impl Parser<'_> {
    pub(super) fn at_assertion(&self) -> bool {
        self.at_assertion_keyword(if self.at(Kind::Name) && self.peek(1) == Kind::Colon { 2 } else { 0 })
    }

    pub(super) fn at_assertion_keyword(&self, ahead: usize) -> bool {
        matches!(self.peek(ahead), Kind::Assert | Kind::Assume | Kind::Cover)
            || self.skips(ahead, &["restrict"]) && self.skips(ahead + 1, &["property"])
    }

    pub(super) fn assertion(&mut self) -> Result<StmtKind> {
        let kind = match self.bump().kind {
            Kind::Assert => AssertKind::Assert,
            Kind::Assume => AssertKind::Assume,
            _ => AssertKind::Cover,
        };
        if self.skips(0, &["property", "sequence"]) {
            self.bump();
            self.skip_parentheses()?;
            return self.actions(kind).map(|_| StmtKind::Null);
        }
        let deferred = self.eat(Kind::Final) || self.after(Kind::Hash, Self::bare_delay)?.is_some();
        let condition = self.condition()?;
        let (pass, fail) = self.actions(kind)?;
        Ok(match self.unit.assertions {
            Assertions::None => StmtKind::Null,
            _ => StmtKind::Assert(Box::new(Assert { kind, deferred, condition, pass, fail })),
        })
    }

    fn actions(&mut self, kind: AssertKind) -> Result<(Option<Stmt>, Option<Stmt>)> {
        let pass = if self.at(Kind::Else) { None } else { Some(self.stmt()?) };
        // After `assert (a);` an `else` belongs to an enclosing `if`.
        let pass_is_null = matches!(pass, Some(Stmt { kind: StmtKind::Null, .. }));
        let fail = if kind == AssertKind::Cover || pass_is_null { None } else { self.after(Kind::Else, Self::stmt)? };
        Ok((pass, fail))
    }

    /// Whether a declaration begins that only concurrent assertions can use.
    pub(super) fn at_skipped_declaration(&self) -> bool {
        match self.token.kind {
            Kind::Default if self.peek(1) == Kind::Disable => self.unit.assertions != Assertions::All,
            Kind::Default => self.skips(1, &["clocking"]),
            _ => self.skips(0, &["property", "sequence"]),
        }
    }

    pub(super) fn skip_declaration(&mut self) -> Result<()> {
        self.eat(Kind::Default);
        if self.eat(Kind::Disable) {
            self.expect(Kind::Iff)?;
            return self.before(Kind::Semicolon, Self::expr).map(drop);
        }
        let keyword = self.word().name;
        let end = format!("end{}", &self.lexer.names[keyword]);
        while !self.eat_word(&end) {
            self.skip_token(&end)?;
        }
        self.after(Kind::Colon, Self::name).map(drop)
    }

    fn skip_parentheses(&mut self) -> Result<()> {
        self.expect(Kind::LParen)?;
        let mut depth = 1_usize;
        while depth > 0 {
            match self.skip_token(")")? {
                Kind::LParen => depth += 1,
                Kind::RParen => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether concurrent assertions are skipped, and the token `ahead` is one of these words of theirs.
    fn skips(&self, ahead: usize, words: &[&str]) -> bool {
        self.unit.assertions != Assertions::All
            && self.peek(ahead) == Kind::Unsupported
            && words.contains(&&self.lexer.names[Symbol(self.lexer.tokens[self.index + ahead].value)])
    }
}
