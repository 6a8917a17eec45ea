//! Finds the threads of a design, and the places at which each waits for a clock again and again.

use fud3_sim_ir::{
    Argument, Call, Design, Expr, ExprKind, Node, ProcessId, ProcessKind, RoutineId, Stmt, Trigger, VarId,
};

/// A directed test may call one task from thousands of places, and spend a few cycles at each.
const MAX_SITES: usize = 128;
const MAX_STRANDS: usize = 64;
/// The statements that are looked at for one process, and how deeply its tasks may nest.
const MAX_VISITS: usize = 100_000;
const MAX_CALLS: usize = 8;

/// The calls that lead to a wait, and then the wait.
pub(super) type Path<'d> = Vec<&'d Stmt>;

/// The body of a process, or one branch of a fork.
pub(super) struct Strand<'d> {
    pub process: ProcessId,
    /// The task that the fork is in, if any.
    pub routine: Option<RoutineId>,
    pub body: &'d [Stmt],
    pub sites: Vec<Path<'d>>,
}

/// In the order in which their threads are made.
pub(super) fn strands<'d>(design: &'d Design, clocks: &[VarId]) -> Vec<Strand<'d>> {
    let suspends = design.routines_reaching(Stmt::is_timing);
    let mut strands = Vec::new();
    for (process, thread) in (0..).map(ProcessId).zip(&design.processes) {
        if thread.kind == ProcessKind::Thread {
            let mut search = Search { design, clocks, suspends: &suspends, process, strands: Vec::new(), visits: 0 };
            search.strand(None, &thread.body);
            strands.extend(search.strands.into_iter().filter(|strand| !strand.sites.is_empty()));
        }
    }
    strands.truncate(MAX_STRANDS);
    for strand in &mut strands {
        strand.sites.sort_by_key(Vec::len);
        strand.sites.truncate(MAX_SITES);
    }
    strands
}

/// Whether some of the triggers are edges of these clocks, and the others have nothing to do with them.
pub(super) fn waits_for_clock(triggers: &[Trigger], clocks: &[VarId]) -> bool {
    let is_clock = |expr: &Expr| matches!(expr.kind, ExprKind::Var(var) if clocks.contains(&var));
    let is_apart = |expr: &Expr| !Node::Expr(expr).any(&mut |node| matches!(node, Node::Expr(it) if is_clock(it)));
    let is_plain = |trigger: &Trigger| match is_clock(&trigger.value) {
        true => trigger.guard.as_ref().is_none_or(Expr::only_reads),
        false => trigger.value.only_reads() && is_apart(&trigger.value),
    };
    triggers.iter().any(|trigger| is_clock(&trigger.value)) && triggers.iter().all(is_plain)
}

pub(super) fn has_guard(triggers: &[Trigger]) -> bool {
    triggers.iter().any(|trigger| trigger.guard.is_some())
}

/// Whether the callee and the meaning of its locals are known.
pub(super) fn is_plain_call(design: &Design, call: &Call<RoutineId>) -> bool {
    design.routines[call.callee.index()].overrides.is_empty()
        && !call.arguments.iter().any(|argument| matches!(argument, Argument::Ref(_)))
}

struct Search<'d, 'a> {
    design: &'d Design,
    clocks: &'a [VarId],
    /// By routine.
    suspends: &'a [bool],
    process: ProcessId,
    strands: Vec<Strand<'d>>,
    visits: usize,
}

/// Where the search is.
#[derive(Clone)]
struct Spot<'d> {
    strand: usize,
    routine: Option<RoutineId>,
    calls: Path<'d>,
    is_in_loop: bool,
}

impl<'d> Search<'d, '_> {
    fn strand(&mut self, routine: Option<RoutineId>, body: &'d [Stmt]) {
        if self.strands.len() < MAX_STRANDS && !self.strands.iter().any(|strand| std::ptr::eq(strand.body, body)) {
            let spot = Spot { strand: self.strands.len(), routine, calls: Vec::new(), is_in_loop: false };
            self.strands.push(Strand { process: self.process, routine, body, sites: Vec::new() });
            body.iter().for_each(|stmt| self.visit(stmt, &spot));
        }
    }

    fn visit(&mut self, stmt: &'d Stmt, spot: &Spot<'d>) {
        self.visits += 1;
        match stmt {
            _ if self.visits > MAX_VISITS => {}
            Stmt::Await(triggers) if spot.is_in_loop && waits_for_clock(triggers, self.clocks) => {
                self.strands[spot.strand].sites.push([&spot.calls[..], &[stmt]].concat());
            }
            Stmt::While { body, .. } => {
                let inner = Spot { is_in_loop: true, ..spot.clone() };
                body.iter().for_each(|stmt| self.visit(stmt, &inner));
            }
            // A branch with locals of its own has a frame of aliases.
            Stmt::Fork(branches, _, own) if own.is_empty() => {
                branches.iter().for_each(|it| self.strand(spot.routine, it))
            }
            Stmt::Fork(..) => {}
            Stmt::Call(call) => self.enter(stmt, call, spot),
            _ => Node::Stmt(stmt).for_each_child(&mut |child| {
                if let Node::Stmt(stmt) = child {
                    self.visit(stmt, spot);
                }
            }),
        }
    }

    fn enter(&mut self, stmt: &'d Stmt, call: &'d Call<RoutineId>, spot: &Spot<'d>) {
        let is_open = |outer: &&Stmt| matches!(outer, Stmt::Call(outer) if outer.callee == call.callee);
        let is_recursive = self.strands[spot.strand].routine == Some(call.callee) || spot.calls.iter().any(is_open);
        let is_plain = self.suspends[call.callee.index()] && is_plain_call(self.design, call);
        if is_plain && !is_recursive && spot.calls.len() < MAX_CALLS {
            let inner = Spot { routine: Some(call.callee), calls: [&spot.calls[..], &[stmt]].concat(), ..spot.clone() };
            self.design.routines[call.callee.index()].body.iter().for_each(|stmt| self.visit(stmt, &inner));
        }
    }
}
