//! Streams whose length is known only as the design runs, since a queue or a string is part of them.
//!
//! Such a stream is a queue of single bits, from left to right.

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, End, Place, Stmt};
use fud3_sim_verilog_syntax::ast;
use fud3_source::Span;

use super::Operand;
use super::stream::{split, stream_width};
use crate::build;
use crate::elaborator::Elaborator;
use crate::error::Result;
use crate::types::Type;

/// Whether the number of its bits can change.
pub(super) fn is_open(ty: &Type) -> bool {
    ty.is_text() || ty.list_element().is_some()
}

fn queue_of_bits() -> Type {
    Type::Queue(Type::BIT.into(), None)
}

impl Elaborator<'_> {
    pub(super) fn open_stream(
        &mut self,
        stream: &ast::Stream,
        operands: Vec<Operand>,
        target: Option<&Type>,
        span: Span,
    ) -> Result<Operand> {
        let mut before = Vec::new();
        let mut bits = self.bit_queue(operands, span, &mut before)?;
        if stream.reversed {
            bits = self.reverse_slices(stream, &bits, End::Back, span, &mut before)?;
        }
        let ty = target.cloned().unwrap_or_else(queue_of_bits);
        let value = self.take_all(&bits, &ty, span, &mut before)?;
        Ok(Operand::new(ty, build::after(before, value)))
    }

    /// The first target without a fixed size takes all that the others leave.
    pub(super) fn open_unstream(
        &mut self,
        stream: &ast::Stream,
        targets: Vec<Operand>,
        source: Operand,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Result<Vec<(Operand, ir::Expr)>> {
        let mut bits = self.bit_queue(vec![source], span, out)?;
        if stream.reversed {
            bits = self.reverse_slices(stream, &bits, End::Front, span, out)?;
        }
        let fixed =
            |target: &Operand| if is_open(&target.ty) { Ok(0) } else { stream_width(&target.ty, span).map(i64::from) };
        let mut reserved = targets.iter().map(fixed).sum::<Result<i64>>()?;
        let mut values = Vec::new();
        for target in targets {
            reserved -= fixed(&target)?;
            let value = self.take(&bits, &target.ty, reserved, span, out)?;
            values.push((target, value));
        }
        Ok(values)
    }

    pub(super) fn bit_queue(&mut self, operands: Vec<Operand>, span: Span, out: &mut Vec<Stmt>) -> Result<Place> {
        let bits = self.frame.temporary(build::zero(queue_of_bits().lower()), out);
        operands.into_iter().try_for_each(|operand| self.append_bits(&bits, operand, span, out))?;
        Ok(bits)
    }

    fn append_bits(&mut self, bits: &Place, operand: Operand, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        let operand = if is_open(&operand.ty) { operand } else { Operand::unsigned(self.pack(operand, span, out)?) };
        let is_vector = operand.ty.is_packed();
        self.for_each_element(operand, span, out, |this, element, _, out| {
            if !is_vector {
                return this.append_bits(bits, element, span, out);
            }
            out.push(this.modify(Builtin::Push(End::Back), bits.clone(), [element.finish()], span));
            Ok(())
        })
    }

    /// Cuts slices from one end of a stream, and gives them in the opposite order.
    fn reverse_slices(
        &mut self,
        stream: &ast::Stream,
        bits: &Place,
        from: End,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Result<Place> {
        let size = build::int(self.slice_size(stream)?.into());
        let [reversed, slice] = [(); 2].map(|()| self.frame.temporary(build::zero(bits.ty.clone()), out));
        let to = if from == End::Back { End::Front } else { End::Back };
        let (has_room, has_bits) =
            (build::binary(BinaryOp::Less, self.count(&slice, span), size), self.exceeds(bits, 0, span));
        let cut = self.move_bit(bits, from, &slice, to, span);
        let lay = self.move_bit(&slice, to, &reversed, from, span);
        let mut round = Vec::new();
        self.push_while(build::binary(BinaryOp::And, has_room, has_bits.clone()), vec![cut], span, &mut round);
        let is_left = self.exceeds(&slice, 0, span);
        self.push_while(is_left, vec![lay], span, &mut round);
        self.push_while(has_bits, round, span, out);
        Ok(reversed)
    }

    fn move_bit(&mut self, source: &Place, from: End, target: &Place, to: End, span: Span) -> Stmt {
        let bit = self.changing(ir::Type::BIT, Builtin::Pop(from), source.clone(), [], span);
        self.modify(Builtin::Push(to), target.clone(), [bit], span)
    }

    fn count(&mut self, bits: &Place, span: Span) -> ir::Expr {
        self.builtin(ir::Type::INT, Builtin::Length, [bits.to_expr()], span)
    }

    fn exceeds(&mut self, bits: &Place, count: i64, span: Span) -> ir::Expr {
        build::binary(BinaryOp::Less, build::int(count), self.count(bits, span))
    }

    /// A value from the whole of a stream, with zeros where that is too short.
    pub(super) fn take_all(&mut self, bits: &Place, ty: &Type, span: Span, out: &mut Vec<Stmt>) -> Result<ir::Expr> {
        self.take(bits, ty, 0, span, out)
    }

    /// Takes a value off the front of a stream. A queue or a string takes all but the `reserved` bits.
    fn take(&mut self, bits: &Place, ty: &Type, reserved: i64, span: Span, out: &mut Vec<Stmt>) -> Result<ir::Expr> {
        if !is_open(ty) {
            let width = stream_width(ty, span)?;
            let value = self.frame.temporary(ir::Expr::number(width, 0), out);
            self.for_each_element(Operand::unsigned(value.to_expr()), span, out, |this, _, index, out| {
                let bit = this.changing(ir::Type::BIT, Builtin::Pop(End::Front), bits.clone(), [], span);
                out.push(Stmt::Assign(value.clone().select(index.finish(), 1), bit));
                Ok(())
            })?;
            return Ok(split(&value.to_expr(), ty));
        }
        let (value, mut round) = (self.frame.temporary(build::zero(ty.lower()), out), Vec::new());
        let element =
            self.take(bits, ty.list_element().unwrap_or(&Type::vector(8, false)), reserved, span, &mut round)?;
        round.push(if ty.is_text() {
            let character = self.builtin(ir::Type::Text, Builtin::TextFromBits, [element], span);
            Stmt::Assign(value.clone(), self.builtin(ir::Type::Text, Builtin::Join, [value.to_expr(), character], span))
        } else {
            self.modify(Builtin::Push(End::Back), value.clone(), [element], span)
        });
        let is_left = self.exceeds(bits, reserved, span);
        self.push_while(is_left, round, span, out);
        Ok(value.to_expr())
    }
}
