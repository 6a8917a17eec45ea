//! The system functions that ask about types: `$bits`, `$size` and their like (IEEE 1800-2017 20.6 and 20.7).

use fud3_sim_ir::{self as ir, BinaryOp, Builtin};
use fud3_sim_verilog_syntax::ast;

use super::SystemCall;
use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, error, unsupported};
use crate::expr::Operand;
use crate::types::{Packed, Range, Shape, Type};

/// The dimensions of a type, outermost first. One whose size is not fixed has no range.
fn dimensions(ty: &Type) -> Vec<Option<Range>> {
    let (first, element) = match ty {
        Type::Array(element, range) | Type::Packed(Packed { shape: Shape::Array(element, range), .. }) => {
            (Some(*range), element)
        }
        Type::Dynamic(element) | Type::Queue(element, _) | Type::Associative(element, _) => (None, element),
        Type::Packed(Packed { shape: Shape::Scalar, .. }) => return Vec::new(),
        Type::Packed(packed) => return vec![Some(packed.dimension().1)],
        Type::Text => return vec![None],
        _ => return Vec::new(),
    };
    std::iter::once(first).chain(dimensions(element)).collect()
}

impl Elaborator<'_> {
    pub(super) fn query_call(&mut self, call: SystemCall) -> Result<Option<Operand>> {
        let mut subject = || self.type_of(self.exactly::<1>(call)?[0]);
        let value = match call.name {
            "$is_signed" => {
                return subject().map(|ty| Some(Operand::bit(build::boolean(ty.is_signed() || ty.is_real()))));
            }
            "$timeunit" | "$timeprecision" => {
                let timescale = self.named_scope(call).map(|scope| self.within(scope, |this| this.timescale()))?;
                build::int(if call.name == "$timeunit" { timescale.unit } else { timescale.precision }.into())
            }
            "$bits" | "$sizeof" => self.bit_count(self.exactly::<1>(call)?[0])?,
            "$dimensions" => build::int(dimensions(&subject()?).len() as i64),
            "$unpacked_dimensions" => {
                build::int(std::iter::successors(subject()?.element(), |ty| ty.element()).count() as i64)
            }
            "$typename" => {
                let ty = subject()?;
                return Ok(Some(Operand::new(Type::Text, ir::Expr::text(ty.spelling(self.names)))));
            }
            "$isunbounded" => return subject().map(|_| Some(Operand::bit(build::boolean(false)))),
            "$size" | "$left" | "$right" | "$low" | "$high" | "$increment" => self.dimension_query(call)?,
            _ => return Ok(None),
        };
        Ok(Some(Operand::int(value)))
    }

    fn bit_count(&mut self, subject: &ast::Expr) -> Result<ir::Expr> {
        let ty = self.type_of(subject)?;
        let each = if ty.is_text() { Some(8) } else { ty.element().and_then(Type::bit_count) };
        match (ty.bit_count(), each) {
            (Some(count), _) => Ok(build::int(count as i64)),
            (None, Some(each)) => Ok(build::binary(BinaryOp::Mul, self.length(subject)?, build::int(each as i64))),
            (None, None) => error(subject.span, format!("a {ty} has no size in bits")),
        }
    }

    fn length(&mut self, subject: &ast::Expr) -> Result<ir::Expr> {
        let value = self.operand(subject)?.finish();
        Ok(self.builtin(ir::Type::INT, Builtin::Length, [value], subject.span))
    }

    fn dimension_query(&mut self, call: SystemCall) -> Result<ir::Expr> {
        let args = self.plain_arguments(call.name, call.args, 1..=2, call.span)?;
        let ty = self.type_of(args[0])?;
        let (mut before, mut arms) = (Vec::new(), Vec::new());
        let wanted = args.get(1).map_or(Ok(build::int(1)), |wanted| self.assigned(wanted, &Type::int()))?;
        let wanted = self.frame.shared(wanted, &mut before);
        let mut dimensions = dimensions(&ty);
        if dimensions.is_empty() && ty.is_packed() {
            dimensions.push(Some(Range::down_from(1)));
        }
        for (number, range) in (1..).zip(dimensions) {
            let is_wanted = build::binary(BinaryOp::Equal, wanted.clone(), build::int(number));
            let answer = match (range, call.name) {
                _ if build::truth(&is_wanted) == Some(false) => continue,
                (Some(range), name) => build::int(fixed_answer(name, range)),
                (None, _) if number > 1 => {
                    return error(call.span, "only the first dimension may be one whose size can change");
                }
                (None, "$size") => self.length(args[0])?,
                (None, name) if matches!(ty, Type::Associative(..)) => {
                    return unsupported(call.span, &format!("`{name}` of a {ty}"));
                }
                (None, "$left" | "$low") => build::int(0),
                (None, "$increment") => build::int(-1),
                (None, _) => build::binary(BinaryOp::Sub, self.length(args[0])?, build::int(1)),
            };
            arms.push((is_wanted, answer));
        }
        Ok(build::after(before, build::choose(arms, build::int(0))))
    }
}

fn fixed_answer(query: &str, range: Range) -> i64 {
    match query {
        "$left" => range.left.into(),
        "$right" => range.right.into(),
        "$low" => range.low().into(),
        "$high" => range.high().into(),
        "$increment" if range.ascends() => -1,
        "$increment" => 1,
        _ => range.len() as i64,
    }
}
