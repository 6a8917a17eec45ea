//! Procedural statements.

mod assertion;
mod assign;
mod block;
mod case;
mod loops;
mod target;
mod timing;

use fud3_sim_ir::{self as ir, Hold, Stmt};
use fud3_sim_verilog_syntax::ast::{self, ExprKind, StmtKind};
use fud3_source::Span;

pub(crate) use assertion::{Assertions, Control, Switch};

use crate::build;
use crate::elaborator::Elaborator;
use crate::error::Result;

impl<'a> Elaborator<'a> {
    pub fn stmt(&mut self, stmt: &'a ast::Stmt, out: &mut Vec<Stmt>) -> Result<()> {
        let span = stmt.span;
        match &stmt.kind {
            StmtKind::Null => Ok(()),
            StmtKind::Block(block) => self.block(block, span, out),
            StmtKind::Assign(assign) => self.assignment(assign, span, out),
            StmtKind::Expr(expr) => self.expression_statement(expr, out),
            StmtKind::If(it) => self.if_statement(it, span, out),
            StmtKind::Case(it) => self.case(it, span, out),
            StmtKind::For(it) => self.for_loop(it, span, out),
            StmtKind::Foreach(it) => self.foreach(it, span, out),
            StmtKind::While(condition, body) => self.while_loop(Some(condition), body, span, out),
            StmtKind::DoWhile(body, condition) => self.do_while(body, condition, span, out),
            StmtKind::Repeat(count, body) => self.repeat(count, span, out, |this, out| this.stmt(body, out)),
            StmtKind::Forever(body) => self.while_loop(None, body, span, out),
            StmtKind::Break => self.leave_round(true, span, out),
            StmtKind::Continue => self.leave_round(false, span, out),
            StmtKind::Return(value) => self.return_statement(value.as_ref(), span, out),
            StmtKind::Timed(timing, body) => self.timed(timing, body, span, out),
            StmtKind::Wait(condition, body) => self.wait(condition, body, out),
            StmtKind::WaitFork => self.frame.suspend(span).map(|()| out.push(Stmt::WaitFork)),
            StmtKind::DisableFork => self.frame.suspend(span).map(|()| out.push(Stmt::DisableFork)),
            StmtKind::Trigger(event) => self.trigger(event, out),
            StmtKind::NonblockingTrigger(timing, event) => self.nonblocking_trigger(timing.as_deref(), event, out),
            StmtKind::Disable(target) => self.disable(target, out),
            StmtKind::Force(sides) => self.hold(sides, Hold::Force, out),
            StmtKind::Release(target) => self.release(target, Hold::Force, out),
            StmtKind::ProceduralAssign(sides) => self.hold(sides, Hold::Assign, out),
            StmtKind::Deassign(target) => self.release(target, Hold::Assign, out),
            StmtKind::Assert(assert) => self.assertion(assert, span, out),
        }
    }

    /// The lowered form of a statement that may be absent.
    pub fn body(&mut self, stmt: impl Into<Option<&'a ast::Stmt>>) -> Result<Vec<Stmt>> {
        let mut body = Vec::new();
        stmt.into().map_or(Ok(()), |stmt| self.stmt(stmt, &mut body))?;
        Ok(body)
    }

    fn if_statement(&mut self, syntax: &'a ast::If, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        if let Some(qualifier) = self.checked(syntax.qualifier) {
            let tests = syntax.arms.iter().map(|(condition, _)| self.condition(condition)).collect::<Result<_>>()?;
            let tests = self.check_branches(qualifier, tests, syntax.otherwise.is_some(), span, out);
            return self.first_holding(&syntax.arms, tests, syntax.otherwise.as_ref(), out);
        }
        self.first_of(&syntax.arms, syntax.otherwise.as_ref(), out, |this, condition| this.condition(condition))
    }

    /// As [`first_of`](Self::first_of), given the test of each arm.
    fn first_holding<T>(
        &mut self,
        arms: &'a [(T, ast::Stmt)],
        tests: Vec<ir::Expr>,
        otherwise: Option<&'a ast::Stmt>,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let mut tests = tests.into_iter();
        self.first_of(arms, otherwise, out, |_, _| Ok(tests.next().expect("one for each arm")))
    }

    /// Runs the first arm whose test holds. As in Icarus, an arm that constants rule out is not elaborated: it may
    /// make sense only with other parameters.
    fn first_of<T>(
        &mut self,
        arms: &'a [(T, ast::Stmt)],
        mut otherwise: Option<&'a ast::Stmt>,
        out: &mut Vec<Stmt>,
        mut test: impl FnMut(&mut Self, &T) -> Result<ir::Expr>,
    ) -> Result<()> {
        let mut open = Vec::with_capacity(arms.len());
        for (head, arm) in arms {
            let condition = test(self, head)?;
            match build::truth(&condition) {
                Some(true) => {
                    otherwise = Some(arm);
                    break;
                }
                Some(false) => {}
                None => open.push((condition, self.body(arm)?)),
            }
        }
        build::branch(open, self.body(otherwise)?, out);
        Ok(())
    }

    fn expression_statement(&mut self, expr: &ast::Expr, out: &mut Vec<Stmt>) -> Result<()> {
        match &expr.kind {
            ExprKind::Step(op, target) => self.step(*op, target, out).map(drop),
            ExprKind::Call(call) => self.call_statement(call, expr.span, out),
            ExprKind::Name(_) | ExprKind::Scoped(..) | ExprKind::Member(..) => {
                self.call_statement(&ast::Call { callee: expr.clone(), args: Vec::new(), with: None }, expr.span, out)
            }
            _ => self.operand(expr).map(|operand| discard(operand.finish(), out)),
        }
    }
}

/// Keeps only the effects of an expression.
pub(crate) fn discard(value: ir::Expr, out: &mut Vec<Stmt>) {
    match value.kind {
        ir::ExprKind::After(before, rest) => {
            out.extend(before);
            discard(*rest, out);
        }
        _ if build::is_simple(&value) => {}
        _ => out.push(Stmt::Eval(value)),
    }
}
