//! Makes a net that only copies another variable one with it.

use fud3_sim_ir::{Design, Edge, Expr, ExprKind, Node, Place, PlaceKind, Process, ProcessKind, Stmt, Trigger, VarId};

use crate::aliases::Aliases;
use crate::{Context, Error};

/// How a variable is written and waited for.
#[derive(Clone, Copy, Default)]
struct Uses {
    writes: u32,
    /// Whether a block may go on after it has written it. Through a copy, that block would see the settled value.
    is_transient: bool,
    /// Whether something waits for any change of it. A net's first value is one, and an initial value is not.
    is_watched: bool,
}

/// Removes each `assign a = b` that is all that drives `a`, and uses `b` wherever `a` was used. Generated code is full
/// of them, and would otherwise have a clock of its own for each register.
///
/// A thread that writes `b` then sees the new value in `a` at once, as it does in Icarus Verilog. The variable `a`
/// keeps its id, and nothing refers to it.
pub(crate) fn merge(design: &mut Design, _: &mut Context) -> Result<(), Error> {
    let uses = uses(design);
    let mut aliases = Aliases::new(design.vars.len());
    let count = design.processes.len();
    design.processes.retain(|process| {
        let Some((copy, source)) = as_copy(process) else { return true };
        let may_merge =
            uses[copy.index()].writes == 1 && !uses[copy.index()].is_watched && !uses[source.index()].is_transient;
        !(may_merge && aliases.replace(copy, source))
    });
    if design.processes.len() < count {
        design.rename_vars(|var| aliases.resolve(var));
    }
    Ok(())
}

fn uses(design: &Design) -> Vec<Uses> {
    let mut uses = vec![Uses::default(); design.vars.len()];
    for process in &design.processes {
        if let ProcessKind::Clocked(triggers) = &process.kind {
            note_watched(triggers, &mut uses);
        }
        let is_one_assignment = process.kind.is_logic() && matches!(process.body[..], [Stmt::Assign(..)]);
        let is_block = !is_one_assignment && process.kind != ProcessKind::Thread;
        process.body.iter().for_each(|stmt| note_uses(Node::Stmt(stmt), is_block, &mut uses));
    }
    design.routines.iter().flat_map(|it| &it.body).for_each(|stmt| note_uses(Node::Stmt(stmt), true, &mut uses));
    uses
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
