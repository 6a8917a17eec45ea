//! Expressions.

use super::Parser;
use crate::Result;
use crate::ast::{Expr, ExprKind, Intrinsic, Reference};
use crate::lexer::TokenKind;
use crate::types::Kind;

impl<'a> Parser<'a> {
    pub(super) fn expr(&mut self) -> Result<Expr<'a>> {
        self.nested(|this| {
            let start = this.token().span;
            let mut kind = this.primary()?;
            loop {
                let base = Expr { kind, span: this.since(start) };
                kind = if this.eat(".") {
                    ExprKind::Field(base.into(), this.field_name()?)
                } else if this.eat("[") {
                    let index = this.expr()?;
                    this.expect("]")?;
                    ExprKind::Element(base.into(), index.into())
                } else {
                    return Ok(base);
                };
                this.deepen()?;
            }
        })
    }

    fn primary(&mut self) -> Result<ExprKind<'a>> {
        match self.token().kind {
            TokenKind::Number => {
                let Ok(number) = self.peek().parse() else { return self.misplaced("a decimal number of 64 bits") };
                self.advance();
                Ok(ExprKind::Number(number))
            }
            TokenKind::Text => {
                let span = self.advance();
                Ok(ExprKind::Text(self.inside(span)))
            }
            TokenKind::Symbol if self.peek() == "{|" => self.variant(),
            TokenKind::Word | TokenKind::Escaped => match (self.peek(), self.peek_at(1)) {
                (alias, "(") if self.aliases.contains_key(alias) => self.variant(),
                ("intrinsic", "(") => Ok(ExprKind::Intrinsic(self.intrinsic()?.into())),
                ("UInt" | "SInt", "(" | "<") => {
                    let kind = if self.name()?.text == "UInt" { Kind::UInt } else { Kind::SInt };
                    self.literal(kind)
                }
                (_, "(") => Ok(ExprKind::Call(self.name()?, self.arguments()?)),
                _ => Ok(ExprKind::Name(self.name()?.text)),
            },
            _ => self.expected("an expression"),
        }
    }

    pub(super) fn arguments(&mut self) -> Result<Vec<Expr<'a>>> {
        let indent = self.token().indent;
        self.expect("(")?;
        self.rest_of_arguments(indent)
    }

    /// They may go on in lines that are indented further than `indent`.
    fn rest_of_arguments(&mut self, indent: u32) -> Result<Vec<Expr<'a>>> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if self.token().starts_line && self.token().indent <= indent {
                return self.expected("`)`");
            }
            arguments.push(self.expr()?);
        }
        Ok(arguments)
    }

    fn variant(&mut self) -> Result<ExprKind<'a>> {
        let ty = self.ty()?;
        self.expect("(")?;
        let name = self.field_name()?;
        let data = if self.peek() == ")" { None } else { Some(self.expr()?.into()) };
        self.expect(")")?;
        Ok(ExprKind::Variant(ty, name, data))
    }

    /// `intrinsic(name<parameters> : type, operands)`.
    pub(super) fn intrinsic(&mut self) -> Result<Intrinsic<'a>> {
        let indent = self.token().indent;
        self.advance();
        self.expect("(")?;
        let mut callee = Reference { name: self.name()?, parameters: Vec::new() };
        if self.eat("<") {
            while !self.eat(">") {
                callee.parameters.push(self.parameter()?);
            }
        }
        let result = if self.eat(":") { Some(self.ty()?) } else { None };
        Ok(Intrinsic { callee, result, operands: self.rest_of_arguments(indent)? })
    }
}
