//! Finds the threads that keep a clock's cycles from running in machine code alone.

use fud3_sim_ir::{
    Design, ExprKind, Node, Process, ProcessId, ProcessKind, Stmt, Trigger, Usage, VarId, Verification, walk,
};
use fud3_sim_passes::clocks::{FreeClock, free_clocks};

/// Each such thread, with the words that follow "this thread". One that only wakes a fixed few times is left out.
pub(super) fn busy(design: &Design) -> Vec<(ProcessId, String)> {
    let survey = Survey { design, clocks: free_clocks(design), suspends: design.routines_reaching(Stmt::is_timing) };
    let threads = (0..).map(ProcessId).zip(&design.processes).filter(|(_, it)| it.kind == ProcessKind::Thread);
    threads.filter_map(|(id, thread)| Some((id, survey.reason(thread)?))).collect()
}

struct Survey<'a> {
    design: &'a Design,
    clocks: Vec<VarId>,
    /// By routine.
    suspends: Vec<bool>,
}

impl Survey<'_> {
    fn reason(&self, thread: &Process) -> Option<String> {
        let design = self.design;
        let usage = Usage::of_process(design, thread);
        if let Some(&var) = usage.forced.first() {
            return Some(format!("forces `{}`, and everything is interpreted while that holds", design.var_path(var)));
        }
        // It sleeps until an assertion has something to say.
        if usage.waits.iter().any(|var| design.vars[var.index()].name == Verification::WAKE) {
            return None;
        }
        if FreeClock::of(&thread.body).is_some() {
            return None;
        }
        let tasks = usage.routines.iter().map(|routine| &design.routines[routine.index()].body);
        let mut reason = None;
        for body in [&thread.body].into_iter().chain(tasks) {
            walk(body, &mut |node| {
                if let (None, Node::Stmt(stmt)) = (&reason, node) {
                    reason = self.busy_loop(stmt);
                }
            });
        }
        reason
    }

    fn busy_loop(&self, stmt: &Stmt) -> Option<String> {
        let Stmt::While { body, location, .. } = stmt else { return None };
        let mut cause = None;
        walk(body, &mut |node| {
            if let (None, Node::Stmt(stmt)) = (&cause, node) {
                cause = self.wait(stmt);
            }
        });
        Some(format!("wakes {} in each round of the loop at {}", cause?, self.design.describe(*location)))
    }

    /// What a statement waits for, if that is not a clock.
    fn wait(&self, stmt: &Stmt) -> Option<String> {
        let is_clock = |it: &Trigger| matches!(it.value.kind, ExprKind::Var(var) if self.clocks.contains(&var));
        match stmt {
            Stmt::Delay(_) => Some("after a delay".to_owned()),
            Stmt::Await(triggers) if triggers.iter().any(is_clock) => None,
            Stmt::Await(_) | Stmt::Wait(_) => {
                let vars = Usage::of(self.design, [Node::Stmt(stmt)]).waits;
                let names: Vec<String> = vars.iter().map(|&var| format!("`{}`", self.design.var_path(var))).collect();
                Some(if names.is_empty() { "for a local".to_owned() } else { format!("for {}", names.join(" or ")) })
            }
            Stmt::Call(call) if self.suspends[call.callee.index()] => {
                let task = &self.design.routines[call.callee.index()];
                let is_own = |node| matches!(node, Node::Stmt(stmt) if stmt.is_timing() && self.wait(stmt).is_some());
                task.body
                    .iter()
                    .any(|stmt| Node::Stmt(stmt).any(&mut { is_own }))
                    .then(|| format!("within `{}`", task.name))
            }
            _ => None,
        }
    }
}
