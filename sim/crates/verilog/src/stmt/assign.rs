//! Procedural assignments of every kind.

use fud3_sim_ir::{self as ir, Hold, Join, LocalId, Stmt};
use fud3_sim_verilog_syntax::ast::{self, AssignKind, BinaryOp, StepOp, Timing};
use fud3_source::Span;

use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, error, unsupported};
use crate::expr::Operand;
use crate::scope::Access;
use crate::types::Type;

impl Elaborator<'_> {
    pub(super) fn assignment(&mut self, assign: &ast::Assign, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        let ast::Assign { target, kind, timing, value } = assign;
        if let AssignKind::Compound(op) = kind {
            return self.update(*op, target, out, |this| this.operand(value)).map(drop);
        }
        let nonblocking = *kind == AssignKind::Nonblocking;
        let write = |this: &mut Self, operand: Operand, value, out: &mut Vec<Stmt>| {
            this.check_variable(&operand, target.span)?;
            if nonblocking {
                return this.nonblocking(operand, value, timing.as_ref(), span, out);
            }
            let Some(timing) = timing else { return this.assign(operand, value, target.span, out) };
            let value = this.frame.temporary(value, out).to_expr();
            this.timing(timing, span, out)?;
            this.assign(operand, value, target.span, out)
        };
        if Self::scatters(target) {
            if timing.is_some() && !nonblocking {
                return unsupported(span, "a timing control in an assignment to a pattern or a stream");
            }
            let source = self.operand(value)?;
            return self
                .scatter(target, source, out)?
                .into_iter()
                .try_for_each(|(it, value)| write(self, it, value, out));
        }
        let operand = if nonblocking { self.watching(|this| this.target(target)) } else { self.target(target) }?;
        if operand.ty == Type::Event {
            return unsupported(span, "assigning one event to another");
        }
        let source = self.operand_for(value, Some(&operand.ty))?;
        self.lint_enum(&source, &operand.ty, value.span);
        let value = self.convert(source, &operand.ty, value.span)?;
        write(self, operand, value, out)
    }

    pub(super) fn nonblocking(
        &mut self,
        mut target: Operand,
        value: ir::Expr,
        timing: Option<&Timing>,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        if target.access == Access::Automatic {
            return error(span, "an automatic variable cannot take a non-blocking assignment");
        }
        let delay = match timing {
            None => None,
            Some(Timing::Delay(delay)) => Some(Box::new(self.delay(delay)?)),
            Some(event) => {
                // A thread of its own waits for the event, with the value and the indices that it was given now.
                let first = self.frame.locals.len() as u32;
                self.pin(&mut target, out);
                let value = self.frame.temporary(value, out).to_expr();
                let mut branch = Vec::new();
                self.split_timing(event, span, out, &mut branch)?;
                self.nonblocking(target, value, None, span, &mut branch)?;
                out.push(Stmt::Fork(
                    vec![branch],
                    Join::None,
                    (first..self.frame.locals.len() as u32).map(LocalId).collect(),
                ));
                return Ok(());
            }
        };
        self.store(target.finish(), value, span, out, &mut |this, place, value| {
            this.note_assigned(&place, span);
            Ok(Stmt::NonBlocking { place, value, delay: delay.clone() })
        })
    }

    /// `target op= value`. Gives the target, which may be read again.
    fn update(
        &mut self,
        op: BinaryOp,
        syntax: &ast::Expr,
        out: &mut Vec<Stmt>,
        value: impl FnOnce(&mut Self) -> Result<Operand>,
    ) -> Result<Operand> {
        let target = self.pinned_target(syntax, out)?;
        let value = value(self)?;
        let result = self.binary(op, target.clone(), value, syntax.span)?;
        let result = self.convert(result, &target.ty, syntax.span)?;
        self.assign(target.clone(), result, syntax.span, out)?;
        Ok(target)
    }

    pub fn pinned_target(&mut self, syntax: &ast::Expr, out: &mut Vec<Stmt>) -> Result<Operand> {
        let before = self.frame.side_effects;
        let mut target = self.variable_target(syntax)?;
        if self.frame.side_effects != before {
            self.pin(&mut target, out);
        }
        Ok(target)
    }

    pub(super) fn step(&mut self, op: StepOp, target: &ast::Expr, out: &mut Vec<Stmt>) -> Result<Operand> {
        self.update(step_operator(op), target, out, |_| Ok(Operand::int(build::int(1))))
    }

    pub fn step_expression(&mut self, op: StepOp, syntax: &ast::Expr) -> Result<Operand> {
        let mut before = Vec::new();
        let mut result = self.pinned_target(syntax, &mut before)?;
        let (ty, target) = (result.ty.clone(), result.clone());
        if matches!(op, StepOp::PostIncrement | StepOp::PostDecrement) {
            result = Operand::new(ty.clone(), self.frame.temporary(result.finish(), &mut before).to_expr());
        }
        let stepped = self.binary(step_operator(op), target.clone(), Operand::int(build::int(1)), syntax.span)?;
        let stepped = self.convert(stepped, &ty, syntax.span)?;
        self.assign(target, stepped, syntax.span, &mut before)?;
        self.frame.side_effects += 1;
        Ok(Operand::new(ty, build::after(before, result.finish())))
    }

    pub fn assignment_expression(
        &mut self,
        op: Option<BinaryOp>,
        syntax: &ast::Expr,
        value: &ast::Expr,
    ) -> Result<Operand> {
        let mut before = Vec::new();
        let target = match op {
            Some(op) => self.update(op, syntax, &mut before, |this| this.operand(value))?,
            None => {
                let target = self.pinned_target(syntax, &mut before)?;
                let value = self.assigned(value, &target.ty)?;
                self.assign(target.clone(), value, syntax.span, &mut before)?;
                target
            }
        };
        self.frame.side_effects += 1;
        Ok(Operand::new(target.ty.clone(), build::after(before, target.finish())))
    }

    /// `force` or a procedural `assign`.
    pub(super) fn hold(&mut self, [target, value]: &[ast::Expr; 2], hold: Hold, out: &mut Vec<Stmt>) -> Result<()> {
        let (place, ty) = self.held_place(target, hold)?;
        out.push(Stmt::Force(place, self.watching(|this| this.assigned(value, &ty))?, hold));
        Ok(())
    }

    pub(super) fn release(&mut self, target: &ast::Expr, hold: Hold, out: &mut Vec<Stmt>) -> Result<()> {
        out.push(Stmt::Release(self.held_place(target, hold)?.0, hold));
        Ok(())
    }

    fn held_place(&mut self, syntax: &ast::Expr, hold: Hold) -> Result<(ir::Place, Type)> {
        self.frame.behaviour.effects = true;
        let target = self.watching(|this| this.target(syntax))?;
        if target.access == Access::Automatic {
            return error(syntax.span, "an automatic variable cannot be forced or continuously assigned");
        }
        if hold == Hold::Assign {
            self.check_variable(&target, syntax.span)?;
        }
        let ty = target.ty.clone();
        Ok((self.place(target, syntax.span)?, ty))
    }
}

fn step_operator(op: StepOp) -> BinaryOp {
    match op {
        StepOp::PreIncrement | StepOp::PostIncrement => BinaryOp::Add,
        StepOp::PreDecrement | StepOp::PostDecrement => BinaryOp::Sub,
    }
}
