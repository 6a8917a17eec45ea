//! Lowers a `fork … join_none` in code that cannot wait, such as a function. Each branch becomes a routine.

use fud3_sim_ir::{self as ir, Argument, LocalId, Place, Stmt};
use fud3_sim_passes::{Storage, substitute};
use fud3_source::Span;

use crate::lower::frame::Frame;
use crate::lower::routine;
use crate::typed::Block;

/// The fork's own variables are the locals from `first` on.
pub(super) fn branches(f: &mut Frame, fork: &Block, first: usize, span: Span, out: &mut Vec<Stmt>) {
    let outer = f.locals.len();
    let jumps = std::mem::take(&mut f.jumps);
    let suspends = f.behaviour.suspends;
    f.may_wait = true;
    // The branches go into other routines, where no local can stand for a static variable.
    let branches: Vec<_> = fork.body.iter().map(|branch| f.watching(|f| super::body(f, branch))).collect();
    f.may_wait = false;
    f.jumps = jumps;
    f.behaviour.suspends = suspends;
    f.behaviour.effects = true;

    let own = super::outliving_locals(f, &branches, first);
    let is_written = |local: LocalId| {
        branches.iter().flatten().any(|stmt| {
            ir::Node::Stmt(stmt)
                .any(&mut |node| matches!(node, ir::Node::Place(_)) && Storage::of(node) == Some(Storage::Local(local)))
        })
    };
    let is_copied = |local: LocalId| {
        let is_this = f.this.as_ref().is_some_and(|this| this.kind == ir::ExprKind::Local(local));
        is_this || own.contains(&local) && (branches.len() == 1 || !is_written(local))
    };
    let mut spawns = Vec::new();
    for branch in &branches {
        let mut used = locals_in(branch);
        used.sort_unstable();
        used.dedup();
        let argument = |&local: &LocalId| {
            let place = Place::local(local, f.locals[local.index()].clone());
            if is_copied(local) { Argument::In(place.to_expr()) } else { Argument::Ref(place) }
        };
        let arguments: Vec<_> = used.iter().filter(|local| local.index() < outer).map(argument).collect();
        spawns.push((used, arguments));
    }
    for (mut body, (used, arguments)) in branches.into_iter().zip(spawns) {
        renumber(&mut body, &used);
        let name = format!("{}.fork", f.path());
        let callee = routine::add(f.lw, name, span);
        let routine = &mut f.lw.design.routines[callee.index()];
        routine.locals = used.iter().map(|local| f.locals[local.index()].clone()).collect();
        routine.body = body;
        out.push(Stmt::Spawn(ir::Call { callee, arguments, location: f.lw.location(span) }));
    }
}

pub fn locals_in(body: &[Stmt]) -> Vec<LocalId> {
    let mut locals = Vec::new();
    ir::walk(body, &mut |node| {
        if let Some(Storage::Local(local)) = Storage::of(node) {
            locals.push(local);
        }
    });
    locals
}

/// Numbers each local by its position among those that are `used`.
pub fn renumber(body: &mut [Stmt], used: &[LocalId]) {
    let position = |local: LocalId| used.binary_search(&local).ok().map(|at| LocalId(at as u32));
    substitute(body, |storage| match storage {
        Storage::Local(local) => position(local).map(Storage::Local),
        Storage::Var(_) => None,
    });
    for stmt in body {
        ir::NodeMut::Stmt(stmt).rewrite(&mut |node| {
            if let ir::NodeMut::Stmt(Stmt::Fork(_, _, own)) = node {
                *own = own.iter().copied().filter_map(position).collect();
            }
        });
    }
}
