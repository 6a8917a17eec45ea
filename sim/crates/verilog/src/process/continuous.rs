//! Continuous assignments and gates.

use fud3_sim_ir::{self as ir, BinaryOp, ProcessKind, Stmt, UnaryOp};
use fud3_sim_verilog_syntax::ast::{self, Direction, GateKind, NetKind};
use fud3_source::Span;

use super::Origin;
use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, unsupported};
use crate::expr::Operand;
use crate::hierarchy::{Share, share_of};
use crate::scope::VariableSyntax;
use crate::types::Type;

impl Elaborator<'_> {
    /// Adds a combinational process that drives something.
    pub fn continuous(
        &mut self,
        span: Span,
        lower: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<()>,
    ) -> Result<()> {
        self.add_process(span, |this| {
            let mut body = Vec::with_capacity(1);
            lower(this, &mut body)?;
            Ok((Origin::Continuous, ProcessKind::Comb, body))
        })
    }

    /// The value in `wire a = b;`, if the declaration has one.
    pub(super) fn net_assignment(&mut self, slot: usize, syntax: &VariableSyntax) -> Result<()> {
        let is_default = syntax.direction == Some(Direction::Input) && syntax.port_type.is_none();
        let (Some(_), Some(value), false) = (syntax.net, &syntax.declarator.init, is_default) else { return Ok(()) };
        let span = syntax.declarator.name.span;
        self.continuous(span, |this, out| {
            let target = this.slot_operand(slot)?;
            let value = this.driven_value(value, &target.ty)?;
            this.drive(target, value, &[], span, out)
        })
    }

    pub(super) fn continuous_assignment(
        &mut self,
        target: &ast::Expr,
        value: &ast::Expr,
        delays: &[ast::Expr],
    ) -> Result<()> {
        self.continuous(target.span, |this, out| {
            if Self::scatters(target) {
                let source = this.operand(value)?;
                let parts = this.scatter(target, source, out)?;
                return parts
                    .into_iter()
                    .try_for_each(|(part, value)| this.drive(part, value, delays, target.span, out));
            }
            let operand = this.target(target)?;
            this.lint_driven_net(&operand, target.span);
            let value = this.driven_value(value, &operand.ty)?;
            this.drive(operand, value, delays, target.span, out)
        })
    }

    /// The value of a driver, which may not switch off.
    pub fn driven_value(&mut self, value: &ast::Expr, ty: &Type) -> Result<ir::Expr> {
        let operand = self.operand_for(value, Some(ty))?;
        if operand.sometimes_floats() {
            return unsupported(value.span, "a tri-state driver (one that is Z under some condition)");
        }
        self.convert(operand, ty, value.span)
    }

    pub fn drive_from(&mut self, target: &ast::Expr, source: Operand, out: &mut Vec<Stmt>) -> Result<()> {
        let parts = self.scatter(target, source, out)?;
        parts.into_iter().try_for_each(|(part, value)| self.drive(part, value, &[], target.span, out))
    }

    /// Assigns after the driver's own delays, and those of the net.
    pub fn drive(
        &mut self,
        target: Operand,
        value: ir::Expr,
        delays: &[ast::Expr],
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let target = target.finish();
        if let ir::ExprKind::Var(var) = target.kind
            && matches!(self.wiring[var.index()].net, Some(NetKind::Supply0 | NetKind::Supply1))
        {
            // A supply overrides any other driver.
            return Ok(());
        }
        self.store(target, value, span, out, &mut |this, place, value| {
            let mut delay = this.transition_delay(delays, &value)?;
            let mut declared = None;
            place.for_each_var(&mut |var| declared = declared.or(this.wiring[var.index()].delays));
            if let Some((delays, scope)) = declared {
                let more = this.within(scope, |this| this.transition_delay(delays, &value))?;
                delay = delay.into_iter().chain(more).reduce(|a, b| build::binary(BinaryOp::Add, a, b));
            }
            Ok(match delay {
                Some(delay) if build::truth(&delay) != Some(false) => {
                    Stmt::Inertial { place, value, delay: delay.into() }
                }
                _ => Stmt::Assign(place, value),
            })
        })
    }

    /// The second delay is for a change to zero. Nothing here turns off, so the third is never used.
    fn transition_delay(&mut self, delays: &[ast::Expr], value: &ir::Expr) -> Result<Option<ir::Expr>> {
        match delays {
            [] => Ok(None),
            [rise, fall, ..] if value.width() > 0 => {
                let rises = build::unary(UnaryOp::Any, value.clone());
                Ok(Some(build::choose([(rises, self.delay(rise)?)], self.delay(fall)?)))
            }
            [only, ..] => self.delay(only).map(Some),
        }
    }

    pub(super) fn gate(&mut self, gates: &ast::Gates, gate: &ast::Gate) -> Result<()> {
        let (_, count) = self.copies(gate.name.map_or(gate.span, |name| name.span), &gate.dimensions)?;
        let (op, inverts) = match gates.kind {
            GateKind::And | GateKind::Buf => (BinaryOp::And, false),
            GateKind::Nand | GateKind::Not => (BinaryOp::And, true),
            GateKind::Or => (BinaryOp::Or, false),
            GateKind::Nor => (BinaryOp::Or, true),
            GateKind::Xor => (BinaryOp::Xor, false),
            GateKind::Xnor => (BinaryOp::Xor, true),
        };
        let is_buffer = matches!(gates.kind, GateKind::Buf | GateKind::Not);
        let (outputs, inputs) = gate.terminals.split_at(if is_buffer { gate.terminals.len() - 1 } else { 1 });
        for (position, output) in (0..count).flat_map(|position| outputs.iter().map(move |output| (position, output))) {
            let share = Share { position, count };
            self.continuous(gate.span, |this, out| {
                let inputs = inputs.iter().map(|input| this.gate_input(input, share)).collect::<Result<_>>()?;
                let value = build::chain(op, inputs);
                let value = Operand::bit(if inverts { build::not(value) } else { value });
                let target = share_of(this.target(output)?, &Type::BIT, share, output.span)?;
                let value = this.convert(value, &target.ty, output.span)?;
                this.drive(target, value, &gates.delays, output.span, out)
            })?;
        }
        Ok(())
    }

    fn gate_input(&mut self, input: &ast::Expr, share: Share) -> Result<ir::Expr> {
        let part = share_of(self.operand(input)?, &Type::BIT, share, input.span)?;
        self.convert(part, &Type::BIT, input.span)
    }
}
