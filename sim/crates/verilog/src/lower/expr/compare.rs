//! Lowers comparisons: equality with its kinds of wildcard, order, and `inside`.
//!
//! Only a constant has X or Z. Those are wildcards where the operator says so, and no variable is identical to them.

use fud3_sim_ir::{self as ir, BinaryOp, Bits, Builtin, Stmt, UnaryOp};
use fud3_source::Span;

use super::{chosen, convert, sized, value};
use crate::lower::build;
use crate::lower::frame::Frame;
use crate::lower::stmt::loops::for_each_element;
use crate::operator::{self, Comparison, Matching, Size};
use crate::typed::{Expr, Label, Logic, Type};

/// What is compared, perhaps several times and at several sizes.
pub enum Operand<'e> {
    Typed(&'e Expr),
    Lowered(ir::Expr, &'e Type),
}

impl<'e> Operand<'e> {
    /// One whose side effects happen once, however often it is used.
    pub fn repeatable(f: &mut Frame, expr: &'e Expr, out: &mut Vec<Stmt>) -> Self {
        if !expr.has_side_effects() {
            return Self::Typed(expr);
        }
        let value = value(f, expr);
        Self::Lowered(f.shared(value, out), &expr.ty)
    }

    fn ty(&self) -> &'e Type {
        match self {
            Self::Typed(expr) => &expr.ty,
            Self::Lowered(_, ty) => ty,
        }
    }

    pub fn sized(&self, f: &mut Frame, size: Size) -> ir::Expr {
        match self {
            Self::Typed(expr) => sized(f, expr, size, size.width),
            Self::Lowered(value, _) => build::resize(value.clone(), size.width, size.signed),
        }
    }

    fn converted(&self, f: &mut Frame, to: &Type, span: Span) -> ir::Expr {
        match self {
            Self::Typed(expr) => convert::assigned(f, expr, to),
            Self::Lowered(value, ty) => convert::convert(f, value.clone(), ty, to, span),
        }
    }

    /// Its X and Z, if it has any, with 0 for all other bits.
    fn unknowns(&self, size: Size) -> Option<Logic> {
        let Self::Typed(expr) = self else { return None };
        let expr = chosen(expr);
        expr.as_logic().filter(|bits| bits.known().is_none())?;
        let bits = expr.as_constant()?.extended(size.width, size.signed)?;
        Some(bits.without(bits.ones()))
    }
}

/// The bits that must be equal, or `None` if the two can never match.
pub fn care(subject: &Operand, label: &Operand, size: Size, matching: Matching) -> Option<Bits> {
    let unknowns = [subject.unknowns(size), label.unknowns(size)];
    if matching == Matching::Logical || unknowns == [None, None] {
        return Some(Bits::ones(size.width));
    }
    let [subject, label] = unknowns.map(|bits| bits.unwrap_or_else(|| Bits::zero(size.width).into()));
    let wildcards = matching.wildcards(&subject, &label);
    (subject.without(&wildcards) == label.without(&wildcards)).then(|| UnaryOp::Not.apply(&wildcards))
}

/// Whether two vectors are equal under a mask.
pub fn matches(subject: ir::Expr, label: ir::Expr, care: Bits) -> ir::Expr {
    let masked = |value| build::binary(BinaryOp::And, value, ir::Expr::bits(care.clone()));
    build::binary(BinaryOp::Equal, masked(subject), masked(label))
}

pub fn any_of(tests: Vec<ir::Expr>) -> ir::Expr {
    if tests.is_empty() { build::boolean(false) } else { build::chain(BinaryOp::Or, tests) }
}

pub fn compare(f: &mut Frame, comparison: Comparison, left: &Operand, right: &Operand, span: Span) -> ir::Expr {
    let (left, right, or_equal) = match comparison {
        Comparison::Equal(matching) => return equal(f, left, right, matching, span),
        Comparison::Less | Comparison::LessOrEqual => (left, right, comparison == Comparison::LessOrEqual),
        Comparison::Greater | Comparison::GreaterOrEqual => (right, left, comparison == Comparison::GreaterOrEqual),
    };
    let less = |signed, left, right| {
        let op = operator::less(signed);
        if or_equal { build::not(build::binary(op, right, left)) } else { build::binary(op, left, right) }
    };
    if let Some(size) = Size::common([left.ty(), right.ty()]) {
        return less(size.signed, left.sized(f, size), right.sized(f, size));
    }
    let ty = left.ty();
    let operands = [left.converted(f, ty, span), right.converted(f, ty, span)];
    if ty.is_real() {
        return f.builtin(
            ir::Type::BIT,
            if or_equal { Builtin::RealLessOrEqual } else { Builtin::RealLess },
            operands,
            span,
        );
    }
    less(true, f.builtin(ir::Type::INT, Builtin::Compare { ignore_case: false }, operands, span), build::int(0))
}

fn equal(f: &mut Frame, left: &Operand, right: &Operand, matching: Matching, span: Span) -> ir::Expr {
    let ty = left.ty();
    let Some(size) = Size::common([ty, right.ty()]) else {
        let operands = [left.converted(f, ty, span), right.converted(f, ty, span)];
        return f.builtin(ir::Type::BIT, Builtin::Equal, operands, span);
    };
    match care(left, right, size, matching) {
        Some(care) => matches(left.sized(f, size), right.sized(f, size), care),
        None => build::boolean(false),
    }
}

pub(super) fn inside(f: &mut Frame, subject: &Expr, set: &[Label]) -> ir::Expr {
    let mut before = Vec::new();
    let subject = Operand::repeatable(f, subject, &mut before);
    let test = is_among(f, &subject, set, Matching::Label);
    build::after(before, test)
}

pub fn is_among(f: &mut Frame, subject: &Operand, set: &[Label], matching: Matching) -> ir::Expr {
    let test = |label: &Label| match label {
        Label::Value(member) => is_or_is_in(f, subject, &Operand::Typed(member), matching, member.span),
        Label::Range(low, high) => {
            let [above, below] =
                [(Comparison::GreaterOrEqual, low), (Comparison::LessOrEqual, high)].map(|test| match test {
                    (comparison, Some(bound)) => compare(f, comparison, subject, &Operand::Typed(bound), bound.span),
                    (_, None) => build::boolean(true),
                });
            build::binary(BinaryOp::And, above, below)
        }
    };
    any_of(set.iter().map(test).collect())
}

/// An array in a set stands for its elements.
fn is_or_is_in(f: &mut Frame, subject: &Operand, member: &Operand, matching: Matching, span: Span) -> ir::Expr {
    let ty = member.ty();
    let (Some(element), None) = (ty.element(), subject.ty().element()) else {
        return equal(f, subject, member, matching, span);
    };
    let mut before = Vec::new();
    let found = f.temporary(build::boolean(false), &mut before);
    let array = member.converted(f, ty, span);
    for_each_element(f, array, ty, span, &mut before, |f, item, _, out| {
        let test = is_or_is_in(f, subject, &Operand::Lowered(item, element), matching, span);
        out.push(Stmt::Assign(found.clone(), build::binary(BinaryOp::Or, found.to_expr(), test)));
    });
    build::after(before, found.to_expr())
}
