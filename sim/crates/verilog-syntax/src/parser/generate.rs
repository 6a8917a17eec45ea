//! Generate constructs.

use super::Parser;
use super::placement::Place;
use crate::ast::{
    AssignKind, BinaryOp, Expr, ExprKind, GenerateBlock, GenerateCase, GenerateFor, GenerateIf, Ident, IntBits,
    IntLiteral, ItemKind, StepOp, StmtKind,
};
use crate::token::Kind;
use crate::{Result, fail};

impl Parser<'_> {
    pub(super) fn at_generate_block(&self) -> bool {
        self.at(Kind::Begin) || self.at(Kind::Name) && self.peek(1) == Kind::Colon && self.peek(2) == Kind::Begin
    }

    pub(super) fn generate_block(&mut self) -> Result<GenerateBlock> {
        let start = self.token.span;
        let bare = !self.at_generate_block();
        let (mut name, mut items) = (None, Vec::new());
        if bare {
            self.within(Place { in_generate: true, ..self.place }, |this| this.item(&mut items))?;
        } else {
            if self.at(Kind::Name) {
                name = Some(self.before(Kind::Colon, Self::name)?);
            }
            self.bump();
            name = self.block_name(name)?;
            self.generated_items(Kind::End, &mut items)?;
            self.end_label(name)?;
        }
        Ok(GenerateBlock { name, bare, items, span: self.since(start) })
    }

    pub(super) fn generate_if(&mut self) -> Result<ItemKind> {
        self.bump();
        let condition = self.parenthesized(Self::expr)?;
        let then = self.generate_block()?;
        let otherwise = self.after(Kind::Else, Self::generate_block)?;
        Ok(ItemKind::GenerateIf(Box::new(GenerateIf { condition, then, otherwise })))
    }

    pub(super) fn generate_case(&mut self) -> Result<ItemKind> {
        self.bump();
        self.enclosed(Kind::Endcase, |this| {
            let subject = this.parenthesized(Self::expr)?;
            let mut items = Vec::new();
            let default = this.case_items(&mut items, Self::expr, Self::generate_block)?;
            Ok(ItemKind::GenerateCase(Box::new(GenerateCase { subject, items, default })))
        })
    }

    pub(super) fn generate_for(&mut self) -> Result<ItemKind> {
        self.bump();
        self.expect(Kind::LParen)?;
        let declares = self.eat(Kind::Genvar);
        let genvar = self.before(Kind::Eq, Self::name)?;
        let init = self.before(Kind::Semicolon, Self::expr)?;
        let condition = self.before(Kind::Semicolon, Self::expr)?;
        let next = self.before(Kind::RParen, |this| this.next_value(genvar))?;
        let body = self.generate_block()?;
        Ok(ItemKind::GenerateFor(Box::new(GenerateFor { genvar, declares, init, condition, next, body })))
    }

    /// The value that the step of a loop gives its genvar.
    fn next_value(&mut self, genvar: Ident) -> Result<Expr> {
        let start = self.token.span;
        let is_genvar = |target: &Expr| matches!(target.kind, ExprKind::Name(name) if name == genvar.name);
        let (op, operand) = match self.assignment_or_call()? {
            StmtKind::Assign(assign) if is_genvar(&assign.target) => match assign.kind {
                AssignKind::Compound(op) => (op, assign.value),
                _ => return Ok(assign.value),
            },
            StmtKind::Expr(Expr { kind: ExprKind::Step(step, target), span }) if is_genvar(&target) => {
                let up = matches!(step, StepOp::PreIncrement | StepOp::PostIncrement);
                let one = IntLiteral { width: 32, sized: false, signed: true, bits: IntBits::Small(1) };
                (if up { BinaryOp::Add } else { BinaryOp::Sub }, Expr { kind: ExprKind::Int(one), span })
            }
            _ => {
                return fail(self.since(start), format!("this must assign to `{}`", &self.lexer.names[genvar.name]));
            }
        };
        Ok(self.node(start, ExprKind::Binary(op, Expr::from(genvar).into(), operand.into())))
    }
}
