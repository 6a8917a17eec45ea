//! Makes a net that only copies another variable one with it.

use crate::{Design, Edge, Expr, ExprKind, Node, Place, PlaceKind, Process, ProcessKind, Stmt, Trigger, VarId};

/// How a variable is written and waited for.
#[derive(Clone, Copy, Default)]
struct Uses {
    writes: u32,
    /// Whether a block may go on after it has written it. Through a copy, that block would see the settled value.
    is_transient: bool,
    /// Whether something waits for any change of it. A net's first value is one, and an initial value is not.
    is_watched: bool,
}

impl Design {
    /// Removes each `assign a = b` that is all that drives `a`, and uses `b` wherever `a` was used. Generated code
    /// is full of them, and would otherwise have a clock of its own for each register.
    ///
    /// A thread that writes `b` then sees the new value in `a` at once, as it does in Icarus Verilog. The variable
    /// `a` keeps its id, and nothing refers to it.
    pub fn merge_copies(&mut self) {
        let uses = self.uses();
        let mut sources: Vec<_> = (0..self.vars.len() as u32).map(VarId).collect();
        let count = self.processes.len();
        self.processes.retain(|process| {
            let Some((copy, source)) = as_copy(process) else { return true };
            let is_merged = uses[copy.index()].writes == 1
                && !uses[copy.index()].is_watched
                && !uses[source.index()].is_transient
                && find(&mut sources, source) != copy;
            if is_merged {
                sources[copy.index()] = source;
            }
            !is_merged
        });
        if self.processes.len() < count {
            self.rename_vars(|var| find(&mut sources, var));
        }
    }

    fn uses(&self) -> Vec<Uses> {
        let mut uses = vec![Uses::default(); self.vars.len()];
        for process in &self.processes {
            if let ProcessKind::Clocked(triggers) = &process.kind {
                note_watched(triggers, &mut uses);
            }
        }
        let processes = self.processes.iter().map(|process| {
            let is_one_assignment =
                matches!((&process.kind, &process.body[..]), (ProcessKind::Comb, [Stmt::Assign(..)]));
            (&process.body, !is_one_assignment && process.kind != ProcessKind::Thread)
        });
        for (body, is_block) in processes.chain(self.routines.iter().map(|routine| (&routine.body, true))) {
            body.iter().for_each(|stmt| note_uses(Node::Stmt(stmt), is_block, &mut uses));
        }
        uses
    }
}

fn as_copy(process: &Process) -> Option<(VarId, VarId)> {
    let (ProcessKind::Comb, [Stmt::Assign(place, value)]) = (&process.kind, &process.body[..]) else { return None };
    match (&place.kind, &value.kind) {
        (PlaceKind::Var(copy), ExprKind::Var(source)) => Some((*copy, *source)),
        _ => None,
    }
}

fn note_uses(node: Node<'_>, is_block: bool, uses: &mut [Uses]) {
    match node {
        Node::Place(Place { kind: PlaceKind::Var(var), .. }) => {
            uses[var.index()].writes += 1;
            uses[var.index()].is_transient |= is_block;
        }
        Node::Stmt(Stmt::Await(triggers)) => note_watched(triggers, uses),
        _ => {}
    }
    let is_deferred = matches!(node, Node::Stmt(Stmt::NonBlocking { .. } | Stmt::Inertial { .. }));
    node.for_each_child(&mut |child| {
        note_uses(child, is_block && !(is_deferred && matches!(child, Node::Place(_))), uses)
    });
}

fn note_watched(triggers: &[Trigger], uses: &mut [Uses]) {
    for trigger in triggers.iter().filter(|trigger| trigger.edge == Edge::Change) {
        Node::Expr(&trigger.value).walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Var(var), .. }) = node {
                uses[var.index()].is_watched = true;
            }
        });
    }
}

/// The end of a chain of copies. It shortens the chain as it goes.
pub(crate) fn find(sources: &mut [VarId], mut var: VarId) -> VarId {
    while sources[var.index()] != var {
        sources[var.index()] = sources[sources[var.index()].index()];
        var = sources[var.index()];
    }
    var
}
