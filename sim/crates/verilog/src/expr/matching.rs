//! Comparisons: equality with its kinds of wildcard, order, and `inside`.

use fud3_sim_ir::{self as ir, BinaryOp, Bits, Builtin, UnaryOp};
use fud3_sim_verilog_syntax::ast::{self, ExprKind, ValueRange};
use fud3_source::Span;

use super::{Node, Operand};
use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::types::Type;

/// What the X and Z bits of constants mean in a comparison.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wildcards {
    /// `==`: they read as 0.
    AsZero,
    /// `===` and `case`: each matches only itself.
    None,
    /// `casez`: a Z matches anything.
    Z,
    /// `casex`: both match anything.
    Both,
    /// `==?` and `inside`: both match anything, but only on the right.
    Label,
}

/// The width and the sign that integral operands are compared at.
#[derive(Clone, Copy)]
pub(crate) struct Context {
    pub width: u32,
    pub signed: bool,
}

impl Context {
    /// `None` unless all are integral.
    pub fn of<'o>(operands: impl IntoIterator<Item = &'o Operand>) -> Option<Self> {
        operands.into_iter().try_fold(Self { width: 1, signed: true }, |context, operand| {
            let packed = operand.ty.packed()?;
            Some(Self { width: context.width.max(packed.width), signed: context.signed && packed.signed })
        })
    }

    pub fn size(self, operand: Operand) -> ir::Expr {
        operand.extend(self.width, self.signed)
    }

    /// The bits that must be equal, or `None` if the two can never match.
    pub fn care(self, subject: &Operand, label: &Operand, wildcards: Wildcards) -> Option<Bits> {
        if wildcards == Wildcards::AsZero || (subject.unknown().is_none() && label.unknown().is_none()) {
            return Some(Bits::ones(self.width));
        }
        let masks = |operand: &Operand| match operand.unknown().map(|it| it.resized(self.width, self.signed)) {
            Some(unknown) => (unknown.x, unknown.z),
            None => (Bits::zero(self.width), Bits::zero(self.width)),
        };
        let ((subject_x, subject_z), (label_x, label_z)) = (masks(subject), masks(label));
        let or = |a: &Bits, b: &Bits| BinaryOp::Or.apply(a, b);
        let wild = match wildcards {
            Wildcards::AsZero | Wildcards::None => Bits::zero(self.width),
            Wildcards::Z => or(&subject_z, &label_z),
            Wildcards::Both => or(&or(&subject_x, &subject_z), &or(&label_x, &label_z)),
            Wildcards::Label => or(&label_x, &label_z),
        };
        let care = UnaryOp::Not.apply(&wild);
        let differ = or(&BinaryOp::Xor.apply(&subject_x, &label_x), &BinaryOp::Xor.apply(&subject_z, &label_z));
        BinaryOp::And.apply(&differ, &care).is_zero().then_some(care)
    }

    /// Whether two values of this context are equal under a mask from [`care`](Self::care).
    pub fn matches(subject: ir::Expr, label: ir::Expr, care: Option<Bits>) -> ir::Expr {
        let Some(care) = care else { return build::boolean(false) };
        let masked = |value| build::binary(BinaryOp::And, value, ir::Expr::bits(care.clone()));
        build::binary(BinaryOp::Equal, masked(subject), masked(label))
    }
}

impl Elaborator<'_> {
    pub fn equality(&mut self, left: Operand, right: Operand, wildcards: Wildcards, span: Span) -> Result<ir::Expr> {
        if let Some(context) = Context::of([&left, &right]) {
            let care = context.care(&left, &right, wildcards);
            return Ok(Context::matches(context.size(left), context.size(right), care));
        }
        let (_, operands) = self.unify(left, right, span)?;
        Ok(self.builtin(ir::Type::BIT, Builtin::Equal, operands, span))
    }

    /// `left < right`, or `left <= right`.
    pub fn order(&mut self, left: Operand, right: Operand, or_equal: bool, span: Span) -> Result<ir::Expr> {
        let less = |signed, left, right| {
            let op = if signed { BinaryOp::SignedLess } else { BinaryOp::Less };
            if or_equal { build::not(build::binary(op, right, left)) } else { build::binary(op, left, right) }
        };
        if let Some(context) = Context::of([&left, &right]) {
            return Ok(less(context.signed, context.size(left), context.size(right)));
        }
        match self.unify(left, right, span)? {
            (Type::Real, operands) => {
                let callee = if or_equal { Builtin::RealLessOrEqual } else { Builtin::RealLess };
                Ok(self.builtin(ir::Type::BIT, callee, operands, span))
            }
            (Type::Text, operands) => {
                let sign = self.builtin(ir::Type::INT, Builtin::Compare { ignore_case: false }, operands, span);
                Ok(less(true, sign, build::int(0)))
            }
            (ty, _) => error(span, format!("a {ty} is neither greater nor less than another")),
        }
    }

    /// Converts two operands to the type of the one that is not integral.
    fn unify(&mut self, left: Operand, right: Operand, span: Span) -> Result<(Type, [ir::Expr; 2])> {
        let ty = if left.ty.is_packed() { right.ty.clone() } else { left.ty.clone() };
        let operands = [self.convert(left, &ty, span)?, self.convert(right, &ty, span)?];
        Ok((ty, operands))
    }

    pub(super) fn inside(&mut self, value: &ast::Expr, set: &[ValueRange]) -> Result<Operand> {
        let mut before = Vec::new();
        let subject = self.repeatable(value, &mut before)?;
        let test = self.is_among(&subject, set)?;
        Ok(Operand::bit(build::after(before, test)))
    }

    /// An operand that may be used many times, though its side effects happen once.
    pub fn repeatable(&mut self, expr: &ast::Expr, out: &mut Vec<ir::Stmt>) -> Result<Operand> {
        let before = self.frame.side_effects;
        let operand = self.operand(expr)?;
        if self.frame.side_effects == before {
            return Ok(operand);
        }
        Ok(Operand::of(operand.ty.clone(), Node::Value(self.frame.shared(operand.finish(), out))))
    }

    pub fn is_among(&mut self, subject: &Operand, set: &[ValueRange]) -> Result<ir::Expr> {
        let mut tests = vec![build::boolean(false)];
        for member in set {
            tests.push(match member {
                ValueRange::Value(value) => {
                    let member = self.operand(value)?;
                    self.is_or_is_in(subject, member, value.span)?
                }
                ValueRange::Range(low, high) => {
                    let (above, below) = (self.bound_test(subject, low, true)?, self.bound_test(subject, high, false)?);
                    build::binary(BinaryOp::And, above, below)
                }
            });
        }
        Ok(build::chain(BinaryOp::Or, tests))
    }

    fn bound_test(&mut self, subject: &Operand, bound: &ast::Expr, is_low: bool) -> Result<ir::Expr> {
        if matches!(bound.kind, ExprKind::Dollar) {
            return Ok(build::boolean(true));
        }
        let (subject, value) = (subject.clone(), self.operand(bound)?);
        if is_low { self.order(value, subject, true, bound.span) } else { self.order(subject, value, true, bound.span) }
    }

    /// An array in a set stands for its elements.
    fn is_or_is_in(&mut self, subject: &Operand, member: Operand, span: Span) -> Result<ir::Expr> {
        if member.ty.element().is_none() || subject.ty.element().is_some() {
            return self.equality(subject.clone(), member, Wildcards::Label, span);
        }
        let mut before = Vec::new();
        let found = self.frame.temporary(build::boolean(false), &mut before);
        self.for_each_element(member, span, &mut before, |this, element, _, out| {
            let test = this.is_or_is_in(subject, element, span)?;
            out.push(ir::Stmt::Assign(found.clone(), build::binary(BinaryOp::Or, found.to_expr(), test)));
            Ok(())
        })?;
        Ok(build::after(before, found.to_expr()))
    }
}
