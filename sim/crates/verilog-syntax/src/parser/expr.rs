//! Operators, by precedence climbing. Chains are parsed by loops, however long they are.

use fud3_source::{Diagnostic, Span};

use super::{MAX_CHAIN, Parser};
use crate::Result;
use crate::ast::{BinaryOp, Expr, ExprKind, StepOp, UnaryOp, ValueRange};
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

impl Parser<'_> {
    pub fn lone_expr(mut self) -> Result<Expr> {
        let expr = self.expr()?;
        if let Some(mistake) = self.recovery.mistakes.pop() {
            return Err(mistake.into());
        }
        if self.at(Kind::EndOfText) { Ok(expr) } else { self.expected("the end of the value") }
    }

    pub(super) fn expr(&mut self) -> Result<Expr> {
        self.nested(|this| this.measured(Self::implication))
    }

    /// A node that began at `start`, and ends with the last token taken.
    #[inline]
    pub(super) fn node(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    /// Parses an operand whose chain of operators is counted apart from its siblings'.
    #[inline]
    pub(super) fn measured(&mut self, parse: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let siblings = std::mem::take(&mut self.chain);
        let expr = parse(self);
        self.chain = self.chain.max(siblings);
        expr
    }

    /// Counts an operator that is about to be put over all the operands so far.
    #[inline]
    pub(super) fn lengthen_chain(&mut self) -> Result<()> {
        self.chain += 1;
        if self.chain <= MAX_CHAIN {
            return Ok(());
        }
        let mistake = Diagnostic::error(self.previous, format!("more than {MAX_CHAIN} operators are chained here"));
        Err(mistake.help("give a part of the expression a name of its own").into())
    }

    fn implication(&mut self) -> Result<Expr> {
        let start = self.token.span;
        let left = self.conditional()?;
        let op = match self.token.kind {
            Kind::Arrow => BinaryOp::Implies,
            Kind::BothArrow => BinaryOp::Equivalent,
            _ => return Ok(left),
        };
        self.bump();
        let right = self.expr()?;
        Ok(self.node(start, ExprKind::Binary(op, left.into(), right.into())))
    }

    #[inline]
    fn conditional(&mut self) -> Result<Expr> {
        let mut arms = Vec::new();
        let mut start = self.token.span;
        let mut last = self.binary(0)?;
        while self.eat(Kind::Question) {
            let value = self.before(Kind::Colon, Self::expr)?;
            arms.push((start, last, value));
            start = self.token.span;
            last = self.measured(|this| this.binary(0))?;
        }
        while let Some((start, condition, value)) = arms.pop() {
            self.lengthen_chain()?;
            last = self.node(start, ExprKind::Conditional(Box::new([condition, value, last])));
        }
        Ok(last)
    }

    /// Operands joined by operators that bind tighter than `above`.
    fn binary(&mut self, above: u8) -> Result<Expr> {
        let start = self.token.span;
        let mut left = self.unary()?;
        loop {
            let kind = match binary_op(self.token.kind) {
                Some((op, binds)) if binds > above => {
                    self.bump();
                    let right = self.measured(|this| this.binary(binds))?;
                    ExprKind::Binary(op, left.into(), right.into())
                }
                None if self.at(Kind::Inside) && RELATIONAL > above => {
                    self.bump();
                    self.expect(Kind::LBrace)?;
                    ExprKind::Inside(left.into(), self.before(Kind::RBrace, |this| this.list(Self::value_range))?)
                }
                _ => return Ok(left),
            };
            self.lengthen_chain()?;
            left = self.node(start, kind);
        }
    }

    #[inline]
    pub(super) fn unary(&mut self) -> Result<Expr> {
        let start = self.token.span;
        let step = match self.token.kind {
            Kind::PlusPlus => StepOp::PreIncrement,
            Kind::MinusMinus => StepOp::PreDecrement,
            _ => {
                let Some(op) = self.eat_as(unary_op) else {
                    return self.postfix();
                };
                let operand = self.nested(Self::unary)?;
                return Ok(self.node(start, ExprKind::Unary(op, operand.into())));
            }
        };
        self.bump();
        let operand = self.nested(Self::unary)?;
        Ok(self.node(start, ExprKind::Step(step, operand.into())))
    }

    /// What an assignment assigns to. It has no operator, so that `<=` is left alone.
    pub(super) fn target(&mut self) -> Result<Expr> {
        self.measured(Self::unary)
    }

    pub(super) fn value_range(&mut self) -> Result<ValueRange> {
        if !self.eat(Kind::LBracket) {
            return self.expr().map(ValueRange::Value);
        }
        let low = self.before(Kind::Colon, Self::expr)?;
        Ok(ValueRange::Range(low, self.before(Kind::RBracket, Self::expr)?))
    }

    /// An expression, or the typical one of `min:typ:max`.
    pub(super) fn typical(&mut self) -> Result<Expr> {
        let first = self.expr()?;
        if !self.eat(Kind::Colon) {
            return Ok(first);
        }
        let typical = self.before(Kind::Colon, Self::expr)?;
        self.expr()?;
        Ok(typical)
    }
}
