//! Lowers operators, and carries the size of a context down to the operands that take it (IEEE 1800-2017 11.8.2).

use fud3_sim_ir::{self as ir, Builtin, RealUnary};
use fud3_source::Span;

use super::compare::{self, Operand};
use super::value;
use crate::lower::build;
use crate::lower::frame::Frame;
use crate::operator::{self, Comparison, Size};
use crate::typed::{BinaryOp, Expr, ExprKind, UnaryOp};

/// The `kept` low bits of an integral value in a context. Most operators need no others.
pub fn sized(f: &mut Frame, expr: &Expr, size: Size, kept: u32) -> ir::Expr {
    if let Some(bits) = expr.as_constant().and_then(|constant| constant.extended(kept, size.signed)) {
        return build::vector(bits);
    }
    if !expr.is_sized_by_context() {
        return build::resize(value(f, expr), kept, size.signed);
    }
    match &expr.kind {
        ExprKind::Unary(UnaryOp::Minus, operand) => {
            build::slice(build::unary(ir::UnaryOp::Negate, sized(f, operand, size, size.width)), 0, kept)
        }
        ExprKind::Unary(UnaryOp::Not, operand) => build::not(sized(f, operand, size, kept)),
        ExprKind::Unary(_, operand) => sized(f, operand, size, kept),
        ExprKind::Binary(op, left, right) => arithmetic(f, *op, left, right, size, kept),
        ExprKind::Conditional(arms, last) => choose(f, arms, last, |f, arm| sized(f, arm, size, kept)),
        _ => unreachable!("only an operator is sized by its context"),
    }
}

fn arithmetic(f: &mut Frame, op: BinaryOp, left: &Expr, right: &Expr, size: Size, kept: u32) -> ir::Expr {
    use BinaryOp::*;
    let lowered = operator::integral(op, size.signed, &right.ty);
    // An X among the bits that are dropped still spoils a sum.
    let width = if matches!(op, And | Or | Xor | Xnor | Shl) { kept } else { size.width };
    if matches!(op, And | Or | Xor | Add | Mul) {
        let operands = chain(op, left, right).map(|operand| sized(f, operand, size, width)).collect();
        return build::slice(build::chain(lowered, operands), 0, kept);
    }
    let left = sized(f, left, size, width);
    let right = if lowered.takes_amount() { value(f, right) } else { sized(f, right, size, width) };
    let may_be_undefined = match lowered {
        ir::BinaryOp::Pow { signed_exponent, .. } => {
            signed_exponent && right.as_bits().is_none_or(|it| it.is_negative())
        }
        _ => lowered.is_division() && right.as_bits().is_none_or(|divisor| divisor.is_zero()),
    };
    let left = if may_be_undefined { left.four_state() } else { left };
    let result = build::slice(build::binary(lowered, left, right), 0, kept);
    if op == Xnor { build::not(result) } else { result }
}

/// The operands of `a op b op c`, from left to right.
fn chain<'e>(op: BinaryOp, mut left: &'e Expr, right: &'e Expr) -> impl Iterator<Item = &'e Expr> {
    let mut operands = vec![right];
    while let ExprKind::Binary(inner, first, second) = &left.kind
        && *inner == op
        && op != BinaryOp::Implies
    {
        operands.push(second);
        left = first;
    }
    operands.push(left);
    operands.into_iter().rev()
}

/// Lowers only the arms that can be chosen.
pub(super) fn choose(
    f: &mut Frame,
    arms: &[(Expr, Expr)],
    last: &Expr,
    lower: impl Fn(&mut Frame, &Expr) -> ir::Expr,
) -> ir::Expr {
    let mut open = Vec::with_capacity(arms.len());
    for (test, arm) in arms {
        let test = logical_value(f, test);
        match build::truth(&test) {
            Some(true) => return build::choose(open, lower(f, arm)),
            Some(false) => {}
            None => open.push((test, lower(f, arm))),
        }
    }
    build::choose(open, lower(f, last))
}

/// One bit of two states: whether the value is known to be other than zero.
pub fn condition(f: &mut Frame, expr: &Expr) -> ir::Expr {
    logical_value(f, expr).two_state()
}

/// As [`condition`], of a value that has been lowered.
pub fn truth(f: &Frame, value: ir::Expr, span: Span) -> ir::Expr {
    is_nonzero(f, value, span).two_state()
}

/// One bit, which is X if X or Z leave open whether the value is other than zero.
pub fn logical_value(f: &mut Frame, expr: &Expr) -> ir::Expr {
    let value = value(f, expr);
    is_nonzero(f, value, expr.span)
}

fn is_nonzero(f: &Frame, value: ir::Expr, span: Span) -> ir::Expr {
    match value.ty {
        ir::Type::Bits(_) | ir::Type::Logic(_) => build::unary(ir::UnaryOp::Any, value),
        _ => build::not(f.builtin(ir::Type::BIT, Builtin::Equal, [build::zero(value.ty.clone()), value], span)),
    }
}

/// An operator that is not sized by its context.
pub(super) fn unary(f: &mut Frame, op: UnaryOp, operand: &Expr, span: Span) -> ir::Expr {
    let value = value(f, operand);
    match op {
        UnaryOp::LogicalNot => build::not(is_nonzero(f, value, span)),
        UnaryOp::Plus => value,
        UnaryOp::Minus => f.builtin(ir::Type::Real, Builtin::RealUnary(RealUnary::Negate), [value], span),
        _ => {
            let (reduction, inverts) = operator::reduction(op);
            let reduced = build::unary(reduction, value);
            if inverts { build::not(reduced) } else { reduced }
        }
    }
}

/// An operator that is not sized by its context.
pub(super) fn binary(f: &mut Frame, op: BinaryOp, left: &Expr, right: &Expr, span: Span) -> ir::Expr {
    if let Some((comparison, inverts)) = Comparison::of(op) {
        let test = compare::compare(f, comparison, &Operand::Typed(left), &Operand::Typed(right), span);
        return if inverts { build::not(test) } else { test };
    }
    match operator::real(op) {
        Some(op) => {
            let operands = [value(f, left), value(f, right)];
            f.builtin(ir::Type::Real, Builtin::RealBinary(op), operands, span)
        }
        None if op == BinaryOp::Equivalent => {
            build::binary(ir::BinaryOp::Equal, logical_value(f, left), logical_value(f, right))
        }
        None => logical(f, op, left, right),
    }
}

/// Operands without side effects need no branch, so they are simply joined.
fn logical(f: &mut Frame, op: BinaryOp, left: &Expr, right: &Expr) -> ir::Expr {
    let decisive = op != BinaryOp::LogicalAnd;
    let join = if decisive { ir::BinaryOp::Or } else { ir::BinaryOp::And };
    let mut joined = Vec::new();
    let mut arms = Vec::new();
    for (position, operand) in chain(op, left, right).enumerate() {
        if position > 0 && (operand.has_side_effects() || crate::lower::class::object::may_fail(f, operand)) {
            let mut so_far = build::chain(join, std::mem::take(&mut joined));
            let mut before = Vec::new();
            // An X decides nothing, but is still part of the result.
            if so_far.ty.is_logic() {
                so_far = f.temporary(so_far, &mut before).to_expr();
                joined.push(so_far.clone());
            }
            let decides = if decisive { so_far } else { build::not(so_far) };
            arms.push((build::after(before, decides.two_state()), build::boolean(decisive)));
        }
        let value = logical_value(f, operand);
        let value = if position == 0 && op == BinaryOp::Implies { build::not(value) } else { value };
        let has_decided = build::truth(&value) == Some(decisive);
        joined.push(value);
        if has_decided {
            break;
        }
    }
    build::choose(arms, build::chain(join, joined))
}
