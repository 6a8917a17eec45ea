//! Finds the locals that may change while their thread waits. Nobody announces such a change, so a wait that reads
//! one is looked at again and again. Most waits in a class read no local but the handle of their own object.

use fud3_sim_ir::{Argument, Call, Design, Expr, ExprKind, LocalId, Node, Place, PlaceKind, RoutineId, Stmt, walk};

pub(super) struct Sharing {
    /// By routine: the arguments that some call passes by reference.
    references: Vec<Vec<LocalId>>,
    /// By routine.
    pub is_spawned: Vec<bool>,
}

impl Sharing {
    pub fn of(design: &Design) -> Self {
        let count = design.routines.len();
        let mut sharing = Self { references: vec![Vec::new(); count], is_spawned: vec![false; count] };
        for body in design.bodies() {
            walk(body, &mut |node| match node {
                Node::Stmt(Stmt::Call(call)) => sharing.note(design, call, false),
                Node::Stmt(Stmt::Spawn(call)) => sharing.note(design, call, true),
                Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => sharing.note(design, call, false),
                _ => {}
            });
        }
        sharing
    }

    fn note(&mut self, design: &Design, call: &Call<RoutineId>, is_spawned: bool) {
        let is_reference = |argument: &Argument| matches!(argument, Argument::Ref(_));
        if !is_spawned && !call.arguments.iter().any(is_reference) {
            return;
        }
        let overrides = design.routines[call.callee.index()].overrides.iter().map(|&(_, target)| target);
        for callee in overrides.chain([call.callee]) {
            self.is_spawned[callee.index()] |= is_spawned;
            let known = &mut self.references[callee.index()];
            for (local, argument) in (0..).map(LocalId).zip(&call.arguments) {
                if is_reference(argument) && !known.contains(&local) {
                    known.push(local);
                }
            }
        }
    }

    /// The locals of a routine or of a process that another thread may write.
    pub fn shared_locals(&self, routine: Option<usize>, body: &[Stmt]) -> Vec<LocalId> {
        let mut written = Vec::new();
        let mut forks = false;
        walk(body, &mut |node| match node {
            Node::Stmt(Stmt::Fork(..) | Stmt::Spawn(_)) => forks = true,
            Node::Place(Place { kind: PlaceKind::Local(local), .. }) => written.push(*local),
            _ => {}
        });
        if !forks {
            written.clear();
        }
        written.extend(routine.iter().flat_map(|&routine| &self.references[routine]));
        written
    }
}
