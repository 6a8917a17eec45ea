//! What each primitive operation computes.

use fud3_sim_ir::{BinaryOp, Expr, UnaryOp};
use fud3_sim_link::structural::gates::{self, and, binary, concat, not, resize, sign, unary};

use super::Emitter;
use super::term::Operand;
use crate::primitive::Primitive::{self, *};

impl Emitter<'_> {
    /// The result has a width of one at least.
    pub(super) fn primitive(&mut self, primitive: Primitive, operands: Vec<Operand>, width: u32) -> Expr {
        if primitive == Cat {
            return concat(operands.into_iter().filter_map(|part| part.value).collect());
        }
        let mut operands = operands.into_iter();
        let [a, b] = [(); 2].map(|()| operands.next().unwrap_or(Operand { value: None, signed: false }));
        let signed = a.signed;
        let own = a.width();
        let common = a.width().max(b.width()).max(1);
        let either = |unsigned, with_sign| if signed { with_sign } else { unsigned };
        match primitive {
            Add => binary(BinaryOp::Add, a.to(width), b.to(width)),
            Sub => binary(BinaryOp::Sub, a.to(width), b.to(width)),
            Mul => binary(BinaryOp::Mul, a.to(width), b.to(width)),
            And => binary(BinaryOp::And, a.to(width), b.to(width)),
            Or => binary(BinaryOp::Or, a.to(width), b.to(width)),
            Xor => binary(BinaryOp::Xor, a.to(width), b.to(width)),
            Div if signed && common < width => self.signed_quotient(a.to(common), b.to(common)),
            Div => {
                resize(binary(either(BinaryOp::Div, BinaryOp::SignedDiv), a.to(common), b.to(common)), width, signed)
            }
            Rem => {
                resize(binary(either(BinaryOp::Rem, BinaryOp::SignedRem), a.to(common), b.to(common)), width, signed)
            }
            Lt => gates::less(a.to(common), b.to(common), signed),
            Gt => gates::less(b.to(common), a.to(common), signed),
            Geq => not(gates::less(a.to(common), b.to(common), signed)),
            Leq => not(gates::less(b.to(common), a.to(common), signed)),
            Eq => gates::equal(a.to(common), b.to(common)),
            Neq => not(gates::equal(a.to(common), b.to(common))),
            Pad(_) | AsUInt | AsSInt | Cvt | Tail(_) | Cat => a.to(width),
            Shl(amount) => concat(a.value.into_iter().chain((amount > 0).then(|| gates::zero(amount))).collect()),
            Shr { amount, .. } => a.field(amount.min(own), width),
            Dshl => binary(BinaryOp::ShiftLeft, a.to(width), b.whole()),
            Dshr => binary(either(BinaryOp::ShiftRight, BinaryOp::SignedShiftRight), a.to(width), b.whole()),
            Neg => unary(UnaryOp::Negate, a.to(width)),
            Not => not(a.to(width)),
            Andr => a.value.map_or(gates::bit(true), |value| unary(UnaryOp::All, value)),
            Orr => unary(UnaryOp::Any, a.whole()),
            Xorr => unary(UnaryOp::Parity, a.whole()),
            Bits { low, .. } => a.field(low, width),
            Head(_) => a.field(own - width, width),
        }
    }

    /// It has one bit more than its operands, for the least number over -1. Dividing at their own width lets two
    /// 64-bit values be divided by the machine.
    fn signed_quotient(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        let dividend = self.wiring.share(dividend);
        let divisor = self.wiring.share(divisor);
        let quotient = self.wiring.share(binary(BinaryOp::SignedDiv, dividend.clone(), divisor.clone()));
        let is_negative = and(sign(quotient.clone()), not(and(sign(dividend), sign(divisor))));
        concat(vec![is_negative, quotient])
    }
}
