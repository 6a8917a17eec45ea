//! Decides which level-sensitive blocks are combinational logic, and so can be scheduled statically.
//!
//! The rest wait for a change, as the standard describes them.

use std::cell::OnceCell;

use fud3_sim_ir::{
    self as ir, Design, Edge, Expr, ExprKind, Node, NodeMut, PlaceKind, Process, ProcessKind, Stmt, Trigger, Usage,
    VarId,
};
use rustc_hash::FxHashSet;

use super::clocking::Clocking;
use super::exposure::Exposure;
use super::storage::Storage;
use super::unroll::unrolled;
use super::writers::Writers;
use crate::elaborator::Elaborator;
use crate::frame::Behaviour;
use crate::process::{Lowered, Origin, forever};
use crate::stmt::changes_of;

impl Elaborator<'_> {
    pub(super) fn settle_sensitivity(&mut self) {
        let judge =
            Judge { design: &self.design, lowered: &self.lowered, clocking: OnceCell::new(), writers: OnceCell::new() };
        let blocks =
            self.lowered.iter().enumerate().filter(|(_, it)| !matches!(it.origin, Origin::Continuous | Origin::Other));
        let verdicts: Vec<_> = blocks
            .map(|(index, it)| (index, judge.is_logic(&self.design.processes[index], it.origin, it.traits.behaviour)))
            .collect();
        for (index, is_logic) in verdicts {
            let (process, lowered) = (&mut self.design.processes[index], &self.lowered[index]);
            match (is_logic, lowered.origin) {
                (true, _) => {
                    process.kind = ProcessKind::Comb;
                    if lowered.traits.behaviour.nonblocking {
                        make_blocking(&mut process.body);
                    }
                }
                (false, Origin::AlwaysStar) => process.kind = ProcessKind::Clocked(changes_of(&process.body)),
                (false, Origin::AlwaysComb) => self.run_then_wait(index),
                (false, _) => {}
            }
        }
    }

    /// Makes a thread of an `always_comb`, which also waits for what its functions read.
    fn run_then_wait(&mut self, index: usize) {
        let usage = Usage::of_process(&self.design, &self.design.processes[index]);
        let change = |&var: &VarId| Trigger {
            edge: Edge::Change,
            value: Expr::var(var, self.design.vars[var.index()].ty.clone()),
            guard: None,
        };
        let triggers = usage.reads.iter().map(change).collect();
        let process = &mut self.design.processes[index];
        process.body.push(Stmt::Await(triggers));
        (process.kind, process.body) =
            (ProcessKind::Thread, forever(std::mem::take(&mut process.body), process.location));
    }
}

/// Its facts about the whole design are gathered only if some block needs them.
struct Judge<'d> {
    design: &'d Design,
    lowered: &'d [Lowered],
    clocking: OnceCell<Clocking>,
    writers: OnceCell<Vec<Writers>>,
}

impl Judge<'_> {
    fn is_logic(&self, process: &Process, origin: Origin, behaviour: Behaviour) -> bool {
        if (behaviour.effects && origin != Origin::AlwaysComb) || accumulates(&process.body) {
            return false;
        }
        if !behaviour.nonblocking && origin != Origin::AlwaysList {
            return true;
        }
        let usage = Usage::of(self.design, process.body.iter().map(Node::Stmt));
        let is_covered = match &process.kind {
            ProcessKind::Clocked(list) => self.covers(list, &process.body, &usage) && !self.starts_asleep(list, &usage),
            _ => true,
        };
        is_covered && (!behaviour.nonblocking || self.may_block(&process.body, &usage))
    }

    /// Whether a sensitivity list wakes the block just as `@*` would, as far as anything can tell.
    fn covers(&self, list: &[Trigger], body: &[Stmt], usage: &Usage) -> bool {
        let whole: FxHashSet<_> = list.iter().filter_map(|it| Storage::of(Node::Expr(&it.value))).collect();
        let parts: Vec<_> =
            list.iter().map(|it| &it.value).filter(|it| Storage::of(Node::Expr(it)).is_none()).collect();
        let mut unlisted = FxHashSet::default();
        body.iter().for_each(|stmt| reads_outside(Node::Stmt(stmt), &parts, &mut unlisted));
        let exposed = Exposure::of(unlisted.into_iter().filter(|it| !whole.contains(it)), body);
        let routines = usage.routines.iter().flat_map(|routine| &self.design.routines[routine.index()].body);
        let hidden = Usage::of(self.design, routines.map(Node::Stmt));
        let is_known = |var: &VarId| whole.contains(&Storage::Var(*var)) || hidden.writes.binary_search(var).is_ok();
        let is_scratch = || exposed.is_empty() || self.are_scratch(&exposed, body, usage, &hidden);
        if usage.reads.is_empty() || !hidden.reads.iter().all(is_known) || !is_scratch() {
            return false;
        }
        // A run for something that it does not read matters only if its results have been overwritten.
        let listed = Usage::of(self.design, list.iter().map(|it| Node::Expr(&it.value))).reads;
        listed.iter().all(|var| usage.reads.binary_search(var).is_ok())
            || usage.writes.iter().all(|var| self.writers()[var.index()].threads == 0)
    }

    /// Whether these variables are a block's own, and no run reads what an earlier one left in them. That shows only
    /// round by round where a loop fills them.
    fn are_scratch(&self, vars: &FxHashSet<Storage>, body: &[Stmt], usage: &Usage, hidden: &Usage) -> bool {
        let is_own = |var: &VarId| {
            usage.writes.binary_search(var).is_ok()
                && hidden.writes.binary_search(var).is_err()
                && self.writers()[var.index()].count() == 1
        };
        vars.iter().all(|storage| matches!(storage, Storage::Var(var) if is_own(var)))
            && unrolled(body).is_some_and(|body| Exposure::of_own(vars.iter().copied(), &body).is_empty())
    }

    /// Whether a bench has given first values to all that a block waits for and writes. Those are no events.
    fn starts_asleep(&self, list: &[Trigger], usage: &Usage) -> bool {
        let has_value = |var: &VarId| self.design.vars[var.index()].initial.is_some();
        usage.writes.iter().all(has_value) && {
            let listed = Usage::of(self.design, list.iter().map(|it| Node::Expr(&it.value))).reads;
            listed.iter().all(|var| has_value(var) && self.writers()[var.index()].hardware == 0)
        }
    }

    /// Whether nothing could tell if its non-blocking assignments were blocking.
    fn may_block(&self, body: &[Stmt], usage: &Usage) -> bool {
        let is_late = |var: &VarId| usage.non_blocking.binary_search(var).is_ok();
        let mut is_simple = true;
        ir::walk(body, &mut |node| match node {
            Node::Stmt(Stmt::NonBlocking { delay: Some(_), .. }) => is_simple = false,
            Node::Stmt(Stmt::Assign(place, _)) => place.for_each_var(&mut |var| is_simple &= !is_late(&var)),
            _ => {}
        });
        let mut routines = usage.routines.iter().flat_map(|routine| &self.design.routines[routine.index()].body);
        let is_hidden =
            routines.any(|stmt| Node::Stmt(stmt).any(&mut |node| matches!(node, Node::Stmt(Stmt::NonBlocking { .. }))));
        let mut rereads = Vec::new();
        body.iter().for_each(|stmt| reads_but_holds(Node::Stmt(stmt), &mut rereads));
        is_simple && !is_hidden && !rereads.iter().any(is_late) && !self.clocking().races(self.design, body, usage)
    }

    fn clocking(&self) -> &Clocking {
        self.clocking.get_or_init(|| Clocking::of(self.design, self.lowered, self.writers()))
    }

    fn writers(&self) -> &[Writers] {
        self.writers.get_or_init(|| Writers::of(self.design))
    }
}

/// Collects the variables that are read other than within these expressions.
fn reads_outside(node: Node, parts: &[&Expr], vars: &mut FxHashSet<Storage>) {
    match node {
        Node::Expr(expr) if parts.contains(&expr) => {}
        Node::Expr(Expr { kind: ExprKind::Var(var), .. }) => _ = vars.insert(Storage::Var(*var)),
        _ => node.for_each_child(&mut |child| reads_outside(child, parts, vars)),
    }
}

/// Collects the variables that are read, other than by a latch's `q <= q`.
fn reads_but_holds(node: Node, vars: &mut Vec<VarId>) {
    match node {
        Node::Stmt(Stmt::NonBlocking { place, value, .. }) if place.to_expr() == *value => {}
        Node::Expr(Expr { kind: ExprKind::Var(var), .. }) => vars.push(*var),
        _ => node.for_each_child(&mut |child| reads_but_holds(child, vars)),
    }
}

/// Whether it works a variable out from its own last value, as `count = count + 1` does. Each run then counts.
fn accumulates(body: &[Stmt]) -> bool {
    fn depends(value: &Expr, var: VarId) -> bool {
        match &value.kind {
            ExprKind::Var(_) => false,
            ExprKind::Choose(arms, otherwise) => {
                depends(otherwise, var) || arms.iter().any(|(_, arm)| depends(arm, var))
            }
            _ => Node::Expr(value).any(&mut |node| Storage::of(node) == Some(Storage::Var(var))),
        }
    }
    let mut suspects = Vec::new();
    ir::walk(body, &mut |node| match node {
        Node::Stmt(Stmt::Assign(ir::Place { kind: PlaceKind::Var(var), .. }, value)) if depends(value, *var) => {
            suspects.push(Storage::Var(*var));
        }
        _ => {}
    });
    !suspects.is_empty() && !Exposure::of(suspects, body).is_empty()
}

fn make_blocking(body: &mut [Stmt]) {
    let mut convert = |node: NodeMut<'_>| {
        if let NodeMut::Stmt(stmt @ Stmt::NonBlocking { .. }) = node
            && let Stmt::NonBlocking { place, value, .. } = std::mem::replace(stmt, Stmt::WaitFork)
        {
            // A hold does nothing, and as an assignment it would be a loop.
            let is_hold = place.to_expr() == value;
            *stmt =
                if is_hold { Stmt::If { arms: Vec::new(), otherwise: Vec::new() } } else { Stmt::Assign(place, value) };
        }
    };
    body.iter_mut().for_each(|stmt| NodeMut::Stmt(stmt).rewrite(&mut convert));
}
