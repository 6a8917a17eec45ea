//! Operators on terms. They work on whole numbers, so unlike Verilog's, no sum or product is cut short.

use fud3_sim_ir::{BinaryOp, Bits, Expr, ExprKind, Type, UnaryOp, words};
use fud3_sim_verilog_syntax::ast::{BinaryOp as Infix, UnaryOp as Prefix};

use super::term::{Kind, Number, Scalar, Term};
use crate::{Error, Result};

pub(super) const MAX_WIDTH: u32 = 1 << 20;
/// How many bits a value can gain when a signal says how far it is shifted left.
const MAX_GAIN: u64 = 256;

fn not(bit: Expr) -> Expr {
    Expr::unary(UnaryOp::Not, bit)
}

/// The expression, and whether it is signed.
pub(super) fn unary(operator: Prefix, operand: &Term) -> Result<(Expr, bool)> {
    if operator == Prefix::LogicalNot {
        return Ok((not(operand.truth()?), false));
    }
    let Scalar { expr, signed, .. } = whole(operand)?;
    match (operator, expr.width()) {
        (Prefix::Plus, _) => Ok((expr, signed)),
        (Prefix::Not, _) => Ok((not(expr), signed)),
        (Prefix::Minus, width) => Ok((Expr::unary(UnaryOp::Negate, expr.resize(width + 1, signed)), true)),
        _ => Err(unknown_operator()),
    }
}

fn unknown_operator() -> Error {
    Error::new("the prompt's operators are ! ~ - * / % + << >> < <= > >= == != === !== & ^ | && ||")
}

pub(super) fn binary(operator: Infix, left: &Term, right: &Term) -> Result<(Expr, bool)> {
    use BinaryOp::*;
    let bit = match operator {
        Infix::LogicalOr => Expr::binary(Or, left.truth()?, right.truth()?),
        Infix::LogicalAnd => Expr::binary(And, left.truth()?, right.truth()?),
        Infix::Eq => equal(left, right, false)?,
        Infix::Ne => not(equal(left, right, false)?),
        Infix::CaseEq => equal(left, right, true)?,
        Infix::CaseNe => not(equal(left, right, true)?),
        Infix::Lt => less(left, right)?,
        Infix::Gt => less(right, left)?,
        Infix::Le => not(less(right, left)?),
        Infix::Ge => not(less(left, right)?),
        _ => return arithmetic(operator, whole(left)?, whole(right)?),
    };
    Ok((bit, false))
}

fn arithmetic(operator: Infix, left: Scalar, right: Scalar) -> Result<(Expr, bool)> {
    use BinaryOp::*;
    if let Infix::Shl | Infix::Shr = operator {
        let gain = match right.expr.as_bits() {
            _ if operator == Infix::Shr => 0,
            Some(amount) => amount.to_u64().unwrap_or(u64::MAX),
            None => words::mask(right.expr.width().min(64)).min(MAX_GAIN),
        };
        let width = check_width(gain.saturating_add(left.expr.width().into()))?;
        let op = match operator {
            Infix::Shl => ShiftLeft,
            _ if left.signed => SignedShiftRight,
            _ => ShiftRight,
        };
        return Ok((Expr::binary(op, left.expr.resize(width, left.signed), right.expr), left.signed));
    }
    let signed = left.signed || right.signed || operator == Infix::Sub;
    let width = common_width(&left, &right, signed);
    let (op, width) = match operator {
        Infix::Or => (Or, width),
        Infix::Xor => (Xor, width),
        Infix::And => (And, width),
        Infix::Add => (Add, width + 1),
        Infix::Sub => (Sub, width + 1),
        Infix::Mul => (Mul, left.expr.width() + right.expr.width() + 1),
        Infix::Div if signed => (SignedDiv, width + 1),
        Infix::Div => (Div, width),
        Infix::Rem => (if signed { SignedRem } else { Rem }, width),
        _ => return Err(unknown_operator()),
    };
    // The bits of an unsigned operand are all that a mask leaves.
    let kept = [&left, &right].into_iter().find(|it| op == And && !it.signed).map(|it| it.expr.width());
    let result = apply(op, left, right, check_width(width.into())?);
    Ok(match kept {
        Some(width) if signed => (result.slice(0, width), false),
        _ => (result, signed),
    })
}

fn check_width(width: u64) -> Result<u32> {
    let width = u32::try_from(width).ok().filter(|&width| width <= MAX_WIDTH);
    width.ok_or_else(|| Error::new(format!("the result would have more than {MAX_WIDTH} bits")))
}

/// With `is_exact`, X and Z are values like any other.
fn equal(left: &Term, right: &Term, is_exact: bool) -> Result<Expr> {
    if left.elements().is_some() || right.elements().is_some() {
        let pairs: Vec<_> = left.zip(right)?.iter().map(|(a, b)| equal(a, b, is_exact)).collect::<Result<_>>()?;
        return Ok(if pairs.is_empty() { Expr::number(1, 1) } else { Expr::unary(UnaryOp::All, Expr::concat(pairs)) });
    }
    let (left, right) = alike(left, right)?;
    let width = common_width(&left, &right, left.signed || right.signed);
    if !is_exact {
        return Ok(apply(BinaryOp::Equal, left, right, width));
    }
    let [left, right] = [left, right].map(|side| Box::new(side.expr.resize(width, side.signed)));
    Ok(Expr::new(Type::BIT, ExprKind::Identical(left, right)))
}

fn less(left: &Term, right: &Term) -> Result<Expr> {
    let is_fixed =
        |term: &Term| matches!(&term.kind, Kind::Scalar(scalar) if matches!(scalar.number(), Number::Fixed(_)));
    let is_name = |term: &Term| matches!(term.kind, Kind::Number) && term.text().starts_with(char::is_alphabetic);
    let names_value = is_name(left) && right.has_form() || is_name(right) && left.has_form();
    let (left, right) = match is_fixed(left) || is_fixed(right) || names_value {
        true => alike(left, right)?,
        false => (whole(left)?, whole(right)?),
    };
    let signed = left.signed || right.signed;
    let width = common_width(&left, &right, signed);
    Ok(apply(if signed { BinaryOp::SignedLess } else { BinaryOp::Less }, left, right, width))
}

/// The two sides of a comparison, with their binary points in line.
fn alike(left: &Term, right: &Term) -> Result<(Scalar, Scalar)> {
    let sides = (as_read_by(left, right)?, as_read_by(right, left)?);
    let fraction = |side: &Scalar| match side.number() {
        Number::Integer => Some(0),
        Number::Fixed(fraction) => Some(fraction),
        Number::Float => None,
    };
    let shifted = |side: Scalar, by: u32| match by {
        0 => side,
        _ => Scalar { expr: Expr::concat(vec![side.expr, Expr::bits(Bits::zero(by))]), ..side },
    };
    match (fraction(&sides.0), fraction(&sides.1)) {
        (Some(a), Some(b)) => Ok((shifted(sides.0, b.saturating_sub(a)), shifted(sides.1, a.saturating_sub(b)))),
        (None, None) if sides.0.expr.width() == sides.1.expr.width() => Ok(sides),
        _ => Err(Error::new(format!("of `{}` and `{}`, a float meets another format", left.text(), right.text()))),
    }
}

/// A number that meets a signal means what poking it would, so that -1 equals a word of ones.
fn as_read_by(term: &Term, other: &Term) -> Result<Scalar> {
    match (&term.kind, other.signal()) {
        (Kind::Number, Some(_)) => {
            let signal = other.scalar()?;
            let value = signal.read(term.text(), other.text())?;
            Ok(Scalar { expr: value.known().cloned().map_or_else(|| Expr::logic(value), Expr::bits), ..signal })
        }
        _ => term.scalar(),
    }
}

fn whole(term: &Term) -> Result<Scalar> {
    let scalar = term.scalar()?;
    match scalar.number() {
        Number::Integer => Ok(scalar),
        Number::Fixed(_) => Err(Error::new(format!("`{}` is in fixed point, and can only be compared", term.text()))),
        Number::Float => Err(Error::new(format!("`{}` is a float, and takes only `==` and `!=`", term.text()))),
    }
}

fn common_width(left: &Scalar, right: &Scalar, signed: bool) -> u32 {
    let needed = |it: &Scalar| it.expr.width() + u32::from(signed && !it.signed);
    needed(left).max(needed(right))
}

fn apply(op: BinaryOp, left: Scalar, right: Scalar, width: u32) -> Expr {
    Expr::binary(op, left.expr.resize(width, left.signed), right.expr.resize(width, right.signed))
}
