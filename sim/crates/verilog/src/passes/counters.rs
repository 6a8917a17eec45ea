//! Gives each block its own copy of a module's `integer i`, where that only ever counts loops.
//!
//! Blocks that shared it would wake one another, and could not be reordered or unrolled.

use fud3_sim_ir::{self as ir, Design, LocalId, Node, ProcessKind, Stmt, Usage, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::exposure::Exposure;
use super::storage::{Storage, substitute};
use crate::elaborator::Elaborator;

impl Elaborator<'_> {
    pub(super) fn localize_counters(&mut self) {
        let processes = self.lowered.iter().zip(&self.design.processes).filter(|(_, process)| is_static(&process.kind));
        let traits =
            processes.map(|(it, _)| &it.traits).chain(self.subroutines.notes.iter().map(|notes| &notes.traits));
        let counters: FxHashSet<VarId> = traits.flat_map(|traits| &traits.counters).copied().collect();
        if counters.is_empty() {
            return;
        }
        let design = &mut self.design;
        let bodies = design.processes.iter().map(|it| &it.body).chain(design.routines.iter().map(|it| &it.body));
        let mentions: Vec<_> = bodies.map(|body| mentioned(body.iter().map(Node::Stmt), &counters)).collect();
        let shared = shared(design, &mentions, &counters);

        let (of_processes, of_routines) = mentions.split_at(design.processes.len());
        let processes = design.processes.iter_mut().zip(of_processes).filter(|(process, _)| is_static(&process.kind));
        let routines =
            design.routines.iter_mut().zip(of_routines).map(|(it, vars)| (&mut it.locals, &mut it.body, vars));
        for (locals, body, vars) in processes.map(|(it, vars)| (&mut it.locals, &mut it.body, vars)).chain(routines) {
            let mut copies = FxHashMap::default();
            for &var in vars.iter().filter(|var| !shared.contains(var)) {
                copies.insert(Storage::Var(var), Storage::Local(LocalId(locals.len() as u32)));
                locals.push(design.vars[var.index()].ty.clone());
            }
            if !copies.is_empty() {
                substitute(body, |storage| copies.get(&storage).copied());
            }
        }
    }
}

/// A thread keeps the variable itself, so that a waveform shows it.
fn is_static(kind: &ProcessKind) -> bool {
    matches!(kind, ProcessKind::Comb | ProcessKind::Clocked(_))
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
    let triggers = design.processes.iter().flat_map(|process| match &process.kind {
        ProcessKind::Clocked(triggers) => &triggers[..],
        _ => &[],
    });
    let watched = triggers.flat_map(|it: &ir::Trigger| [&it.value].into_iter().chain(&it.guard));
    let initials = design.vars.iter().flat_map(|var| &var.initial);
    let mut shared: FxHashSet<_> = mentioned(watched.chain(initials).map(Node::Expr), counters).into_iter().collect();

    let bodies = design.processes.iter().map(|it| &it.body).chain(design.routines.iter().map(|it| &it.body));
    for (body, vars) in bodies.zip(mentions).filter(|(_, vars)| !vars.is_empty()) {
        let body: &[Stmt] = body;
        let exposed = Exposure::of(vars.iter().copied().map(Storage::Var), body);
        shared.extend(vars.iter().filter(|&&var| exposed.contains(&Storage::Var(var))));
        for callee in Usage::of(design, body.iter().map(Node::Stmt)).routines {
            shared.extend(mentions[design.processes.len() + callee.index()].iter().filter(|var| vars.contains(var)));
        }
    }
    shared
}
