//! Operators, by precedence climbing. Chains are parsed by loops, however long they are.

use super::primary::postfix;
use crate::Result;
use crate::ast::{BinaryOp, Expr, ExprKind, StepOp, UnaryOp, ValueRange};
use crate::parser::Parser;
use crate::token::Kind;

const RELATIONAL: u8 = 7;

/// An operator, and how tightly it binds.
#[inline]
fn binary_op(kind: Kind) -> Option<(BinaryOp, u8)> {
    Some(match kind {
        Kind::BarBar => (BinaryOp::LogicalOr, 1),
        Kind::AmpAmp => (BinaryOp::LogicalAnd, 2),
        Kind::Bar => (BinaryOp::Or, 3),
        Kind::Caret => (BinaryOp::Xor, 4),
        Kind::TildeCaret => (BinaryOp::Xnor, 4),
        Kind::Amp => (BinaryOp::And, 5),
        Kind::EqEq => (BinaryOp::Eq, 6),
        Kind::Ne => (BinaryOp::Ne, 6),
        Kind::CaseEq => (BinaryOp::CaseEq, 6),
        Kind::CaseNe => (BinaryOp::CaseNe, 6),
        Kind::WildEq => (BinaryOp::WildEq, 6),
        Kind::WildNe => (BinaryOp::WildNe, 6),
        Kind::Lt => (BinaryOp::Lt, RELATIONAL),
        Kind::Le => (BinaryOp::Le, RELATIONAL),
        Kind::Gt => (BinaryOp::Gt, RELATIONAL),
        Kind::Ge => (BinaryOp::Ge, RELATIONAL),
        Kind::Shl => (BinaryOp::Shl, 8),
        Kind::Shr => (BinaryOp::Shr, 8),
        Kind::ArithShr => (BinaryOp::ArithShr, 8),
        Kind::Plus => (BinaryOp::Add, 9),
        Kind::Minus => (BinaryOp::Sub, 9),
        Kind::Star => (BinaryOp::Mul, 10),
        Kind::Slash => (BinaryOp::Div, 10),
        Kind::Percent => (BinaryOp::Rem, 10),
        Kind::StarStar => (BinaryOp::Pow, 11),
        _ => return None,
    })
}

#[inline]
fn unary_op(kind: Kind) -> Option<UnaryOp> {
    Some(match kind {
        Kind::Plus => UnaryOp::Plus,
        Kind::Minus => UnaryOp::Minus,
        Kind::Bang => UnaryOp::LogicalNot,
        Kind::Tilde => UnaryOp::Not,
        Kind::Amp => UnaryOp::And,
        Kind::TildeAmp => UnaryOp::Nand,
        Kind::Bar => UnaryOp::Or,
        Kind::TildeBar => UnaryOp::Nor,
        Kind::Caret => UnaryOp::Xor,
        Kind::TildeCaret => UnaryOp::Xnor,
        _ => return None,
    })
}

/// `Some(None)` for `=`, and the operator of `+=` and the like.
pub(super) fn assignment_op(kind: Kind) -> Option<Option<BinaryOp>> {
    Some(Some(match kind {
        Kind::Eq => return Some(None),
        Kind::PlusEq => BinaryOp::Add,
        Kind::MinusEq => BinaryOp::Sub,
        Kind::StarEq => BinaryOp::Mul,
        Kind::SlashEq => BinaryOp::Div,
        Kind::PercentEq => BinaryOp::Rem,
        Kind::AmpEq => BinaryOp::And,
        Kind::BarEq => BinaryOp::Or,
        Kind::CaretEq => BinaryOp::Xor,
        Kind::ShlEq => BinaryOp::Shl,
        Kind::ShrEq => BinaryOp::Shr,
        Kind::ArithShrEq => BinaryOp::ArithShr,
        _ => return None,
    }))
}

pub(super) fn expr(p: &mut Parser<'_>) -> Result<Expr> {
    p.nested(|p| p.measured(implication))
}

fn implication(p: &mut Parser<'_>) -> Result<Expr> {
    let start = p.token.span;
    let left = conditional(p)?;
    let op = match p.token.kind {
        Kind::Arrow => BinaryOp::Implies,
        Kind::BothArrow => BinaryOp::Equivalent,
        _ => return Ok(left),
    };
    p.bump();
    let right = expr(p)?;
    Ok(p.node(start, ExprKind::Binary(op, left.into(), right.into())))
}

#[inline]
pub(super) fn conditional(p: &mut Parser<'_>) -> Result<Expr> {
    let mut arms = Vec::new();
    let mut start = p.token.span;
    let mut last = condition(p)?;
    while p.eat(Kind::Question) {
        let value = p.before(Kind::Colon, expr)?;
        arms.push((start, last, value));
        start = p.token.span;
        last = p.measured(condition)?;
    }
    while let Some((start, condition, value)) = arms.pop() {
        p.lengthen_chain()?;
        last = p.node(start, ExprKind::Conditional(Box::new([condition, value, last])));
    }
    Ok(last)
}

/// What may stand before a `?`.
#[inline]
fn condition(p: &mut Parser<'_>) -> Result<Expr> {
    let first = operation(p)?;
    if p.at(Kind::Matches) || p.at(Kind::AmpAmpAmp) { super::matching::predicate(p, first) } else { Ok(first) }
}

/// An expression with only unary and binary operators outside its brackets.
#[inline]
pub(super) fn operation(p: &mut Parser<'_>) -> Result<Expr> {
    binary(p, 0)
}

/// Operands joined by operators that bind tighter than `above`.
fn binary(p: &mut Parser<'_>, above: u8) -> Result<Expr> {
    let start = p.token.span;
    let mut left = unary(p)?;
    loop {
        let kind = match binary_op(p.token.kind) {
            Some((op, binds)) if binds > above => {
                p.bump();
                let right = p.measured(|p| binary(p, binds))?;
                ExprKind::Binary(op, left.into(), right.into())
            }
            None if p.at(Kind::Inside) && RELATIONAL > above => {
                p.bump();
                p.expect(Kind::LBrace)?;
                ExprKind::Inside(left.into(), p.before(Kind::RBrace, |p| p.list(value_range))?)
            }
            _ => return Ok(left),
        };
        p.lengthen_chain()?;
        left = p.node(start, kind);
    }
}

#[inline]
pub(super) fn unary(p: &mut Parser<'_>) -> Result<Expr> {
    let start = p.token.span;
    let step = match p.token.kind {
        Kind::PlusPlus => StepOp::PreIncrement,
        Kind::MinusMinus => StepOp::PreDecrement,
        _ => {
            let Some(op) = p.eat_as(unary_op) else {
                return postfix(p);
            };
            let operand = p.nested(unary)?;
            return Ok(p.node(start, ExprKind::Unary(op, operand.into())));
        }
    };
    p.bump();
    let operand = p.nested(unary)?;
    Ok(p.node(start, ExprKind::Step(step, operand.into())))
}

/// What an assignment assigns to. It has no operator, so that `<=` is left alone.
pub(super) fn target(p: &mut Parser<'_>) -> Result<Expr> {
    p.measured(unary)
}

pub(super) fn value_range(p: &mut Parser<'_>) -> Result<ValueRange> {
    if !p.eat(Kind::LBracket) {
        return expr(p).map(ValueRange::Value);
    }
    let low = p.before(Kind::Colon, expr)?;
    Ok(ValueRange::Range(low, p.before(Kind::RBracket, expr)?))
}

/// An expression, or the typical one of `min:typ:max`.
pub(super) fn typical(p: &mut Parser<'_>) -> Result<Expr> {
    let first = expr(p)?;
    if !p.eat(Kind::Colon) {
        return Ok(first);
    }
    let typical = p.before(Kind::Colon, expr)?;
    expr(p)?;
    Ok(typical)
}
