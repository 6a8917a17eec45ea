//! Constructors that leave out the steps which generated sources are full of, such as an `and` with 1.
//!
//! Their operands must have no effects.

use fud3_sim_ir::{BinaryOp, Bits, Expr, ExprKind, Type, UnaryOp};

pub fn zero(width: u32) -> Expr {
    Expr::number(width, 0)
}

pub fn bit(value: bool) -> Expr {
    Expr::number(1, value.into())
}

pub fn unary(op: UnaryOp, operand: Expr) -> Expr {
    match operand.as_bits() {
        Some(bits) => Expr::bits(op.apply(bits)),
        None if operand.width() == 1 && matches!(op, UnaryOp::Any | UnaryOp::All | UnaryOp::Parity) => operand,
        None => Expr::unary(op, operand),
    }
}

pub fn not(operand: Expr) -> Expr {
    match operand.kind {
        ExprKind::Unary(UnaryOp::Not, inner) => *inner,
        _ => unary(UnaryOp::Not, operand),
    }
}

pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    use BinaryOp::*;
    match (op, left.as_bits(), right.as_bits()) {
        (_, Some(left), Some(right)) if left.width().max(right.width()) <= 64 => Expr::bits(op.apply(left, right)),
        (And | Or | Xor | Add | Equal, Some(_), None) => binary(op, right, left),
        (And, _, Some(mask)) if mask.is_zero() => right,
        (And, _, Some(mask)) if mask.is_ones() => left,
        (Or | Xor | Add | Sub, _, Some(other)) if other.is_zero() => left,
        (Equal, _, Some(level)) if level.width() == 1 && level.is_zero() => not(left),
        (Equal, _, Some(level)) if level.width() == 1 => left,
        _ => Expr::binary(op, left, right),
    }
}

pub fn and(left: Expr, right: Expr) -> Expr {
    binary(BinaryOp::And, left, right)
}

pub fn or(left: Expr, right: Expr) -> Expr {
    binary(BinaryOp::Or, left, right)
}

pub fn xor(left: Expr, right: Expr) -> Expr {
    binary(BinaryOp::Xor, left, right)
}

pub fn equal(left: Expr, right: Expr) -> Expr {
    binary(BinaryOp::Equal, left, right)
}

pub fn less(left: Expr, right: Expr, signed: bool) -> Expr {
    binary(if signed { BinaryOp::SignedLess } else { BinaryOp::Less }, left, right)
}

pub fn mux(condition: Expr, then: Expr, mut otherwise: Expr) -> Expr {
    match (condition.as_bits(), &mut otherwise.kind) {
        (Some(never), _) if never.is_zero() => otherwise,
        (Some(_), _) => then,
        (None, ExprKind::Choose(arms, _)) => {
            arms.insert(0, (condition, then));
            otherwise
        }
        (None, _) => Expr::choose(condition, then, otherwise),
    }
}

/// The item at `index`, or zero past the last. There must be one at least.
pub fn pick(items: Vec<Expr>, index: Expr) -> Expr {
    let ty = Type::array(items[0].ty.clone(), items.len() as u32);
    Expr::new(ty, ExprKind::Items(items)).element(index)
}

/// The most significant part comes first. There must be one at least.
pub fn concat(mut parts: Vec<Expr>) -> Expr {
    match parts.iter().map(Expr::as_bits).collect::<Option<Vec<_>>>() {
        Some(constants) => Expr::bits(Bits::concat(constants)),
        None if parts.len() == 1 => parts.remove(0),
        None => Expr::concat(parts),
    }
}

/// The low bits of a sum or a product are computed at their own width, which often saves a second word.
pub fn slice(whole: Expr, offset: u32, width: u32) -> Expr {
    if let Some(bits) = whole.as_bits() {
        return Expr::bits(bits.slice(offset, width));
    }
    match whole.kind {
        _ if width == whole.width() => whole,
        ExprKind::Slice(outer, below) => slice(*outer, below + offset, width),
        ExprKind::ZeroExtend(short) if offset == 0 => resize(*short, width, false),
        ExprKind::SignExtend(short) if offset == 0 => resize(*short, width, true),
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right) if offset == 0 => {
            binary(op, slice(*left, 0, width), slice(*right, 0, width))
        }
        ExprKind::Binary(BinaryOp::ShiftLeft, value, amount) if offset == 0 => {
            binary(BinaryOp::ShiftLeft, slice(*value, 0, width), *amount)
        }
        _ => whole.slice(offset, width),
    }
}

/// Cuts or extends to `width`.
pub fn resize(value: Expr, width: u32, signed: bool) -> Expr {
    match value.as_bits() {
        Some(bits) => Expr::bits(if signed { bits.sign_extend(width) } else { bits.zero_extend(width) }),
        None if width < value.width() => slice(value, 0, width),
        None => value.resize(width, signed),
    }
}

/// The most significant bit.
pub fn sign(value: Expr) -> Expr {
    let top = value.width() - 1;
    slice(value, top, 1)
}
