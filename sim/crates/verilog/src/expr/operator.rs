//! Unary, binary and conditional operators (IEEE 1800-2017 11.4).

use fud3_sim_ir::{self as ir, Builtin, RealBinary, RealUnary};
use fud3_sim_verilog_syntax::ast::{self, BinaryOp, ExprKind, UnaryOp};
use fud3_source::Span;

use super::{Node, Operand, Wildcards};
use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::types::Type;

impl Elaborator<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Operand, span: Span) -> Result<Operand> {
        match op {
            UnaryOp::LogicalNot => return Ok(Operand::bit(build::not(self.truth(operand, span)?))),
            UnaryOp::Plus if operand.ty.is_real() => return Ok(Operand::new(Type::Real, operand.finish())),
            UnaryOp::Minus if operand.ty.is_real() => {
                return Ok(self.real(Builtin::RealUnary(RealUnary::Negate), [operand.finish()], span));
            }
            _ => {}
        }
        let operand = self.bitwise_operand(operand, span)?;
        let ty = Type::vector(operand.ty.width(), operand.ty.is_signed());
        let reduction = match op {
            UnaryOp::Plus | UnaryOp::LogicalNot => return Ok(Operand::of(ty, operand.node)),
            UnaryOp::Minus => return Ok(Operand::of(ty, Node::Unary(ir::UnaryOp::Negate, operand.into()))),
            UnaryOp::Not => return Ok(Operand::of(ty, Node::Unary(ir::UnaryOp::Not, operand.into()))),
            UnaryOp::And | UnaryOp::Nand => ir::UnaryOp::All,
            UnaryOp::Or | UnaryOp::Nor => ir::UnaryOp::Any,
            UnaryOp::Xor | UnaryOp::Xnor => ir::UnaryOp::Parity,
        };
        let reduced = build::unary(reduction, operand.finish());
        let inverts = matches!(op, UnaryOp::Nand | UnaryOp::Nor | UnaryOp::Xnor);
        Ok(Operand::bit(if inverts { build::not(reduced) } else { reduced }))
    }

    pub fn real(&mut self, callee: Builtin, arguments: impl IntoIterator<Item = ir::Expr>, span: Span) -> Operand {
        Operand::new(Type::Real, self.builtin(ir::Type::Real, callee, arguments, span))
    }

    fn bitwise_operand(&mut self, operand: Operand, span: Span) -> Result<Operand> {
        match &operand.ty {
            Type::Packed(_) => Ok(operand),
            ty => error(span, format!("this operator does not work on a {ty}")),
        }
    }

    pub(super) fn binary_syntax(
        &mut self,
        op: BinaryOp,
        left: &ast::Expr,
        right: &ast::Expr,
        span: Span,
    ) -> Result<Operand> {
        if matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr | BinaryOp::Implies) {
            return self.logical(op, left, right).map(Operand::bit);
        }
        let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne | BinaryOp::CaseEq | BinaryOp::CaseNe);
        if is_equality && matches!(left.kind, ExprKind::Type(_)) {
            let same = self.type_of(left)? == self.type_of(right)?;
            return Ok(Operand::bit(build::boolean(same == matches!(op, BinaryOp::Eq | BinaryOp::CaseEq))));
        }

        let (left, right) = if is_equality && matches!(&left.kind, ExprKind::Pattern(it) if it.ty.is_none()) {
            (right, left)
        } else {
            (left, right)
        };
        let left = self.operand(left)?;
        // A pattern may be compared with an array or a struct.
        let takes_type = left.ty.is_aggregate() || matches!(right.kind, ExprKind::Pattern(_));
        let right = self.operand_for(right, takes_type.then_some(&left.ty))?;
        self.binary(op, left, right, span)
    }

    /// Operands without side effects need no branch, so they are simply joined.
    fn logical(&mut self, op: BinaryOp, mut left: &ast::Expr, right: &ast::Expr) -> Result<ir::Expr> {
        let mut rest = vec![right];
        while let ExprKind::Binary(inner, first, second) = &left.kind
            && *inner == op
            && op != BinaryOp::Implies
        {
            rest.push(second);
            left = first;
        }
        let first = self.condition(left)?;
        let (join, decisive) =
            if op == BinaryOp::LogicalAnd { (ir::BinaryOp::And, false) } else { (ir::BinaryOp::Or, true) };
        let mut joined = vec![if op == BinaryOp::Implies { build::not(first) } else { first }];
        let mut arms = Vec::new();
        let mut close = |joined: Vec<ir::Expr>| {
            let so_far = build::chain(join, joined);
            arms.push((if decisive { so_far } else { build::not(so_far) }, build::boolean(decisive)));
        };
        for operand in rest.into_iter().rev() {
            let before = self.frame.side_effects;
            let value = self.condition(operand)?;
            if self.frame.side_effects != before {
                close(std::mem::take(&mut joined));
            }
            joined.push(value);
        }
        // Once a constant has decided, what follows is not evaluated.
        if let Some(at) = joined.iter().position(|value| build::truth(value) == Some(decisive)) {
            joined.truncate(at + 1);
        }
        Ok(build::choose(arms, build::chain(join, joined)))
    }

    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand, span: Span) -> Result<Operand> {
        use BinaryOp::*;
        let test = match op {
            Eq | Ne => self.equality(left, right, Wildcards::AsZero, span)?,
            CaseEq | CaseNe => self.equality(left, right, Wildcards::None, span)?,
            WildEq | WildNe => self.equality(left, right, Wildcards::Label, span)?,
            Lt | Le => self.order(left, right, op == Le, span)?,
            Gt | Ge => self.order(right, left, op == Ge, span)?,
            LogicalAnd | LogicalOr | Implies | Equivalent => {
                let (left, right) = (self.truth(left, span)?, self.truth(right, span)?);
                match op {
                    LogicalAnd => build::binary(ir::BinaryOp::And, left, right),
                    LogicalOr => build::binary(ir::BinaryOp::Or, left, right),
                    Implies => build::binary(ir::BinaryOp::Or, build::not(left), right),
                    _ => build::binary(ir::BinaryOp::Equal, left, right),
                }
            }
            Add | Sub | Mul | Div | Rem | Pow if left.ty.is_real() || right.ty.is_real() => {
                return self.real_arithmetic(op, left, right, span);
            }
            _ => return self.arithmetic(op, left, right, span),
        };
        Ok(Operand::bit(if matches!(op, Ne | CaseNe | WildNe) { build::not(test) } else { test }))
    }

    fn real_arithmetic(&mut self, op: BinaryOp, left: Operand, right: Operand, span: Span) -> Result<Operand> {
        let op = match op {
            BinaryOp::Add => RealBinary::Add,
            BinaryOp::Sub => RealBinary::Sub,
            BinaryOp::Mul => RealBinary::Mul,
            BinaryOp::Div => RealBinary::Div,
            BinaryOp::Rem => RealBinary::Rem,
            _ => RealBinary::Pow,
        };
        let operands = [self.convert(left, &Type::Real, span)?, self.convert(right, &Type::Real, span)?];
        Ok(self.real(Builtin::RealBinary(op), operands, span))
    }

    fn arithmetic(&mut self, op: BinaryOp, left: Operand, right: Operand, span: Span) -> Result<Operand> {
        use ir::BinaryOp::*;
        let (left, right) = (self.bitwise_operand(left, span)?, self.bitwise_operand(right, span)?);
        let lowered = match op {
            BinaryOp::Add => Add,
            BinaryOp::Sub => Sub,
            BinaryOp::Mul => Mul,
            BinaryOp::Div => Div,
            BinaryOp::Rem => Rem,
            BinaryOp::And => And,
            BinaryOp::Or => Or,
            BinaryOp::Shl => ShiftLeft,
            BinaryOp::Shr => ShiftRight,
            BinaryOp::ArithShr => SignedShiftRight,
            BinaryOp::Pow => Pow { signed_base: true, signed_exponent: right.ty.is_signed() },
            _ => Xor,
        };
        if lowered.takes_amount() {
            let ty = Type::vector(left.ty.width(), left.ty.is_signed());
            return Ok(Operand::of(ty, Node::Scaled(lowered, Box::new((left, right.finish())))));
        }
        let ty = Type::vector(left.ty.width().max(right.ty.width()), left.ty.is_signed() && right.ty.is_signed());
        let mut operands = match left.node {
            Node::Binary(inner, operands) if inner == lowered && matches!(inner, And | Or | Xor | Add | Mul) => {
                operands
            }
            _ => Vec::from_iter([left]),
        };
        operands.push(right);
        let result = Operand::of(ty, Node::Binary(lowered, operands));
        if op == BinaryOp::Xnor { self.unary(UnaryOp::Not, result, span) } else { Ok(result) }
    }

    /// `a ? b : c ? d : e`, as one list of arms however long the chain.
    pub(super) fn conditional(&mut self, mut expr: &ast::Expr, target: Option<&Type>) -> Result<Operand> {
        let span = expr.span;
        let mut arms = Vec::new();
        while let ExprKind::Conditional(parts) = &expr.kind {
            arms.push((self.condition(&parts[0])?, self.operand_for(&parts[1], target)?));
            expr = &parts[2];
        }
        let last = self.operand_for(expr, target)?;
        if last.ty.is_packed() && arms.iter().all(|(_, arm)| arm.ty.is_packed()) {
            return Ok(integral_choice(arms, last));
        }
        // Integral arms at the end are sized together before they become real.
        let tail = arms.iter().rposition(|(_, arm)| !arm.ty.is_packed()).map_or(0, |at| at + 1);
        let last = if last.ty.is_packed() { integral_choice(arms.split_off(tail), last) } else { last };
        let ty = arms.iter().map(|(_, arm)| &arm.ty).find(|ty| !ty.is_packed()).unwrap_or(&last.ty).clone();
        let arms = arms.into_iter().map(|(condition, arm)| Ok((condition, self.convert(arm, &ty, span)?)));
        let arms = arms.collect::<Result<Vec<_>>>()?;
        let value = build::choose(arms, self.convert(last, &ty, span)?);
        Ok(Operand::new(ty, value))
    }
}

fn integral_choice(mut arms: Vec<(ir::Expr, Operand)>, mut last: Operand) -> Operand {
    let types = || arms.iter().map(|(_, arm)| &arm.ty).chain([&last.ty]);
    let has_shape = last.ty.enumeration().is_some() || last.ty.record().is_some();
    let ty = if has_shape && types().all(|ty| *ty == last.ty) {
        last.ty.clone()
    } else {
        Type::vector(types().map(Type::width).max().unwrap_or(1), types().all(Type::is_signed))
    };
    arms.retain(|(condition, _)| build::truth(condition) != Some(false));
    if let Some(at) = arms.iter().position(|(condition, _)| build::is_constant(condition)) {
        last = arms.swap_remove(at).1;
        arms.truncate(at);
    }
    if arms.is_empty() && matches!(last.node, Node::Constant(_)) && last.ty.width() == ty.width() {
        return Operand::of(ty, last.node);
    }
    // An arm that a parameter has ruled out drives nothing, whatever it is.
    let node =
        if arms.is_empty() { Node::Binary(ir::BinaryOp::Or, vec![last]) } else { Node::Choose(arms, last.into()) };
    Operand::of(ty, node)
}
