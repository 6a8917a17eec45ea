//! Generate constructs.

use super::expr::expr;
use super::item::{generated_items, item};
use super::label::{block_name, end_label};
use super::stmt::{case_items, loop_assignment};
use crate::ast::{
    AssignKind, BinaryOp, Expr, ExprKind, GenerateBlock, GenerateCase, GenerateFor, GenerateIf, Ident, IntBits,
    IntLiteral, ItemKind, StepOp, StmtKind,
};
use crate::parser::recovery::enclosed;
use crate::parser::{Parser, Place};
use crate::token::Kind;
use crate::{Result, fail};

pub(super) fn at_generate_block(p: &Parser<'_>) -> bool {
    p.at(Kind::Begin) || p.at(Kind::Name) && p.peek(1) == Kind::Colon && p.peek(2) == Kind::Begin
}

pub(super) fn generate_block(p: &mut Parser<'_>) -> Result<GenerateBlock> {
    let start = p.token.span;
    let bare = !at_generate_block(p);
    let mut name = None;
    let mut items = Vec::new();
    if bare {
        p.within(Place { in_generate: true, ..p.place }, |p| item(p, &mut items))?;
    } else {
        if p.at(Kind::Name) {
            name = Some(p.before(Kind::Colon, Parser::name)?);
        }
        p.bump();
        name = block_name(p, name)?;
        generated_items(p, Kind::End, &mut items)?;
        end_label(p, name)?;
    }
    Ok(GenerateBlock { name, bare, items, span: p.since(start) })
}

pub(super) fn generate_if(p: &mut Parser<'_>) -> Result<ItemKind> {
    p.bump();
    let condition = p.parenthesized(expr)?;
    let then = generate_block(p)?;
    let otherwise = p.after(Kind::Else, generate_block)?;
    Ok(ItemKind::GenerateIf(Box::new(GenerateIf { condition, then, otherwise })))
}

pub(super) fn generate_case(p: &mut Parser<'_>) -> Result<ItemKind> {
    p.bump();
    enclosed(p, Kind::Endcase, |p| {
        let subject = p.parenthesized(expr)?;
        let mut items = Vec::new();
        let default = case_items(p, &mut items, expr, generate_block)?;
        Ok(ItemKind::GenerateCase(Box::new(GenerateCase { subject, items, default })))
    })
}

pub(super) fn generate_for(p: &mut Parser<'_>) -> Result<ItemKind> {
    p.bump();
    p.expect(Kind::LParen)?;
    let declares = p.eat(Kind::Genvar);
    let genvar = p.before(Kind::Eq, Parser::name)?;
    let init = p.before(Kind::Semicolon, expr)?;
    let condition = p.before(Kind::Semicolon, expr)?;
    let next = p.before(Kind::RParen, |p| next_value(p, genvar))?;
    let body = generate_block(p)?;
    Ok(ItemKind::GenerateFor(Box::new(GenerateFor { genvar, declares, init, condition, next, body })))
}

/// The value that the step of a loop gives its genvar.
fn next_value(p: &mut Parser<'_>, genvar: Ident) -> Result<Expr> {
    let start = p.token.span;
    let is_genvar = |target: &Expr| matches!(target.kind, ExprKind::Name(name) if name == genvar.name);
    let (op, operand) = match loop_assignment(p)? {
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
            return fail(p.since(start), format!("this must assign to `{}`", &p.names()[genvar.name]));
        }
    };
    Ok(p.node(start, ExprKind::Binary(op, Expr::from(genvar).into(), operand.into())))
}
