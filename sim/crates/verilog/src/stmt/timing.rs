//! Delays, event controls, `wait` and named events.

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Edge, RealBinary, Stmt, Trigger};
use fud3_sim_verilog_syntax::ast::{self, EventTerm, Timing};
use fud3_source::Span;

use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::Operand;
use crate::frame::Mode;
use crate::types::{EVENT_WIDTH, Type};

impl<'a> Elaborator<'a> {
    pub(super) fn timed(
        &mut self,
        timing: &Timing,
        body: &'a ast::Stmt,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        if !matches!(timing, Timing::Implicit) {
            self.timing(timing, span, out)?;
            return self.stmt(body, out);
        }
        self.frame.suspend(span)?;
        let body = self.watching(|this| this.body(body))?;
        out.push(Stmt::Await(Trigger::changes_in(&body)));
        out.extend(body);
        Ok(())
    }

    pub(super) fn timing(&mut self, timing: &Timing, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        let mut waiting = Vec::new();
        self.split_timing(timing, span, out, &mut waiting)?;
        out.append(&mut waiting);
        Ok(())
    }

    /// Lowers a timing control as what is evaluated `now`, and the `waiting` itself.
    pub(super) fn split_timing(
        &mut self,
        timing: &Timing,
        span: Span,
        now: &mut Vec<Stmt>,
        waiting: &mut Vec<Stmt>,
    ) -> Result<()> {
        self.frame.suspend(span)?;
        waiting.push(match timing {
            Timing::Delay(delay) => Stmt::Delay(self.delay(delay)?),
            Timing::Event(terms) => Stmt::Await(self.triggers(terms)?),
            Timing::Implicit => return error(span, "`@*` must stand before a statement"),
            Timing::Repeat(count, terms) => {
                let (left, condition) = self.countdown(count, now)?;
                let body = vec![build::increment(&left, -1), Stmt::Await(self.triggers(terms)?)];
                Stmt::While { condition, body, location: self.location(span) }
            }
        });
        Ok(())
    }

    /// In ticks. A real delay is first rounded to the precision of its module.
    pub fn delay(&mut self, expr: &ast::Expr) -> Result<ir::Expr> {
        let (operand, timescale, span) = (self.operand(expr)?, self.timescale(), expr.span);
        let (count, exponent) = if operand.ty.is_real() {
            let steps = ir::Expr::real(10f64.powi((timescale.unit - timescale.precision).into()));
            (self.real(Builtin::RealBinary(RealBinary::Mul), [operand.finish(), steps], span), timescale.precision)
        } else {
            (operand, timescale.unit)
        };
        let count = self.rounded(count, span)?;
        let signed = count.ty.is_signed();
        let count = build::resize(count.finish(), 64, signed);
        Ok(build::binary(BinaryOp::Mul, count, ir::Expr::number(64, self.ticks_in(exponent))))
    }

    pub fn triggers(&mut self, terms: &[EventTerm]) -> Result<Vec<Trigger>> {
        self.watching(|this| terms.iter().map(|term| this.trigger_of(term)).collect())
    }

    fn trigger_of(&mut self, term: &EventTerm) -> Result<Trigger> {
        let operand = self.operand(&term.expr)?;
        let guard = term.iff.as_ref().map(|guard| self.condition(guard)).transpose()?;
        let edge = match term.edge {
            None if operand.ty != Type::Void => {
                return Ok(Trigger { edge: Edge::Change, value: operand.finish(), guard });
            }
            _ if !operand.ty.is_packed() => return error(term.expr.span, format!("a {} has no edges", operand.ty)),
            Some(ast::Edge::Pos) => Edge::Rise,
            Some(ast::Edge::Neg) => Edge::Fall,
            Some(ast::Edge::Both) | None => Edge::Change,
        };
        Ok(Trigger { edge, value: build::slice(operand.finish(), 0, 1), guard })
    }

    pub(super) fn wait(&mut self, condition: &ast::Expr, body: &'a ast::Stmt, out: &mut Vec<Stmt>) -> Result<()> {
        self.frame.suspend(condition.span)?;
        out.push(Stmt::Wait(self.watching(|this| this.condition(condition))?));
        self.stmt(body, out)
    }

    pub(super) fn trigger(&mut self, event: &ast::Expr, out: &mut Vec<Stmt>) -> Result<()> {
        let (target, value) = self.fired(event)?;
        self.assign(target, value, event.span, out)
    }

    pub(super) fn nonblocking_trigger(
        &mut self,
        timing: Option<&Timing>,
        event: &ast::Expr,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let (target, value) = self.fired(event)?;
        if timing.is_none() {
            return self.nonblocking(target, value, None, event.span, out);
        }
        // The counter is read when the wait is over, since it may have been triggered meanwhile.
        let (first, mut branch) = (self.frame.locals.len() as u32, Vec::new());
        timing.map(|timing| self.split_timing(timing, event.span, out, &mut branch)).transpose()?;
        self.nonblocking(target, value, None, event.span, &mut branch)?;
        let own = (first..self.frame.locals.len() as u32).map(ir::LocalId).collect();
        out.push(Stmt::Fork(vec![branch], ir::Join::None, own));
        Ok(())
    }

    /// An event, and its value once it has been triggered.
    fn fired(&mut self, event: &ast::Expr) -> Result<(Operand, ir::Expr)> {
        let target = self.watching(|this| this.target(event))?;
        if target.ty != Type::Event {
            return error(event.span, format!("only an event can be triggered, not a {}", target.ty));
        }
        self.frame.behaviour.effects = true;
        let count = build::binary(BinaryOp::Add, build::slice(target.clone().finish(), 0, 32), build::int(1));
        let value = match self.names.find("triggered") {
            Some(_) if self.frame.mode == Mode::Run => build::concat(vec![self.time_stamp(event.span), count]),
            _ => build::resize(count, EVENT_WIDTH, false),
        };
        Ok((target, value))
    }

    /// `event.triggered`.
    pub fn is_triggered(&mut self, event: ir::Expr, span: Span) -> ir::Expr {
        build::binary(BinaryOp::Equal, build::slice(event, 32, 64), self.time_stamp(span))
    }

    fn time_stamp(&mut self, span: Span) -> ir::Expr {
        build::binary(BinaryOp::Add, self.builtin(ir::Type::Bits(64), Builtin::Time, [], span), ir::Expr::number(64, 1))
    }
}
