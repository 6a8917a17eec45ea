//! Finds the processes that a thread may trigger with a pulse, by undoing a write before it next waits. A kernel
//! looks at its signals only when every thread is waiting, so it would miss that.

use std::collections::BTreeSet;

use fud3_sim_ir::{Design, ExprKind, Node, Process, ProcessKind, RoutineId, Stmt, Trigger, Usage, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::deep;

pub(crate) struct Pulses<'a> {
    design: &'a Design,
    /// The variables whose edges some process takes directly.
    signals: FxHashSet<VarId>,
    routines: FxHashMap<RoutineId, Writes>,
    pulsed: FxHashSet<VarId>,
}

/// The signals that some statements may write before they first wait, and after they last do.
#[derive(Clone, Default)]
struct Writes {
    first: BTreeSet<VarId>,
    last: BTreeSet<VarId>,
    always_waits: bool,
}

impl<'a> Pulses<'a> {
    pub fn new(design: &'a Design) -> Self {
        let (routines, pulsed) = Default::default();
        let mut this = Self { design, signals: design.processes.iter().flat_map(signals).collect(), routines, pulsed };
        for thread in design.processes.iter().filter(|process| process.kind == ProcessKind::Thread) {
            this.after_start(&thread.body);
        }
        this
    }

    pub fn reach(&self, process: &Process) -> bool {
        signals(process).any(|var| self.pulsed.contains(&var))
    }

    /// What a thread does before it can have waited, it does at time 0, which is always interpreted.
    fn after_start(&mut self, body: &[Stmt]) {
        let mut may_wait = |node| matches!(node, Node::Stmt(stmt) if stmt.is_timing() || matches!(stmt, Stmt::Call(_)));
        match &body[body.iter().take_while(|stmt| !Node::Stmt(stmt).any(&mut may_wait)).count()..] {
            [Stmt::Block(_, body)] => self.after_start(body),
            rest => _ = self.body(rest),
        }
    }

    fn body(&mut self, body: &[Stmt]) -> Writes {
        body.iter().fold(Writes::default(), |mut before, stmt| {
            let mut next = deep(|| self.stmt(stmt));
            self.pulsed.extend(before.last.intersection(&next.first));
            before.first.extend(next.first.iter().filter(|_| !before.always_waits));
            next.last.extend(before.last.iter().filter(|_| !next.always_waits));
            Writes { first: before.first, last: next.last, always_waits: before.always_waits || next.always_waits }
        })
    }

    fn stmt(&mut self, stmt: &Stmt) -> Writes {
        match stmt {
            Stmt::Delay(_) | Stmt::Await(_) => Writes { always_waits: true, ..Writes::default() },
            Stmt::NonBlocking { .. } | Stmt::Inertial { .. } => Writes::default(),
            Stmt::Block(_, body) => self.body(body),
            Stmt::If { arms, otherwise } => self.any(arms.iter().map(|(_, body)| body).chain([otherwise])),
            Stmt::Case { arms, otherwise, .. } => self.any(arms.iter().map(|(_, body)| body).chain([otherwise])),
            Stmt::Fork(branches, ..) => self.any(branches.iter()),
            // A loop that waits is taken to run, as `repeat (5) @(posedge clk);` does.
            Stmt::While { body, .. } => {
                let round = self.body(body);
                self.pulsed.extend(round.last.intersection(&round.first));
                round
            }
            Stmt::Call(call) => self.routine(call.callee),
            _ => {
                let written = Usage::of(self.design, [Node::Stmt(stmt)]).writes;
                let written: BTreeSet<VarId> = written.into_iter().filter(|var| self.signals.contains(var)).collect();
                Writes { first: written.clone(), last: written, always_waits: matches!(stmt, Stmt::Wait(_)) }
            }
        }
    }

    fn any<'b>(&mut self, bodies: impl Iterator<Item = &'b Vec<Stmt>>) -> Writes {
        bodies.fold(Writes { always_waits: true, ..Writes::default() }, |mut all, body| {
            let one = self.body(body);
            all.first.extend(one.first);
            all.last.extend(one.last);
            Writes { always_waits: all.always_waits && one.always_waits, ..all }
        })
    }

    fn routine(&mut self, id: RoutineId) -> Writes {
        if let Some(known) = self.routines.get(&id) {
            return known.clone();
        }
        // This is what a call of itself finds.
        self.routines.insert(id, Writes::default());
        let writes = self.body(&self.design.routines[id.index()].body);
        self.routines.insert(id, writes.clone());
        writes
    }
}

/// The edges of anything more than a variable or its slice are looked for only once logic has settled.
fn signals(process: &Process) -> impl Iterator<Item = VarId> {
    let triggers: &[Trigger] = if let ProcessKind::Clocked(triggers) = &process.kind { triggers } else { &[] };
    triggers.iter().filter_map(|trigger| {
        let whole = if let ExprKind::Slice(whole, _) = &trigger.value.kind { whole } else { &trigger.value };
        if let ExprKind::Var(var) = whole.kind { Some(var) } else { None }
    })
}
