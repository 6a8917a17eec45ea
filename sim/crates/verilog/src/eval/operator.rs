//! Evaluates operators, and carries the size of a context down to the operands that take it.

use std::cmp::Ordering;

use fud3_sim_ir as ir;

use super::expr::value;
use super::{Machine, Outcome, convert};
use crate::operator::{self, Comparison, Matching, Size};
use crate::typed::{BinaryOp, Expr, ExprKind, Label, Logic, UnaryOp, Value};

pub(super) fn sized(m: &mut Machine, expr: &Expr, size: Size) -> Outcome<Logic> {
    let extended = expr.as_constant().and_then(|constant| constant.extended(size.width, size.signed));
    if let Some(bits) = extended {
        return Ok(bits);
    }
    if !expr.is_sized_by_context() {
        return Ok(value(m, expr)?.into_logic().resize(size.width, size.signed));
    }
    Ok(match &expr.kind {
        ExprKind::Unary(UnaryOp::Minus, operand) => sized(m, operand, size)?.unary(ir::UnaryOp::Negate),
        ExprKind::Unary(UnaryOp::Not, operand) => sized(m, operand, size)?.unary(ir::UnaryOp::Not),
        ExprKind::Unary(_, operand) => sized(m, operand, size)?,
        ExprKind::Binary(op, left, right) => {
            let lowered = operator::integral(*op, size.signed, &right.ty);
            let left = sized(m, left, size)?;
            let right = sized(m, right, if lowered.takes_amount() { Size::of(&right.ty) } else { size })?;
            let result = left.binary(lowered, &right);
            if *op == BinaryOp::Xnor { result.unary(ir::UnaryOp::Not) } else { result }
        }
        ExprKind::Conditional(arms, last) => choose(m, arms, last, size)?,
        _ => unreachable!("only an operator is sized by its context"),
    })
}

fn choose(m: &mut Machine, arms: &[(Expr, Expr)], last: &Expr, size: Size) -> Outcome<Logic> {
    let mut possible = Vec::new();
    let mut chosen = last;
    for (condition, arm) in arms {
        match value(m, condition)?.truth() {
            Some(true) => {
                chosen = arm;
                break;
            }
            Some(false) => {}
            None => possible.push(sized(m, arm, size)?),
        }
    }
    Ok(possible.iter().fold(sized(m, chosen, size)?, |all, arm| all.merge(arm)))
}

/// An operator that is not sized by its context.
pub(super) fn unary(m: &mut Machine, op: UnaryOp, operand: &Expr) -> Outcome<Value> {
    Ok(match (op, value(m, operand)?) {
        (UnaryOp::LogicalNot, operand) => truth_value(not(operand.truth())),
        (UnaryOp::Minus, Value::Real(real)) => Value::Real(-real),
        (_, Value::Bits(bits)) => {
            let (reduction, inverts) = operator::reduction(op);
            truth_value(bits.unary(reduction).truth().map(|truth| truth != inverts))
        }
        (_, operand) => operand,
    })
}

/// An operator that is not sized by its context.
pub(super) fn binary(m: &mut Machine, op: BinaryOp, left: &Expr, right: &Expr) -> Outcome<Value> {
    if let Some((comparison, inverts)) = Comparison::of(op) {
        return Ok(truth_value(compare(m, comparison, left, right)?.map(|truth| truth != inverts)));
    }
    let left = value(m, left)?;
    if let (Some(op), Value::Real(left)) = (operator::real(op), &left) {
        let Value::Real(right) = value(m, right)? else { unreachable!("both operands are reals") };
        return Ok(Value::Real(op.apply(*left, right)));
    }
    let left = if op == BinaryOp::Implies { not(left.truth()) } else { left.truth() };
    Ok(truth_value(match (op, left) {
        (BinaryOp::LogicalAnd, Some(false)) => left,
        (BinaryOp::LogicalAnd, _) => and(left, value(m, right)?.truth()),
        (BinaryOp::Equivalent, _) => left.zip(value(m, right)?.truth()).map(|(left, right)| left == right),
        (_, Some(true)) => left,
        _ => or(left, value(m, right)?.truth()),
    }))
}

fn truth_value(truth: Option<bool>) -> Value {
    Logic::from_truth(truth).into()
}

fn not(truth: Option<bool>) -> Option<bool> {
    truth.map(|truth| !truth)
}

fn or(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(true) || b == Some(true) { Some(true) } else { a.and(b) }
}

fn and(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    not(or(not(a), not(b)))
}

pub(super) fn compare(m: &mut Machine, comparison: Comparison, left: &Expr, right: &Expr) -> Outcome<Option<bool>> {
    let order = match (Size::common([&left.ty, &right.ty]), comparison) {
        (Some(size), Comparison::Equal(matching)) => {
            return Ok(matching.test(&sized(m, left, size)?, &sized(m, right, size)?));
        }
        (None, Comparison::Equal(matching)) => {
            return Ok(equal(&value(m, left)?, &convert::assigned(m, right, &left.ty)?, matching));
        }
        (Some(size), _) => {
            let [left, right] = [sized(m, left, size)?, sized(m, right, size)?];
            let (Some(left), Some(right)) = (left.known(), right.known()) else { return Ok(None) };
            Some(ir::Value::Bits(left.clone()).compare(&right.clone().into(), size.signed))
        }
        (None, _) => match (value(m, left)?, value(m, right)?) {
            (Value::Real(left), Value::Real(right)) => left.partial_cmp(&right),
            (left, right) => Some(left.into_text().cmp(&right.into_text())),
        },
    };
    Ok(Some(order.is_some_and(match comparison {
        Comparison::Less => Ordering::is_lt,
        Comparison::LessOrEqual => Ordering::is_le,
        Comparison::Greater => Ordering::is_gt,
        Comparison::GreaterOrEqual | Comparison::Equal(_) => Ordering::is_ge,
    })))
}

fn equal(left: &Value, right: &Value, matching: Matching) -> Option<bool> {
    match (left, right) {
        (Value::Bits(left), Value::Bits(right)) => matching.test(left, right),
        (Value::Real(left), Value::Real(right)) => Some(left == right),
        (Value::Items(left), Value::Items(right)) if left.len() == right.len() => {
            left.iter().zip(right).map(|(left, right)| equal(left, right, matching)).fold(Some(true), and)
        }
        _ => Some(left == right),
    }
}

/// A constant with the value of an expression that is compared several times, unless that takes a size from each
/// comparison.
pub(super) fn once(m: &mut Machine, subject: &Expr) -> Outcome<Expr> {
    if subject.is_sized_by_context() || subject.as_constant().is_some() {
        return Ok(subject.clone());
    }
    Ok(Expr::constant(subject.ty.clone(), value(m, subject)?, subject.span))
}

pub(super) fn is_among(m: &mut Machine, subject: &Expr, set: &[Label]) -> Outcome<Option<bool>> {
    let subject = once(m, subject)?;
    let mut found = Some(false);
    for label in set {
        found = or(found, matches(m, &subject, label, Matching::Label)?);
    }
    Ok(found)
}

pub(super) fn matches(m: &mut Machine, subject: &Expr, label: &Label, matching: Matching) -> Outcome<Option<bool>> {
    match label {
        Label::Value(array) if let (Some(element), None) = (array.ty.element(), subject.ty.element()) => {
            let items = value(m, array)?.into_items().into_iter();
            let set: Vec<_> = items.map(|it| Label::Value(Expr::constant(element.clone(), it, array.span))).collect();
            is_among(m, subject, &set)
        }
        Label::Value(member) => compare(m, Comparison::Equal(matching), subject, member),
        Label::Range(low, high) => {
            let mut within = Some(true);
            for (comparison, bound) in [(Comparison::GreaterOrEqual, low), (Comparison::LessOrEqual, high)] {
                if let Some(bound) = bound {
                    within = and(within, compare(m, comparison, subject, bound)?);
                }
            }
            Ok(within)
        }
    }
}
