//! Constraints (IEEE 1800-2017 18.5). Each is a call of a builtin, among ordinary loops and branches.

use fud3_sim_ir::{Builtin, RandomOp};
use fud3_sim_verilog_syntax::ast::{self, Constraint};
use fud3_source::Span;

use super::random::randomness;
use crate::check::Context;
use crate::check::expr::{self, convert, operator};
use crate::error::{Result, Rule};
use crate::typed::{Argument, BinaryOp, Expr, ExprKind, Label, Node, Randomness, Type, UnaryOp, Value};

pub fn check<'a>(cx: Context<'a>, syntax: &'a Constraint, span: Span) -> Result<Expr> {
    let values = |all: &'a [ast::Expr]| cx.all(all.iter().map(|it| expr::alone(cx, it)));
    let (op, operands) = match syntax {
        &Constraint::Holds { ref condition, is_soft } => {
            let condition = expr::condition(cx, condition)?;
            if is_soft {
                refuse_cyclic(cx, &condition, "a soft constraint")?;
            }
            let is_false = operator::unary(cx, UnaryOp::LogicalNot, condition, span)?;
            (RandomOp::Require { is_soft }, vec![operator::unary(cx, UnaryOp::LogicalNot, is_false, span)?])
        }
        &Constraint::Dist { ref subject, ref items, is_soft } => {
            (RandomOp::Dist { is_soft }, dist(cx, subject, items)?)
        }
        Constraint::Unique(members) => {
            let members = values(members)?;
            if let Some(other) = members.iter().find(|member| !member.ty.holds(&Type::is_packed)) {
                return Rule::Type.fail(
                    other.span,
                    format!("`unique` takes integral values and arrays of them, not a {}", other.ty),
                );
            }
            members.iter().try_for_each(|member| refuse_cyclic(cx, member, "`unique`"))?;
            (RandomOp::Unique, members)
        }
        Constraint::Order(earlier, later) => {
            let all = cx.both(values(earlier), values(later)).map(|(earlier, later)| [earlier, later].concat())?;
            all.iter().try_for_each(|variable| refuse_cyclic(cx, variable, "`solve … before`"))?;
            (RandomOp::Order(earlier.len() as u32), all)
        }
        Constraint::DisableSoft(variable) => (RandomOp::DisableSoft, vec![expr::alone(cx, variable)?]),
    };
    operands.iter().try_for_each(refuse_effects)?;
    Ok(Expr::new(
        Type::Void,
        ExprKind::Builtin(Builtin::Randomize(op).into(), operands.into_iter().map(Argument::Input).collect()),
        span,
    ))
}

fn refuse_cyclic(cx: Context, operand: &Expr, what: &str) -> Result<()> {
    if Node::Expr(operand)
        .any(&mut |node| matches!(node, Node::Expr(it) if randomness(cx, it) == Some(Randomness::Cyclic)))
    {
        return Rule::Class.fail(operand.span, format!("a `randc` variable cannot be in {what}"));
    }
    Ok(())
}

fn refuse_effects(operand: &Expr) -> Result<()> {
    let mut written = None;
    Node::Expr(operand).walk(&mut |node| {
        if let Node::Target(target) = node {
            written.get_or_insert(target.span);
        }
    });
    written.map_or(Ok(()), |span| Rule::Assignment.fail(span, "a constraint cannot write a variable"))
}

/// The subject, and then the test and the whole weight of each item.
fn dist<'a>(cx: Context<'a>, subject: &'a ast::Expr, items: &'a [ast::DistItem]) -> Result<Vec<Expr>> {
    let span = subject.span;
    let (subject, sets) = operator::matched(cx, subject, items.iter().map(|item| item.values.as_slice()))?;
    if !subject.ty.is_packed() {
        return Rule::Type.fail(span, format!("`dist` takes an integral value, not a {}", subject.ty));
    }
    refuse_cyclic(cx, &subject, "a `dist`")?;
    let is_in = |labels: Vec<Label>| Expr::new(Type::BIT, ExprKind::Inside(subject.clone().into(), labels), span);
    let mut operands = vec![subject.clone()];
    for (item, set) in items.iter().zip(&sets) {
        let mut weight =
            item.weight.as_ref().map_or(Ok(real(1.0, span)), |weight| expr::assigned(cx, weight, &Type::Real))?;
        if let ([label], false) = (&set[..], item.is_shared) {
            weight = operator::binary(cx, BinaryOp::Mul, weight, count(cx, label, &subject.ty, span)?, span)?;
        }
        let test = if set.is_empty() {
            operator::unary(cx, UnaryOp::LogicalNot, is_in(sets.concat()), span)?
        } else {
            is_in(set.clone())
        };
        operands.extend([test, weight]);
    }
    Ok(operands)
}

fn real(value: f64, span: Span) -> Expr {
    Expr::constant(Type::Real, Value::Real(value), span)
}

/// How many values of a type a label stands for, as a real.
fn count(cx: Context, label: &Label, ty: &Type, span: Span) -> Result<Expr> {
    let values = 2f64.powi(ty.width() as i32);
    let least = if ty.is_signed() { -values / 2.0 } else { 0.0 };
    let bound = |bound: &Option<Expr>, open: f64| match bound {
        Some(bound) => {
            convert::convert(cx, convert::implicit(cx, bound.clone(), &Type::common([ty, &bound.ty])), &Type::Real)
        }
        None => Ok(real(open, span)),
    };
    match label {
        Label::Value(array) if array.ty.element().is_some() => {
            convert::convert(cx, crate::check::call::method::size(cx, array.clone(), span), &Type::Real)
        }
        Label::Value(_) => Ok(real(1.0, span)),
        Label::Range(low, high) => {
            let distance =
                operator::binary(cx, BinaryOp::Sub, bound(high, least + values - 1.0)?, bound(low, least)?, span)?;
            operator::binary(cx, BinaryOp::Add, distance, real(1.0, span), span)
        }
    }
}
