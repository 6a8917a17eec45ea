//! Gives each block its own copy of a module's `integer i`, where that only ever counts loops.
//!
//! Blocks that shared it would wake one another, and could not be reordered or unrolled.

use fud3_sim_ir::{
    Builtin, Design, Expr, ExprKind, LocalId, Node, NodeMut, Place, PlaceKind, ProcessKind, Stmt, Usage, VarId, walk,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Exposure, Storage, substitute};
use crate::{Context, Error};

/// A local that has taken the place of a variable.
pub(crate) struct Localized {
    /// The position of its process or routine in [`Design::bodies`].
    body: usize,
    local: LocalId,
    var: VarId,
    /// Whether no other body mentions the variable.
    is_sole_user: bool,
}

pub(crate) fn localize(design: &mut Design, context: &mut Context) -> Result<(), Error> {
    // A thread keeps the variable itself, so that a waveform shows each round that waits.
    let may_localize: Vec<bool> = (design.processes.iter())
        .map(|process| !matches!(process.kind, ProcessKind::Thread | ProcessKind::Final))
        .chain(design.routines.iter().map(|_| true))
        .collect();
    let mut counters = FxHashSet::default();
    design.bodies().zip(&may_localize).filter(|(_, may)| **may).for_each(|(body, _)| find(body, &mut counters));
    if counters.is_empty() {
        return Ok(());
    }
    let mentions: Vec<_> = design.bodies().map(|body| mentioned(body.iter().map(Node::Stmt), &counters)).collect();
    let shared = shared(design, &mentions, &counters);
    let mut users = FxHashMap::<VarId, u32>::default();
    mentions.iter().flatten().for_each(|&var| *users.entry(var).or_default() += 1);

    let processes = design.processes.iter_mut().map(|it| (&mut it.locals, &mut it.body));
    let routines = design.routines.iter_mut().map(|it| (&mut it.locals, &mut it.body));
    for (index, (locals, body)) in processes.chain(routines).enumerate().filter(|&(index, _)| may_localize[index]) {
        let mut copies = FxHashMap::default();
        for &var in mentions[index].iter().filter(|var| !shared.contains(var)) {
            let local = LocalId(locals.len() as u32);
            locals.push(design.vars[var.index()].ty.clone());
            copies.insert(Storage::Var(var), Storage::Local(local));
            context.counters.push(Localized { body: index, local, var, is_sole_user: users[&var] == 1 });
        }
        if !copies.is_empty() {
            substitute(body, |storage| copies.get(&storage).copied());
        }
    }
    Ok(())
}

/// For a waveform: stores each counter that one process has to itself. The value of any other depends on the order of
/// its users, so its signal goes. This comes after the passes that decide how blocks run, which it must not sway.
pub(crate) fn show(design: &mut Design, context: &mut Context) -> Result<(), Error> {
    if context.counters.is_empty() || !(context.traced || dumps(design)) {
        return Ok(());
    }
    let mut hidden = FxHashSet::default();
    for &Localized { body, local, var, is_sole_user } in &context.counters {
        if !is_sole_user || body >= design.processes.len() {
            hidden.insert(var);
            continue;
        }
        let process = &mut design.processes[body];
        let ty = &design.vars[var.index()].ty;
        let store = Stmt::Assign(Place::var(var, ty.clone()), Expr::local(local, ty.clone()));
        let mut follow = |node: NodeMut<'_>| {
            if let NodeMut::Stmt(stmt) = node
                && matches!(stmt, Stmt::Assign(place, _) if place.kind == PlaceKind::Local(local))
            {
                *stmt = Stmt::If { arms: Vec::new(), otherwise: vec![stmt.clone(), store.clone()] };
            }
        };
        process.body.iter_mut().for_each(|stmt| NodeMut::Stmt(stmt).rewrite(&mut follow));
    }
    design.scopes.iter_mut().for_each(|scope| scope.signals.retain(|signal| !hidden.contains(&signal.var)));
    Ok(())
}

fn dumps(design: &Design) -> bool {
    let is_dump = &mut |node| match node {
        Node::Expr(Expr { kind: ExprKind::Builtin(call), .. }) => matches!(call.callee, Builtin::DumpVars { .. }),
        _ => false,
    };
    design.bodies().flatten().any(|stmt| Node::Stmt(stmt).any(is_dump))
}

/// Collects the variables that a loop's condition reads and its body assigns.
fn find(body: &[Stmt], counters: &mut FxHashSet<VarId>) {
    walk(body, &mut |node| {
        let Node::Stmt(Stmt::While { condition, body, .. }) = node else { return };
        let is_tested = |var| Node::Expr(condition).any(&mut |node| Storage::of(node) == Some(Storage::Var(var)));
        // The step of a `for` comes last in its body.
        for stmt in body.iter().rev() {
            match stmt {
                Stmt::Assign(Place { kind: PlaceKind::Var(var), .. }, _) if is_tested(*var) => counters.insert(*var),
                Stmt::Assign(..) => continue,
                _ => break,
            };
        }
    });
}

fn mentioned<'n>(nodes: impl Iterator<Item = Node<'n>>, counters: &FxHashSet<VarId>) -> Vec<VarId> {
    let mut vars = Vec::new();
    let mut visit = |node| match Storage::of(node) {
        Some(Storage::Var(var)) if counters.contains(&var) => vars.push(var),
        _ => {}
    };
    nodes.for_each(|node| node.walk(&mut visit));
    vars.sort_unstable();
    vars.dedup();
    vars
}

/// The counters whose values pass from one body to another. `mentions` lists processes and then routines.
fn shared(design: &Design, mentions: &[Vec<VarId>], counters: &FxHashSet<VarId>) -> FxHashSet<VarId> {
    let triggers = design.processes.iter().flat_map(|process| process.kind.triggers());
    let watched = triggers.flat_map(|it| [&it.value].into_iter().chain(&it.guard));
    let initials = design.vars.iter().flat_map(|var| &var.initial);
    let mut shared: FxHashSet<_> = mentioned(watched.chain(initials).map(Node::Expr), counters).into_iter().collect();

    for (body, vars) in design.bodies().zip(mentions).filter(|(_, vars)| !vars.is_empty()) {
        let body: &[Stmt] = body;
        let exposed = Exposure::of(vars.iter().copied().map(Storage::Var), body);
        shared.extend(vars.iter().filter(|&&var| exposed.contains(&Storage::Var(var))));
        for callee in Usage::of(design, body.iter().map(Node::Stmt)).routines {
            shared.extend(mentions[design.processes.len() + callee.index()].iter().filter(|var| vars.contains(var)));
        }
    }
    shared
}
