//! Lowers comparisons: equality with its kinds of wildcard, order, and `inside`.

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Plane, Stmt};
use fud3_source::Span;

use super::{convert, sized, value};
use crate::lower::build;
use crate::lower::frame::Frame;
use crate::lower::stmt::loops::for_each_element;
use crate::operator::{self, Comparison, Matching, Size};
use crate::typed::{Expr, Label, Type};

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
}

/// The bits of a subject that match anything.
pub fn wildcards(matching: Matching) -> Option<Plane> {
    match matching {
        Matching::Z => Some(Plane::Floating),
        Matching::X => Some(Plane::Unknown),
        Matching::Logical | Matching::Exact | Matching::Label => None,
    }
}

/// Whether two vectors of one width match.
pub fn matches(f: &mut Frame, subject: ir::Expr, label: ir::Expr, matching: Matching) -> ir::Expr {
    let plane = match matching {
        Matching::Logical => return build::binary(BinaryOp::Equal, subject, label),
        Matching::Exact => return build::identical(subject, label),
        Matching::Z => Plane::Floating,
        Matching::X | Matching::Label => Plane::Unknown,
    };
    let mut before = Vec::new();
    let [subject, label] = [subject, label].map(|it| if it.only_reads() { it } else { f.shared(it, &mut before) });
    let mut wild = label.clone().plane(plane);
    if matching != Matching::Label {
        wild = build::binary(BinaryOp::Or, subject.clone().plane(plane), wild);
    }
    let masked = |value| build::binary(BinaryOp::And, value, build::not(wild.clone()));
    let test = match matching {
        Matching::Label => build::binary(BinaryOp::Equal, masked(subject), masked(label)),
        _ => build::identical(masked(subject), masked(label)),
    };
    build::after(before, test)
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
        let may_be_unknown = matching == Matching::Logical && operands[0].ty.has_logic();
        return f.builtin(ir::Type::vector(1, may_be_unknown), Builtin::Equal, operands, span);
    };
    let left = left.sized(f, size);
    let right = right.sized(f, size);
    matches(f, left, right, matching)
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
    let found = f.temporary(build::boolean(false).four_state(), &mut before);
    let array = member.converted(f, ty, span);
    for_each_element(f, array, ty, span, &mut before, |f, item, _, out| {
        let test = is_or_is_in(f, subject, &Operand::Lowered(item, element), matching, span);
        out.push(Stmt::Assign(found.clone(), build::binary(BinaryOp::Or, found.to_expr(), test)));
    });
    build::after(before, found.to_expr())
}
