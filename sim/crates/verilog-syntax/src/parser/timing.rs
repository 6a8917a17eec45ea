//! Delays and event controls.

use super::Parser;
use crate::ast::{Edge, EventTerm, Expr, ExprKind, Timing};
use crate::token::Kind;
use crate::{Result, fail};

fn edge(kind: Kind) -> Option<Edge> {
    match kind {
        Kind::Posedge => Some(Edge::Pos),
        Kind::Negedge => Some(Edge::Neg),
        Kind::Edge => Some(Edge::Both),
        _ => None,
    }
}

impl Parser<'_> {
    /// A delay or an event control, if one is next.
    pub(super) fn timing(&mut self) -> Result<Option<Timing>> {
        if self.eat(Kind::Hash) {
            let delay = if self.at(Kind::LParen) { self.parenthesized(Self::typical)? } else { self.bare_delay()? };
            return Ok(Some(Timing::Delay(delay)));
        }
        self.after(Kind::At, |this| {
            if this.eat(Kind::Star) {
                return Ok(Timing::Implicit);
            }
            if this.at(Kind::LParen) && this.peek(1) == Kind::Star {
                return this.parenthesized(|this| this.expect(Kind::Star)).map(|()| Timing::Implicit);
            }
            this.events().map(Timing::Event)
        })
    }

    /// The timing control within an assignment, if one is next.
    pub(super) fn assignment_timing(&mut self) -> Result<Option<Timing>> {
        if !self.eat(Kind::Repeat) {
            return self.timing();
        }
        let count = self.parenthesized(Self::expr)?;
        self.expect(Kind::At)?;
        Ok(Some(Timing::Repeat(count.into(), self.events()?)))
    }

    /// The delays of a net, a gate or a continuous assignment.
    pub(super) fn delays(&mut self) -> Result<Vec<Expr>> {
        if !self.eat(Kind::Hash) {
            Ok(Vec::new())
        } else if self.at(Kind::LParen) {
            let delays = self.parenthesized(|this| this.list(Self::typical))?;
            match delays.get(3) {
                Some(fourth) => fail(fourth.span, "there are at most three delays: rising, falling and turning off"),
                None => Ok(delays),
            }
        } else {
            Ok(vec![self.bare_delay()?])
        }
    }

    pub(super) fn bare_delay(&mut self) -> Result<Expr> {
        match self.token.kind {
            Kind::Literal => self.primary(),
            Kind::Name => self.measured(|this| this.path(false)),
            _ => self.expected("a delay"),
        }
    }

    /// A hierarchical name, which a parenthesis after it does not make a call.
    pub(super) fn path(&mut self, indexed: bool) -> Result<Expr> {
        let start = self.token.span;
        let mut path = self.primary()?;
        loop {
            let kind = if self.eat(Kind::Dot) {
                ExprKind::Member(path.into(), self.name()?)
            } else if self.at(Kind::LBracket) && (indexed || self.peek(self.past_brackets(0)) == Kind::Dot) {
                self.selection(path)?
            } else {
                return Ok(path);
            };
            self.lengthen_chain()?;
            path = self.node(start, kind);
        }
    }

    /// What follows `@`.
    fn events(&mut self) -> Result<Vec<EventTerm>> {
        let mut terms = Vec::new();
        if self.at(Kind::LParen) {
            self.event_group(&mut terms)?;
        } else {
            terms.push(EventTerm { edge: None, expr: self.measured(|this| this.path(true))?, iff: None });
        }
        Ok(terms)
    }

    fn event_group(&mut self, terms: &mut Vec<EventTerm>) -> Result<()> {
        self.bump();
        loop {
            if self.at_event_group() {
                self.nested(|this| this.event_group(terms))?;
            } else {
                let edge = self.eat_as(edge);
                terms.push(EventTerm { edge, expr: self.expr()?, iff: self.after(Kind::Iff, Self::expr)? });
            }
            if !self.eat(Kind::Or) && !self.eat(Kind::Comma) {
                return self.expect(Kind::RParen);
            }
        }
    }

    /// Tells `(posedge a or b)` from an expression in parentheses.
    fn at_event_group(&self) -> bool {
        let mut depth = 0;
        for ahead in 0.. {
            match self.peek(ahead) {
                Kind::LParen => depth += 1,
                Kind::RParen if depth > 1 => depth -= 1,
                Kind::RParen | Kind::Semicolon | Kind::EndOfText => break,
                _ if depth == 0 => break,
                Kind::Or | Kind::Iff if self.peek(ahead - 1) != Kind::Dot => return true,
                kind if edge(kind).is_some() => return true,
                _ => {}
            }
        }
        false
    }
}
