//! Operators on terms. They work on whole numbers, so unlike Verilog's, no sum or product is cut short.

use fud3_sim_ir::{BinaryOp, Expr, UnaryOp};

use super::term::{Kind, Number, Scalar, Term};
use crate::{Error, Result};

const MAX_WIDTH: u32 = 1 << 20;

/// From the loosest to the tightest, as in Verilog.
pub(super) const BINARY: &[&[&str]] = &[
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

fn not(bit: Expr) -> Expr {
    Expr::unary(UnaryOp::Not, bit)
}

/// The expression, and whether it is signed.
pub(super) fn unary(operator: &str, operand: &Term) -> Result<(Expr, bool)> {
    if operator == "!" {
        return Ok((not(operand.condition()?), false));
    }
    let Scalar { expr, signed, .. } = whole(operand)?;
    Ok(match (operator, expr.width()) {
        ("~", _) => (not(expr), signed),
        (_, width) => (Expr::unary(UnaryOp::Negate, expr.resize(width + 1, signed)), true),
    })
}

pub(super) fn binary(operator: &str, left: &Term, right: &Term) -> Result<(Expr, bool)> {
    use BinaryOp::*;
    let bit = match operator {
        "||" => Expr::binary(Or, left.condition()?, right.condition()?),
        "&&" => Expr::binary(And, left.condition()?, right.condition()?),
        "==" => equal(left, right)?,
        "!=" => not(equal(left, right)?),
        "<" => less(left, right)?,
        ">" => less(right, left)?,
        "<=" => not(less(right, left)?),
        ">=" => not(less(left, right)?),
        _ => return arithmetic(operator, whole(left)?, whole(right)?),
    };
    Ok((bit, false))
}

fn arithmetic(operator: &str, left: Scalar, right: Scalar) -> Result<(Expr, bool)> {
    use BinaryOp::*;
    if let "<<" | ">>" = operator {
        let width = left.expr.width() + if operator == "<<" { 64 } else { 0 };
        let op = [ShiftLeft, ShiftRight, SignedShiftRight][usize::from(operator == ">>") << usize::from(left.signed)];
        return Ok((Expr::binary(op, left.expr.resize(width, left.signed), right.expr), left.signed));
    }
    let signed = left.signed || right.signed || operator == "-";
    let width = common_width(&left, &right, signed);
    let (op, width) = match operator {
        "|" => (Or, width),
        "^" => (Xor, width),
        "&" => (And, width),
        "+" => (Add, width + 1),
        "-" => (Sub, width + 1),
        "*" => (Mul, left.expr.width() + right.expr.width() + 1),
        "/" if signed => (SignedDiv, width + 1),
        "/" => (Div, width),
        _ => (if signed { SignedRem } else { Rem }, width),
    };
    if width > MAX_WIDTH {
        return Err(Error::new(format!("the result would have more than {MAX_WIDTH} bits")));
    }
    Ok((apply(op, left, right, width), signed))
}

fn equal(left: &Term, right: &Term) -> Result<Expr> {
    if left.elements().is_some() || right.elements().is_some() {
        let pairs: Vec<_> = left.zip(right)?.iter().map(|(a, b)| equal(a, b)).collect::<Result<_>>()?;
        return Ok(if pairs.is_empty() { Expr::number(1, 1) } else { Expr::unary(UnaryOp::All, Expr::concat(pairs)) });
    }
    let (left, right) = (as_read_by(left, right)?, as_read_by(right, left)?);
    let width = common_width(&left, &right, left.signed || right.signed);
    Ok(apply(BinaryOp::Equal, left, right, width))
}

fn less(left: &Term, right: &Term) -> Result<Expr> {
    let is_fixed = |term: &Term| matches!(&term.kind, Kind::Scalar(scalar) if scalar.number() == Number::Fixed);
    let (left, right) = match is_fixed(left) || is_fixed(right) {
        true => (as_read_by(left, right)?, as_read_by(right, left)?),
        false => (whole(left)?, whole(right)?),
    };
    let signed = left.signed || right.signed;
    let width = common_width(&left, &right, signed);
    Ok(apply(if signed { BinaryOp::SignedLess } else { BinaryOp::Less }, left, right, width))
}

/// A number that meets a signal means what poking it would, so that -1 equals a word of ones.
fn as_read_by(term: &Term, other: &Term) -> Result<Scalar> {
    match (&term.kind, other.signal()) {
        (Kind::Number, Some(_)) => {
            let signal = other.scalar()?;
            Ok(Scalar { expr: Expr::bits(signal.read(term.text(), other.text())?), ..signal })
        }
        _ => term.scalar(),
    }
}

fn whole(term: &Term) -> Result<Scalar> {
    let scalar = term.scalar()?;
    match scalar.number() {
        Number::Integer => Ok(scalar),
        Number::Fixed => Err(Error::new(format!("`{}` is in fixed point, and can only be compared", term.text()))),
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
