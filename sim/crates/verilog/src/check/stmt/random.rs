//! `randcase` and `randsequence` (IEEE 1800-2017 18.16 and 18.17).

use fud3_sim_ir::{Builtin, RandomOp};
use fud3_sim_verilog_syntax::ast::{self, RandSequence};
use fud3_source::Span;

use super::block::scoped;
use super::build::{self, Temporaries};
use crate::check::declare::resolve;
use crate::check::draft::{Entity, ScopeKind};
use crate::check::expr::{self, convert, name, operator};
use crate::check::lookup::Found;
use crate::check::{Context, subroutine};
use crate::error::Result;
use crate::scope::Declaration;
use crate::typed::{Argument, BinaryOp, Block, Expr, ExprKind, If, Loop, Stmt, StmtKind, Type, Value};

/// The position of one of the weights, which are reals.
fn pick(weights: Vec<Expr>, span: Span) -> Expr {
    let arguments = weights.into_iter().map(Argument::Input).collect();
    Expr::new(Type::int(), ExprKind::Builtin(Builtin::Randomize(RandomOp::Pick).into(), arguments), span)
}

/// A weight is taken without its sign.
fn weight<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Expr> {
    let weight = expr::integral(cx, syntax)?;
    let unsigned = Type::vector(weight.ty.width(), false);
    Ok(convert::implicit(cx, convert::explicit(cx, weight, &unsigned, syntax.span)?, &Type::Real))
}

/// Runs the statement at a position.
fn switch(cx: Context, position: &Expr, statements: Vec<Stmt>) -> Result<Stmt> {
    let span = position.span;
    let arm = |(at, stmt)| Ok((operator::binary(cx, BinaryOp::Eq, position.clone(), Expr::int(at, span), span)?, stmt));
    let arms = (0..).zip(statements).map(arm).collect::<Result<_>>()?;
    Ok(Stmt { kind: StmtKind::If(Box::new(If { qualifier: None, arms, otherwise: None })), span })
}

fn sequence(body: Vec<Stmt>, span: Span) -> Stmt {
    Stmt { kind: StmtKind::Block(Box::new(Block { scope: None, variables: Vec::new(), join: None, body })), span }
}

pub(super) fn rand_case<'a>(cx: Context<'a>, arms: &'a [(ast::Expr, ast::Stmt)], span: Span) -> Result<StmtKind> {
    let weights = super::reported(cx, cx.all(arms.iter().map(|(syntax, _)| weight(cx, syntax))));
    let statements = arms.iter().map(|(_, arm)| super::check(cx, arm)).collect();
    let mut block = Temporaries::new(cx, span);
    let chosen = block.add(pick(weights?, span));
    block.push(switch(cx, &chosen, statements)?);
    Ok(block.finish())
}

pub(super) fn rand_sequence<'a>(cx: Context<'a>, syntax: &'a RandSequence, span: Span) -> Result<StmtKind> {
    let table = cx.compilation.table(syntax, |collector| {
        collector.variables(&syntax.broken, syntax.broken.lifetime);
        syntax.productions.iter().for_each(|it| _ = collector.declare(it.name, Declaration::Subroutine(it)));
    });
    let scope = cx.scope.inner(ScopeKind::Block, table).add(cx.compilation, None, span)?;
    Ok(scoped(cx.inside(scope), None, |cx| {
        for slot in 0..table.entries.len() {
            if let Some(Entity::Scope(production, _)) = cx.recover(resolve(cx.compilation, Found { scope, slot })) {
                subroutine::check(cx.compilation, production);
            }
        }
        vec![super::check(cx, &syntax.start)]
    }))
}

/// A `break` in a production, and in no loop there.
pub(super) fn leave_sequence(cx: Context, span: Span) -> Result<StmtKind> {
    let name = cx.compilation.names.find(RandSequence::BROKEN).expect("the parser has declared it");
    let broken = name::value_of(cx, name::simple(cx, ast::Ident { name, span })?, span)?;
    let set = build::assign(broken, Expr::constant(build::boolean(), true, span));
    Ok(sequence(vec![set, Stmt { kind: StmtKind::Return(None), span }], span).kind)
}

/// Chooses a rule of each production, and then runs their items one at a time. A production with `n` items left is
/// the next with the weight `n ** (2 * bias - 1)`, so a bias of 0 favours short ones, and one of 1 long ones.
pub(super) fn rand_join<'a>(cx: Context<'a>, syntax: &'a ast::RandJoin, span: Span) -> Result<StmtKind> {
    let real = |value| Expr::constant(Type::Real, Value::Real(value), span);
    let apply = |op, left: &Expr, right: Expr| operator::binary(cx, op, left.clone(), right, span);
    let bias = syntax.bias.as_ref().map_or(Ok(real(0.5)), |bias| expr::assigned(cx, bias, &Type::Real))?;
    let mut block = Temporaries::new(cx, span);
    let exponent = block.add(apply(BinaryOp::Sub, &apply(BinaryOp::Mul, &bias, real(2.0))?, real(1.0))?);
    let mut weights = Vec::new();
    let mut steps = Vec::new();
    for rules in &syntax.productions {
        let rule = block.add(pick(cx.all(rules.iter().map(|(syntax, _)| weight(cx, syntax)))?, span));
        let left = block.add(Expr::int(0, span));
        let counts = rules.iter().map(|(_, items)| build::assign(left.clone(), Expr::int(items.len() as i64, span)));
        block.push(switch(cx, &rule, counts.collect())?);
        let power = apply(BinaryOp::Pow, &convert::implicit(cx, left.clone(), &Type::Real), exponent.clone())?;
        weights.push(Expr::new(Type::Real, ExprKind::Conditional(vec![(left.clone(), power)], real(0.0).into()), span));

        // With `left` counted down first, it is the position of the next item from the end.
        let next = |(_, items): &'a (_, Vec<ast::Stmt>)| {
            switch(cx, &left, items.iter().rev().map(|item| super::check(cx, item)).collect())
        };
        let count_down = build::assign(
            left.clone(),
            convert::implicit(cx, apply(BinaryOp::Sub, &left, Expr::int(1, span))?, &left.ty),
        );
        steps.push(sequence(vec![count_down, switch(cx, &rule, cx.all(rules.iter().map(next))?)?], span));
    }
    let chosen = block.add(Expr::int(0, span));
    let body = sequence(vec![build::assign(chosen.clone(), pick(weights, span)), switch(cx, &chosen, steps)?], span);
    let condition = Some(apply(BinaryOp::Ge, &chosen, Expr::int(0, span))?);
    block.push(Stmt {
        kind: StmtKind::Loop(Box::new(Loop { init: Vec::new(), condition, step: Vec::new(), body })),
        span,
    });
    Ok(block.finish())
}
