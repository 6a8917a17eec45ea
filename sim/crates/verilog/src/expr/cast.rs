//! Casts to a type, a size or a sign (IEEE 1800-2017 6.24).

use fud3_sim_verilog_syntax::ast;

use super::Operand;
use crate::declare::check_width;
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::types::Type;

impl Elaborator<'_> {
    pub(super) fn cast(&mut self, target: &ast::Expr, value: &ast::Expr) -> Result<Operand> {
        let Some(ty) = self.as_type(target)? else { return self.size_cast(target, value) };
        if ty == Type::Void {
            return self.operand(value);
        }
        let operand = self.operand_for(value, Some(&ty))?;
        let is_assignable = match (operand.ty.element(), ty.element()) {
            (Some(from), Some(to)) => from.is_stored_like(to),
            _ => operand.ty.is_stored_like(&ty) || !(operand.ty.is_aggregate() || ty.is_aggregate()),
        };
        let converted = if is_assignable {
            self.convert(operand, &ty, value.span)?
        } else {
            self.bit_stream_cast(operand, &ty, value.span)?
        };
        Ok(Operand::new(ty, converted))
    }

    fn size_cast(&mut self, size: &ast::Expr, value: &ast::Expr) -> Result<Operand> {
        let width = match self.constant_integer(size)? {
            width @ 1.. => check_width(width as u64, size.span)?,
            width => return error(size.span, format!("a value cannot be cast to {width} bits")),
        };
        let operand = self.integral(value)?;
        Ok(Operand::new(Type::vector(width, operand.ty.is_signed()), operand.assigned(width)))
    }

    pub fn sign_cast(&mut self, signed: bool, value: &ast::Expr) -> Result<Operand> {
        let operand = self.integral(value)?;
        Ok(Operand::new(Type::vector(operand.ty.width(), signed), operand.finish()))
    }
}
