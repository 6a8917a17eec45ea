//! Constraints, and the statement that chooses at random (IEEE 1800-2017 A.1.10 and 18.16).

use super::class::is_word;
use super::expr::{conditional, expr, value_range};
use super::stmt::{condition, foreach_stmt, spanned, stmt};
use crate::Result;
use crate::ast::{BinaryOp, Block, Call, Constrained, Constraint, DistItem, Expr, ExprKind, Ident, If, Stmt, StmtKind};
use crate::parser::Parser;
use crate::parser::recovery::{at_end_of_list, enclosed, recovering};
use crate::token::Kind;

/// `constraint name`.
pub(super) fn constraint_name(p: &mut Parser<'_>) -> Result<Ident> {
    p.expect(Kind::Constraint)?;
    p.name()
}

pub(super) fn constraint_block(p: &mut Parser<'_>) -> Result<Vec<Stmt>> {
    p.expect(Kind::LBrace)?;
    enclosed(p, Kind::RBrace, |p| {
        let mut constraints = Vec::new();
        while !at_end_of_list(p) {
            recovering(p, |p| constraint(p).map(|it| constraints.push(it)))?;
        }
        Ok(constraints)
    })
}

/// What follows the `with` of a call of `randomize`.
pub(super) fn constrained(p: &mut Parser<'_>, call: Call) -> Result<ExprKind> {
    let names = p.after(Kind::LParen, |p| p.list_until(Kind::RParen, Parser::name))?;
    Ok(ExprKind::Constrained(Box::new(Constrained { call, names, constraints: constraint_block(p)? })))
}

/// One constraint, or a set of them in braces.
fn constraint(p: &mut Parser<'_>) -> Result<Stmt> {
    spanned(p, |p| p.nested(constraint_kind))
}

fn constraint_kind(p: &mut Parser<'_>) -> Result<StmtKind> {
    let simple = match p.token.kind {
        Kind::Semicolon => return p.expect(Kind::Semicolon).map(|()| StmtKind::Null),
        Kind::LBrace if !at_concatenation(p) => {
            let block = Block { name: None, join: None, decls: Vec::new(), body: constraint_block(p)? };
            return Ok(StmtKind::Block(block.into()));
        }
        Kind::LParen if at_parenthesized_dist(p) => return p.before(Kind::Semicolon, parenthesized_dist),
        Kind::Foreach => return foreach_stmt(p, constraint),
        Kind::If => {
            p.bump();
            let arm = (condition(p)?, constraint(p)?);
            return Ok(implication(arm, p.after(Kind::Else, constraint)?));
        }
        Kind::Unique => {
            p.bump();
            p.expect(Kind::LBrace)?;
            Constraint::Unique(p.before(Kind::RBrace, |p| p.list(expr))?)
        }
        Kind::Disable if is_word(p, 1, "soft") => {
            p.bump();
            p.bump();
            Constraint::DisableSoft(expr(p)?)
        }
        _ if is_word(p, 0, "solve") => {
            p.bump();
            let first = p.list(expr)?;
            if !p.eat_word("before") {
                return p.expected("`before`");
            }
            Constraint::Order(first, p.list(expr)?)
        }
        _ if is_word(p, 0, "soft") => {
            p.bump();
            let subject = expr(p)?;
            expression_or_dist(p, subject, true)?
        }
        _ => {
            let mut left = p.measured(conditional)?;
            if p.eat(Kind::Arrow) {
                return Ok(implication((left, constraint(p)?), None));
            }
            if p.eat(Kind::BothArrow) {
                let start = left.span;
                let kind = ExprKind::Binary(BinaryOp::Equivalent, left.into(), expr(p)?.into());
                left = p.node(start, kind);
            }
            expression_or_dist(p, left, false)?
        }
    };
    p.expect(Kind::Semicolon)?;
    Ok(StmtKind::Constraint(simple.into()))
}

fn implication(arm: (Expr, Stmt), otherwise: Option<Stmt>) -> StmtKind {
    StmtKind::If(Box::new(If { qualifier: None, arms: vec![arm], otherwise }))
}

/// Braces that close before any semicolon hold an expression, unless they hold nothing or a statement.
fn at_concatenation(p: &Parser<'_>) -> bool {
    let mut depth = 0_usize;
    for token in p.upcoming() {
        match token.kind {
            Kind::LBrace | Kind::TickBrace => depth += 1,
            Kind::RBrace if depth == 1 => return p.peek(1) != Kind::RBrace,
            Kind::RBrace => depth -= 1,
            Kind::Semicolon | Kind::If | Kind::Foreach => break,
            _ => {}
        }
    }
    false
}

/// The standard has no `(x dist {…})`, and other simulators take it.
fn at_parenthesized_dist(p: &Parser<'_>) -> bool {
    let mut depth = 0;
    let is_inside = |&ahead: &usize| {
        depth += i32::from(p.peek(ahead) == Kind::LParen) - i32::from(p.peek(ahead) == Kind::RParen);
        depth > 0
    };
    (0..p.upcoming().len())
        .take_while(is_inside)
        .any(|ahead| is_word(p, ahead, "dist") && p.peek(ahead + 1) == Kind::LBrace)
}

/// `(x dist {…})`, `(a -> (x dist {…}))`, or a part of either.
fn parenthesized_dist(p: &mut Parser<'_>) -> Result<StmtKind> {
    if at_parenthesized_dist(p) {
        return p.parenthesized(|p| p.nested(parenthesized_dist));
    }
    let left = p.measured(conditional)?;
    if p.eat(Kind::Arrow) {
        return Ok(implication((left, spanned(p, |p| p.nested(parenthesized_dist))?), None));
    }
    Ok(StmtKind::Constraint(expression_or_dist(p, left, false)?.into()))
}

fn expression_or_dist(p: &mut Parser<'_>, subject: Expr, is_soft: bool) -> Result<Constraint> {
    if !p.eat_word("dist") {
        return Ok(Constraint::Holds { condition: subject, is_soft });
    }
    p.expect(Kind::LBrace)?;
    let items = p.before(Kind::RBrace, |p| p.list(dist_item))?;
    Ok(Constraint::Dist { subject, items, is_soft })
}

fn dist_item(p: &mut Parser<'_>) -> Result<DistItem> {
    let values = if p.eat(Kind::Default) { None } else { Some(value_range(p)?) };
    if !p.eat(Kind::Colon) {
        return Ok(DistItem { values, weight: None, is_shared: false });
    }
    let is_shared = p.eat(Kind::Slash);
    if !is_shared {
        p.expect(Kind::Eq)?;
    }
    Ok(DistItem { values, weight: Some(expr(p)?), is_shared })
}

pub(super) fn rand_case(p: &mut Parser<'_>) -> Result<StmtKind> {
    p.bump();
    enclosed(p, Kind::Endcase, |p| {
        let mut arms = Vec::new();
        while !at_end_of_list(p) {
            recovering(p, |p| {
                arms.push((p.before(Kind::Colon, expr)?, stmt(p)?));
                Ok(())
            })?;
        }
        Ok(StmtKind::RandCase(arms))
    })
}
