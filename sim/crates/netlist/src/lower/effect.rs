//! Printing, failing and finishing. A kernel only notes that it reached one and what it read; the interpreter
//! then runs the statement itself.

use std::sync::Arc;

use fud3_sim_ir::foreign::Import;
use fud3_sim_ir::{Builtin, Call, Expr, ExprKind, LocalId, Node, NodeMut, ProcessId, Stmt, Type};
use serde::{Deserialize, Serialize};

use super::{FAILED, Lower, Lowering};
use crate::action::Write;
use crate::graph::{NodeId, Slot};
use crate::refusal::Refusal;
use crate::scratch::{STATUS, Status};

/// A statement with an effect, and where a kernel leaves what it needs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EffectSite {
    pub process: ProcessId,
    pub stmt: Arc<Stmt>,
    /// Whether the later effects of its process are void once it is reached.
    pub ends_process: bool,
    /// The scratch word that is set when the statement is reached.
    pub reached: u32,
    /// For each of the statement's locals, its first scratch word and its type.
    pub locals: Vec<(u32, Type)>,
}

/// Whether a kernel can compute it, going by its types.
fn is_computable(expr: &Expr) -> bool {
    let foreign = |expr: &Expr| expr.ty.words().is_none() || matches!(expr.kind, ExprKind::Builtin(_));
    expr.ty.width().is_some() && !Node::Expr(expr).any(&mut |node| matches!(node, Node::Expr(expr) if foreign(expr)))
}

impl Lowering<'_, '_> {
    pub(super) fn effect(&mut self, statement: &Stmt, call: &Call<Builtin>) -> Lower<()> {
        let builtin = &call.callee;
        if matches!(builtin, Builtin::Doubt(_)) {
            return Ok(());
        }
        if self.cx.bench.is_some() && !matches!(builtin, Builtin::Print { .. } | Builtin::Flush) {
            return Err(Refusal::call(call));
        }
        let is_one_way = self.cx.calls && builtin.import().is_some_and(Import::is_one_way);
        if !builtin.is_output() && !is_one_way {
            return Err(Refusal::call(call));
        }
        if !self.clocked {
            return if builtin.is_failure() {
                self.set_flag(FAILED, true)
            } else {
                Err(Refusal::call_without_clock(call))
            };
        }
        let Stmt::Eval(mut call) = statement.clone() else { unreachable!("only an evaluation has a builtin") };

        let mut locals = Vec::new();
        self.capture_operands(&mut call, &mut locals)?;
        let reached = self.cx.scratch.allocate(1);
        let set = self.cx.graph.flag(true);
        self.note(reached, set);
        let status = self.cx.graph.constant(Status::Effects as u64, Status::WIDTH);
        self.note(STATUS, status);
        let process = self.process;
        let stmt = Arc::new(Stmt::Eval(call));
        let ends_process = builtin.ends_process();
        self.effects.push(EffectSite { process, stmt, ends_process, reached, locals });
        if ends_process { self.leave(None) } else { Ok(()) }
    }

    fn note(&mut self, word: u32, value: NodeId) {
        self.actions.push(Write::word(&mut self.cx.graph, Slot::Scratch(word), value).into());
    }

    fn capture_operands(&mut self, expr: &mut Expr, locals: &mut Vec<(u32, Type)>) -> Lower<()> {
        let mut result = Ok(());
        NodeMut::Expr(expr).for_each_child(&mut |child| {
            result = result.and_then(|()| match child {
                NodeMut::Expr(operand) => self.capture(operand, locals),
                _ => Err(Refusal::Other("prints something that assigns")),
            });
        });
        result
    }

    /// Replaces each part that reads the design's bits with a local that the kernel fills in.
    fn capture(&mut self, expr: &mut Expr, locals: &mut Vec<(u32, Type)>) -> Lower<()> {
        match &expr.kind {
            ExprKind::Const(_) => Ok(()),
            _ if is_computable(expr) => {
                let value = self.value(expr)?;
                let first = self.cx.scratch.allocate(value.len() as u32);
                (first..).zip(value).for_each(|(word, value)| self.note(word, value));
                locals.push((first, expr.ty.clone()));
                expr.kind = ExprKind::Local(LocalId(locals.len() as u32 - 1));
                Ok(())
            }
            ExprKind::Var(_) if self.queue_of(expr).is_some() => Err(Refusal::Other("prints from a queue")),
            // No kernel writes such a variable, so it can be read later.
            ExprKind::Var(_) if expr.ty.words().is_none() => Ok(()),
            ExprKind::Var(_) => Err(Refusal::Other("prints a whole array")),
            ExprKind::Local(_) | ExprKind::Call(_) => {
                Err(Refusal::Other("prints a string, a real or an array that it computes"))
            }
            ExprKind::Builtin(call)
                if !call.callee.is_pure() && !matches!(call.callee, Builtin::Time | Builtin::Format(_)) =>
            {
                Err(Refusal::call(call))
            }
            _ => self.capture_operands(expr, locals),
        }
    }
}
