//! What may wait, and what must (IEEE 1800-2017 9.2 and 13.4).

use fud3_source::Span;
use rustc_hash::FxHashMap;

use crate::error::{Report, Rule};
use crate::typed::{
    BodyId, Design, Expr, ExprKind, Join, Node, ProcedureKind, ProcessKind, Sink, Stmt, StmtKind, SubroutineId,
    SystemCall, Timing,
};
use fud3_sim_ir::{Builtin, Severity};

/// What to look for in a statement, and in the tasks that it calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sought {
    /// What makes the process itself wait.
    Waiting,
    /// That, or what starts another thread or deals with one.
    Threads,
    /// What may keep a process from going round for ever at one time: waiting, or the end of the run.
    Progress,
}

pub(super) struct Waits<'d> {
    design: &'d Design,
    tasks: FxHashMap<(BodyId, SubroutineId, Sought), bool>,
}

impl<'d> Waits<'d> {
    pub fn new(design: &'d Design) -> Self {
        Self { design, tasks: FxHashMap::default() }
    }

    pub fn check(&mut self, id: BodyId, report: &Report) {
        let body = &self.design[id];
        for function in body.subroutines.iter().filter(|subroutine| !subroutine.is_task) {
            if let Some(span) = self.find(id, &function.body, Sought::Waiting) {
                report.error(Rule::Timing.at(span, "a function cannot wait"));
            }
        }
        for process in body.processes() {
            if let ProcessKind::Procedure(kind, stmt) = &process.kind
                && let Some((span, message)) = self.mistake(id, *kind, stmt, process.span)
            {
                report.error(Rule::Timing.at(span, message));
            }
        }
    }

    fn mistake(&mut self, id: BodyId, kind: ProcedureKind, stmt: &Stmt, whole: Span) -> Option<(Span, &'static str)> {
        let (stmt, sought, message) = match (kind, &stmt.kind) {
            (ProcedureKind::Initial, _) | (_, StmtKind::Invalid(_)) => return None,
            (ProcedureKind::Always, _) => {
                let message = "this `always` never waits, so time could never pass";
                return self.find(id, stmt, Sought::Progress).is_none().then_some((whole, message));
            }
            (ProcedureKind::AlwaysFf, StmtKind::Timed(timing, body)) if matches!(**timing, Timing::Event(_)) => {
                (&**body, Sought::Waiting, "`always_ff` cannot wait for anything but its own event control")
            }
            (ProcedureKind::AlwaysFf, _) => {
                return Some((whole, "`always_ff` must start with an event control, such as `@(posedge clk)`"));
            }
            (ProcedureKind::AlwaysComb, _) => (stmt, Sought::Threads, "`always_comb` cannot wait"),
            (ProcedureKind::AlwaysLatch, _) => (stmt, Sought::Threads, "`always_latch` cannot wait"),
            (ProcedureKind::Final, _) => (stmt, Sought::Threads, "a `final` block cannot wait"),
        };
        self.find(id, stmt, sought).map(|span| (span, message))
    }

    /// The first statement that has what is sought.
    fn find(&mut self, id: BodyId, stmt: &Stmt, sought: Sought) -> Option<Span> {
        let is_found = match &stmt.kind {
            StmtKind::RuledOut(_) => return None,
            StmtKind::Invalid(_) => sought == Sought::Progress,
            StmtKind::Timed(..) | StmtKind::Wait(..) | StmtKind::WaitFork => true,
            StmtKind::Assign(assign) => match assign.timing {
                Some(_) if !assign.is_nonblocking => true,
                Some(Timing::Event(_) | Timing::Repeat(..)) => sought == Sought::Threads,
                _ => false,
            },
            StmtKind::Trigger(trigger) => trigger.timing.is_some() && sought == Sought::Threads,
            StmtKind::Concurrent(assertion) => {
                return (assertion.directive == crate::typed::Directive::Expect).then_some(stmt.span);
            }
            StmtKind::DisableFork => sought == Sought::Threads,
            StmtKind::Block(block) => match (block.join, sought) {
                (None, _) => false,
                (Some(Join::None), Sought::Waiting | Sought::Progress) => return None,
                (Some(_), _) => sought != Sought::Progress,
            },
            StmtKind::Expr(call) => self.is_in_call(id, call, sought),
            _ => false,
        };
        let mut found = is_found.then_some(stmt.span);
        Node::Stmt(stmt).for_each_child(&mut |child| {
            if let (None, Node::Stmt(inner)) = (found, child) {
                found = self.find(id, inner, sought);
            }
        });
        found
    }

    fn is_in_call(&mut self, from: BodyId, call: &Expr, sought: Sought) -> bool {
        let subroutine = match &call.kind {
            ExprKind::Call(call) => call.subroutine,
            // Which method runs is known only in the run.
            ExprKind::Object(object) => return sought == Sought::Progress && object.call().is_some(),
            ExprKind::Builtin(callee, _) => {
                return sought == Sought::Progress && matches!(**callee, Builtin::Finish | Builtin::Stop);
            }
            ExprKind::System(call) if let SystemCall::Print(print) = &**call => {
                return sought == Sought::Progress && matches!(print.sink, Sink::Report(Severity::Fatal));
            }
            _ => return false,
        };
        let design = self.design;
        let id = subroutine.route.map_or(from, |route| design[route].body);
        // After an error that stops the check, a body may lack its subroutines.
        let Some(callee) = design[id].subroutines.get(subroutine.id.index()) else { return sought == Sought::Progress };
        // C may wait in an exported task, or end the run.
        if callee.import.is_some() {
            return sought == Sought::Progress && callee.is_task;
        }
        let key = (id, subroutine.id, sought);
        if let Some(&is_found) = self.tasks.get(&key) {
            return is_found;
        }
        self.tasks.insert(key, false);
        let is_found = (callee.is_task || sought == Sought::Progress) && self.find(id, &callee.body, sought).is_some();
        self.tasks.insert(key, is_found);
        is_found
    }
}
