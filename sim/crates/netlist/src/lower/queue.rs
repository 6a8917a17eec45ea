//! Queues in a test bench, whose fronts the scheduler has copied to rings of words.

use fud3_sim_ir::{Argument, BinaryOp, Builtin, Call, End, Expr, ExprKind, Place, PlaceKind, Stmt, UnaryOp, VarId};
use fud3_sim_passes::bench::QueueWords;

use super::{Lower, Lowering};
use crate::bench::QueueVars;
use crate::graph::Words;
use crate::kernel::Timing;
use crate::refusal::Refusal;

pub(super) fn is_queue_call(call: &Call<Builtin>) -> bool {
    matches!(call.callee, Builtin::Length | Builtin::Push(_) | Builtin::Pop(_))
}

impl<'a> Lowering<'a, '_> {
    fn queue(&self, var: VarId) -> Option<&'a QueueVars> {
        self.cx.bench?.queues.get(&var)
    }

    /// The queue that an expression is, if it has a ring.
    pub(super) fn queue_of(&self, expr: &Expr) -> Option<&'a QueueVars> {
        if let ExprKind::Var(var) = expr.kind { self.queue(var) } else { None }
    }

    pub(super) fn queue_call(&mut self, call: &Call<Builtin>) -> Lower<Words> {
        match (&call.callee, &call.arguments[..]) {
            (Builtin::Length, [Argument::In(subject)]) if let Some(queue) = self.queue_of(subject) => {
                self.value(&Expr::binary(BinaryOp::Add, count(queue), queue.hidden.to_expr()).slice(0, 32))
            }
            (Builtin::Push(End::Back), [Argument::Ref(place), Argument::In(item)]) => {
                let queue = self.changed_queue(place, call)?;
                let item = self.value(item)?;
                self.exit_unless(Expr::binary(
                    BinaryOp::Less,
                    count(queue),
                    Expr::number(64, QueueWords::CAPACITY.into()),
                ))?;
                self.assign(&queue.ring.clone().element(slot(queue.tail.to_expr())), &item, Timing::Now)?;
                self.step(&queue.tail)?;
                Ok(Words::new())
            }
            (Builtin::Pop(End::Front), [Argument::Ref(place)]) => {
                let queue = self.changed_queue(place, call)?;
                let item = self.queue_element(queue, &Expr::number(1, 0))?;
                self.step(&queue.head)?;
                Ok(item)
            }
            _ => Err(Refusal::call(call)),
        }
    }

    /// One that is not in the ring is for the scheduler.
    pub(super) fn queue_element(&mut self, queue: &QueueVars, index: &Expr) -> Lower<Words> {
        if !index.only_reads() || index.width() > 32 {
            return Err(Refusal::Other("computes an index of a queue by a call"));
        }
        let (_, is_known) = self.position(index)?;
        let is_unknown = self.cx.graph.not(is_known);
        self.exit_if(is_unknown)?;
        let at = Expr::binary(BinaryOp::Add, queue.head.to_expr(), index.clone().two_state().resize(64, false));
        for end in [&queue.tail, &queue.gap] {
            self.exit_unless(Expr::binary(BinaryOp::Less, at.clone(), end.to_expr()))?;
        }
        self.value(&queue.ring.to_expr().element(slot(at)))
    }

    fn changed_queue(&mut self, place: &Place, call: &Call<Builtin>) -> Lower<&'a QueueVars> {
        let PlaceKind::Var(var) = place.kind else { return Err(Refusal::call(call)) };
        let queue = self.queue(var).ok_or(Refusal::call(call))?;
        let is_heeded = self.is_heeded(var)?;
        self.exit_if(is_heeded)?;
        Ok(queue)
    }

    fn exit_unless(&mut self, condition: Expr) -> Lower<()> {
        let fails = self.condition(&Expr::unary(UnaryOp::Not, condition))?;
        self.exit_if(fails)
    }

    fn step(&mut self, counter: &Place) -> Lower<()> {
        let next = Expr::binary(BinaryOp::Add, counter.to_expr(), Expr::number(64, 1));
        self.whole_statement(&Stmt::Assign(counter.clone(), next))
    }
}

/// How many elements the ring holds.
fn count(queue: &QueueVars) -> Expr {
    Expr::binary(BinaryOp::Sub, queue.tail.to_expr(), queue.head.to_expr())
}

fn slot(counter: Expr) -> Expr {
    counter.slice(0, QueueWords::CAPACITY.ilog2())
}
