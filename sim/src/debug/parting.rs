//! Finds where two runs of one design part.

use fud3_sim_ir::{Node, Process, ProcessKind, Stmt, Type, Usage, VarId};
use rustc_hash::FxHashSet;

use super::{Debugger, Radix, Reason};
use crate::{Error, Result};

/// A larger memory is not compared: what is read from it shows a difference soon enough.
const MAX_WORDS: usize = 256;

/// A signal that differs.
pub struct Difference {
    pub signal: String,
    pub ours: String,
    pub theirs: String,
}

impl Debugger {
    /// Takes both runs to the first cycle in which a signal that both have differs, and gives those signals: first
    /// the ones that logic does not compute from others. It gives none if either run ends before that.
    pub fn part_from(&mut self, other: &mut Self) -> Result<Vec<Difference>> {
        let shared = self.shared_signals(other);
        for cycle in 0.. {
            let reasons = [self.go_to(cycle)?.reason, other.go_to(cycle)?.reason];
            if reasons.contains(&Reason::Interrupted) {
                return Err(Error::new(format!("interrupted at cycle {cycle}")));
            }
            let mut differences = Vec::new();
            for (signal, ours, theirs) in &shared {
                if self.run.peek(*ours, &[])? != other.run.peek(*theirs, &[])? {
                    let ours = self.show(&self.names.term("", signal)?, Radix::Natural)?;
                    let theirs = other.show(&other.names.term("", signal)?, Radix::Natural)?;
                    differences.push(Difference { signal: signal.clone(), ours, theirs });
                }
            }
            if !differences.is_empty() || reasons.iter().any(|reason| *reason != Reason::Arrived) {
                return Ok(differences);
            }
        }
        unreachable!("a run has fewer cycles")
    }

    /// What a run is only told at the start, such as a plusarg, is left out: that it differs is no news.
    fn shared_signals(&self, other: &Self) -> Vec<(String, VarId, VarId)> {
        let design = self.names.design();
        let mut computed = FxHashSet::default();
        let mut written = FxHashSet::default();
        for process in &design.processes {
            let writes = Usage::of_process(design, process).writes;
            computed.extend(writes.iter().filter(|_| process.kind.is_logic()).copied());
            written.extend(writes.into_iter().filter(|_| !runs_only_at_the_start(process)));
        }
        let mut shared = Vec::new();
        for var in written {
            let path = design.var_path(var);
            let ty = &design.vars[var.index()].ty;
            if let Ok(theirs) = other.names.var(&path)
                && is_compared(ty)
                && other.names.design().vars[theirs.index()].ty == *ty
            {
                shared.push((path, var, theirs));
            }
        }
        shared.sort_by_key(|(_, var, _)| (computed.contains(var), *var));
        shared
    }
}

/// A bench keeps what it expects in queues. Handles are left out, since equal ones say nothing of their objects.
fn is_compared(ty: &Type) -> bool {
    match ty {
        Type::List(_) | Type::Tuple(_) => !ty.has_handles(),
        _ => ty.words().is_some_and(|words| words <= MAX_WORDS),
    }
}

fn runs_only_at_the_start(process: &Process) -> bool {
    let may_wait = &mut |node| matches!(node, Node::Stmt(stmt) if stmt.is_timing() || matches!(stmt, Stmt::Call(_)));
    process.kind == ProcessKind::Thread && !process.body.iter().any(|stmt| Node::Stmt(stmt).any(may_wait))
}
