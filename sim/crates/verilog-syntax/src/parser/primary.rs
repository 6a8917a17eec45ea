//! Operands: literals, names, selections, calls, casts, and whatever is in brackets.

use super::Parser;
use super::expr::assignment_op;
use super::types::starts_type;
use crate::ast::{
    Arg, Call, Expr, ExprKind, Ident, Pattern, PatternKey, PatternKind, Slice, SliceKind, StepOp, Stream,
};
use crate::token::Kind;
use crate::{Result, fail};

impl Parser<'_> {
    pub(super) fn postfix(&mut self) -> Result<Expr> {
        let start = self.token.span;
        let mut expr = self.primary()?;
        loop {
            let is_name = matches!(expr.kind, ExprKind::Name(_) | ExprKind::Scoped(..) | ExprKind::Member(..));
            let kind = match self.token.kind {
                Kind::LBracket => self.selection(expr)?,
                Kind::Dot => {
                    self.bump();
                    ExprKind::Member(expr.into(), self.member_name()?)
                }
                Kind::LParen | Kind::With if is_name => self.call(expr)?,
                Kind::Tick => ExprKind::Cast(expr.into(), self.cast_operand()?),
                Kind::TickBrace if is_name || matches!(expr.kind, ExprKind::Type(_)) => self.pattern(Some(expr))?,
                Kind::PlusPlus | Kind::MinusMinus => {
                    let up = self.bump().kind == Kind::PlusPlus;
                    ExprKind::Step(if up { StepOp::PostIncrement } else { StepOp::PostDecrement }, expr.into())
                }
                _ => return Ok(expr),
            };
            self.lengthen_chain()?;
            expr = self.node(start, kind);
        }
    }

    #[inline]
    pub(super) fn primary(&mut self) -> Result<Expr> {
        let start = self.token.span;
        let kind = match self.token.kind {
            Kind::Name | Kind::SystemName if self.peek(1) == Kind::ColonColon => {
                ExprKind::Scoped(self.package_name(), self.name()?)
            }
            Kind::Name => ExprKind::Name(self.word().name),
            Kind::Literal => {
                let index = self.bump().value as usize;
                std::mem::replace(&mut self.lexer.literals[index], ExprKind::Null)
            }
            Kind::LParen => return self.parenthesized(Self::within_parentheses),
            _ => self.rarer_primary()?,
        };
        Ok(self.node(start, kind))
    }

    fn rarer_primary(&mut self) -> Result<ExprKind> {
        match self.token.kind {
            Kind::SystemName => self.system_call(),
            Kind::LBrace => self.braces(),
            Kind::TickBrace => self.pattern(None),
            Kind::Dollar | Kind::Null => {
                Ok(if self.bump().kind == Kind::Dollar { ExprKind::Dollar } else { ExprKind::Null })
            }
            Kind::Signed | Kind::Unsigned => {
                let signed = self.bump().kind == Kind::Signed;
                Ok(ExprKind::SignCast(signed, self.cast_operand()?))
            }
            Kind::Const if self.peek(1) == Kind::Tick => {
                self.bump();
                Ok(self.cast_operand()?.kind)
            }
            Kind::New if self.peek(1) == Kind::LBracket => {
                self.bump();
                self.bump();
                let size = self.before(Kind::RBracket, Self::expr)?;
                let initial = self.after(Kind::LParen, |this| this.before(Kind::RParen, Self::expr))?;
                Ok(ExprKind::NewArray(size.into(), initial.map(Box::new)))
            }
            Kind::New if self.may_have_classes() => self.refuse("classes (`new`)"),
            Kind::New => fail(self.token.span, "no class is declared for `new` to make; an array takes `new[SIZE]`"),
            kind if starts_type(kind) => Ok(ExprKind::Type(self.data_type()?.into())),
            _ => self.expected("an expression"),
        }
    }

    /// Whether a class may be hidden in something that was refused, or one of the package `std` is named.
    fn may_have_classes(&self) -> bool {
        self.unit.has_refusal || ["mailbox", "semaphore"].iter().any(|class| self.lexer.names.find(class).is_some())
    }

    fn within_parentheses(&mut self) -> Result<Expr> {
        let first = self.typical()?;
        let Some(op) = self.eat_as(assignment_op) else {
            return Ok(first);
        };
        let value = self.expr()?;
        Ok(self.node(first.span, ExprKind::Assign(op, first.into(), value.into())))
    }

    fn cast_operand(&mut self) -> Result<Box<Expr>> {
        self.expect(Kind::Tick)?;
        self.parenthesized(Self::expr).map(Box::new)
    }

    /// Some methods of arrays are named by keywords.
    fn member_name(&mut self) -> Result<Ident> {
        match self.token.kind {
            Kind::And | Kind::Or | Kind::Xor | Kind::Unique => Ok(self.word()),
            _ => self.name(),
        }
    }

    pub(super) fn selection(&mut self, base: Expr) -> Result<ExprKind> {
        self.bump();
        let left = self.expr()?;
        let kind = self.eat_as(|kind| match kind {
            Kind::Colon => Some(SliceKind::Range),
            Kind::PlusColon => Some(SliceKind::Up),
            Kind::MinusColon => Some(SliceKind::Down),
            _ => None,
        });
        self.before(Kind::RBracket, |this| match kind {
            Some(kind) => Ok(ExprKind::Slice(Box::new(Slice { base, kind, left, right: this.expr()? }))),
            None => Ok(ExprKind::Index(base.into(), left.into())),
        })
    }

    fn call(&mut self, callee: Expr) -> Result<ExprKind> {
        let args = self.call_args()?;
        if self.at(Kind::With) && self.peek(1) != Kind::LParen {
            return self.refuse(if self.peek(1) == Kind::LBrace {
                "constraints"
            } else {
                "ranges in a stream (`with [`)"
            });
        }
        let with = self.after(Kind::With, |this| this.parenthesized(Self::expr))?;
        Ok(ExprKind::Call(Box::new(Call { callee, args, with })))
    }

    fn system_call(&mut self) -> Result<ExprKind> {
        let name = self.word().name;
        if &self.lexer.names[name] == "$root" {
            return Ok(ExprKind::Root);
        }
        Ok(ExprKind::SystemCall(name, self.call_args()?))
    }

    /// The arguments in parentheses, if there are any.
    pub(super) fn call_args(&mut self) -> Result<Vec<Arg>> {
        if self.eat(Kind::LParen) { self.list_until(Kind::RParen, Self::arg) } else { Ok(Vec::new()) }
    }

    /// `value`, `.name(value)`, `.name()`, `.name` or nothing.
    pub(super) fn arg(&mut self) -> Result<Arg> {
        let start = self.token.span;
        let name = self.after(Kind::Dot, Self::name)?;
        let implicit = name.is_some() && !self.at(Kind::LParen);
        let value = match name {
            Some(name) if implicit => Some(Expr::from(name)),
            Some(_) => self.parenthesized(Self::optional_value)?,
            None => self.optional_value()?,
        };
        let span = if name.is_none() && value.is_none() { start } else { self.since(start) };
        Ok(Arg { name, value, implicit, span })
    }

    fn optional_value(&mut self) -> Result<Option<Expr>> {
        if self.at(Kind::Comma) || self.at(Kind::RParen) { Ok(None) } else { self.typical().map(Some) }
    }

    /// `{a, b}`, which may not be empty.
    fn braced_list(&mut self) -> Result<Vec<Expr>> {
        self.expect(Kind::LBrace)?;
        self.before(Kind::RBrace, |this| this.list(Self::expr))
    }

    /// The rest of a list of expressions.
    fn list_from(&mut self, first: Expr) -> Result<Vec<Expr>> {
        let mut items = vec![first];
        while self.eat(Kind::Comma) {
            items.push(self.expr()?);
        }
        Ok(items)
    }

    fn braces(&mut self) -> Result<ExprKind> {
        self.bump();
        self.before(Kind::RBrace, |this| match this.token.kind {
            Kind::RBrace => Ok(ExprKind::Concat(Vec::new())),
            Kind::Shl | Kind::Shr => {
                let reversed = this.bump().kind == Kind::Shl;
                let slice = if this.at(Kind::LBrace) { None } else { Some(this.expr()?) };
                Ok(ExprKind::Stream(Box::new(Stream { reversed, slice, items: this.braced_list()? })))
            }
            _ => match this.expr()? {
                count if this.at(Kind::LBrace) => Ok(ExprKind::Replicate(count.into(), this.replicated()?)),
                first => this.list_from(first).map(ExprKind::Concat),
            },
        })
    }

    /// What a replication repeats. `{2{3{a}}}` lacks a pair of braces, but is widely accepted.
    fn replicated(&mut self) -> Result<Vec<Expr>> {
        let start = self.token.span;
        match self.nested(Self::braces)? {
            ExprKind::Concat(items) if !items.is_empty() => Ok(items),
            other => Ok(vec![self.node(start, other)]),
        }
    }

    fn pattern(&mut self, ty: Option<Expr>) -> Result<ExprKind> {
        self.bump();
        let kind = self.before(Kind::RBrace, |this| {
            if this.at(Kind::RBrace) {
                return Ok(PatternKind::Positional(Vec::new()));
            }
            match this.pattern_key()? {
                PatternKey::Expr(count) if this.at(Kind::LBrace) => {
                    Ok(PatternKind::Replicated(count, this.braced_list()?))
                }
                PatternKey::Expr(first) if !this.at(Kind::Colon) => this.list_from(first).map(PatternKind::Positional),
                key => this.keyed_values(key),
            }
        })?;
        Ok(ExprKind::Pattern(Box::new(Pattern { ty, kind })))
    }

    fn pattern_key(&mut self) -> Result<PatternKey> {
        if self.eat(Kind::Default) { Ok(PatternKey::Default) } else { self.expr().map(PatternKey::Expr) }
    }

    fn keyed_values(&mut self, mut key: PatternKey) -> Result<PatternKind> {
        let mut values = Vec::new();
        loop {
            self.expect(Kind::Colon)?;
            values.push((key, self.expr()?));
            match self.after(Kind::Comma, Self::pattern_key)? {
                Some(next) => key = next,
                None => return Ok(PatternKind::Keyed(values)),
            }
        }
    }
}

impl From<Ident> for Expr {
    fn from(Ident { name, span }: Ident) -> Self {
        Self { kind: ExprKind::Name(name), span }
    }
}
