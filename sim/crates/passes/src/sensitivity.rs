//! Decides which level-sensitive blocks are logic, and so run while logic settles.
//!
//! The rest wait for a change, as the standard describes them. No statement is rewritten here.

use std::cell::OnceCell;

use fud3_sim_ir::{
    self as ir, Bits, Design, Edge, Expr, ExprKind, Node, PlaceKind, Process, ProcessKind, Sensitivity, Stmt, Style,
    Trigger, Usage, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Effects, Exposure, Storage, Writers, unrolled};
use crate::clocks::Races;
use crate::{Context, Error};

/// Gives each [`ProcessKind::Always`] another kind.
pub(crate) fn settle(design: &mut Design, _: &mut Context) -> Result<(), Error> {
    let judge = Judge::new(design);
    let kinds: Vec<_> = design.processes.iter().map(|process| judge.kind(process)).collect();
    for (index, kind) in kinds.into_iter().enumerate() {
        match kind {
            Some(ProcessKind::Thread) => run_then_wait(design, index),
            Some(kind) => {
                let process = &mut design.processes[index];
                let waits = process.kind != ProcessKind::Always(Sensitivity::Inferred);
                if kind.is_logic() {
                    process.style = if waits { Style::Waiting } else { Style::Procedural };
                }
                process.kind = kind;
            }
            None => {}
        }
    }
    Ok(())
}

/// Makes a thread of an `always_comb`, which also waits for what its functions read.
fn run_then_wait(design: &mut Design, index: usize) {
    let triggers = changes(design, Usage::of_process(design, &design.processes[index]).reads);
    let process = &mut design.processes[index];
    let mut round = std::mem::take(&mut process.body);
    round.push(Stmt::Await(triggers));
    process.kind = ProcessKind::Thread;
    process.body = vec![Stmt::forever(round, process.location)];
}

fn changes(design: &Design, vars: Vec<VarId>) -> Vec<Trigger> {
    vars.into_iter().map(|var| Trigger::change(Expr::var(var, design.vars[var.index()].ty.clone()))).collect()
}

/// Tells logic from other blocks. Facts about the whole design are gathered only if some block needs them.
pub struct Judge<'d> {
    design: &'d Design,
    effects: OnceCell<Effects>,
    races: OnceCell<Races>,
    writers: OnceCell<Vec<Writers>>,
}

/// What would show if a block ran as logic.
enum Objection {
    Effects,
    Accumulates(VarId),
    Unlisted(VarId),
    /// The list has something that the block does not read, or the block reads nothing.
    Unread,
    StartsAsleep,
    NonBlocking,
}

impl<'d> Judge<'d> {
    pub fn new(design: &'d Design) -> Self {
        Self { design, effects: OnceCell::new(), races: OnceCell::new(), writers: OnceCell::new() }
    }

    /// Why a process that waits for changes alone was not made logic, in words that follow "because".
    pub fn explain(&self, process: &Process) -> Option<String> {
        let ProcessKind::Clocked(list) = &process.kind else { return None };
        if list.is_empty() || list.iter().any(|trigger| trigger.edge != Edge::Change || trigger.guard.is_some()) {
            return None;
        }
        let usage = Usage::of(self.design, process.body.iter().map(Node::Stmt));
        Some(match self.objection(&Sensitivity::List(list.clone()), &process.body, &usage)? {
            Objection::Effects => "it prints or has another effect".into(),
            Objection::Accumulates(var) => format!("it computes `{}` from its last value", self.design.var_path(var)),
            Objection::Unlisted(var) => format!("its list leaves out `{}`", self.design.var_path(var)),
            Objection::Unread => "its list has a signal that it does not read".into(),
            Objection::StartsAsleep => "initial values keep it from running at the start".into(),
            Objection::NonBlocking => "its `<=` would act differently as `=`".into(),
        })
    }

    /// `None` if the process has its kind already.
    fn kind(&self, process: &Process) -> Option<ProcessKind> {
        let ProcessKind::Always(sensitivity) = &process.kind else { return None };
        let body = &process.body;
        let usage = Usage::of(self.design, body.iter().map(Node::Stmt));
        Some(match (sensitivity, self.objection(sensitivity, body, &usage).is_none()) {
            (Sensitivity::List(list), true) => ProcessKind::Level(list.clone()),
            (_, true) if usage.non_blocking.is_empty() => ProcessKind::Comb,
            (_, true) => ProcessKind::Level(changes(self.design, self.inputs(body, usage))),
            (Sensitivity::List(list), false) => ProcessKind::Clocked(list.clone()),
            (Sensitivity::Implicit, false) => ProcessKind::Clocked(Trigger::changes_in(body)),
            (Sensitivity::Inferred, false) => ProcessKind::Thread,
        })
    }

    fn objection(&self, sensitivity: &Sensitivity, body: &[Stmt], usage: &Usage) -> Option<Objection> {
        let has_effects = || self.effects.get_or_init(|| Effects::new(self.design)).in_body(body, usage);
        if *sensitivity != Sensitivity::Inferred && has_effects() {
            return Some(Objection::Effects);
        }
        if let Some(var) = accumulator(body) {
            return Some(Objection::Accumulates(var));
        }
        if let Sensitivity::List(list) = sensitivity {
            if let Some(objection) = self.check_list(list, body, usage) {
                return Some(objection);
            }
            if self.starts_asleep(list, usage) {
                return Some(Objection::StartsAsleep);
            }
        }
        if usage.non_blocking.is_empty() || self.may_block(body, usage) { None } else { Some(Objection::NonBlocking) }
    }

    /// What a block reads, less the temporaries that it or its routines write first.
    fn inputs(&self, body: &[Stmt], usage: Usage) -> Vec<VarId> {
        let written = || usage.writes.iter().copied().map(Storage::Var);
        let exposed = Exposure::of(written(), body);
        let is_input = |var: &VarId| usage.writes.binary_search(var).is_err() || exposed.contains(&Storage::Var(*var));
        usage.reads.iter().copied().filter(is_input).collect()
    }

    /// `None` if a sensitivity list wakes the block just as `@*` would, as far as anything can tell.
    fn check_list(&self, list: &[Trigger], body: &[Stmt], usage: &Usage) -> Option<Objection> {
        let slices = listed_slices(list);
        let mut whole: FxHashSet<_> = list.iter().filter_map(|it| Storage::of(Node::Expr(&it.value))).collect();
        whole.extend(slices.iter().filter(|(_, bits)| bits.is_ones()).map(|(&var, _)| Storage::Var(var)));
        let parts: Vec<_> =
            list.iter().map(|it| &it.value).filter(|it| Storage::of(Node::Expr(it)).is_none()).collect();
        let mut unlisted = FxHashSet::default();
        body.iter().for_each(|stmt| reads_outside(Node::Stmt(stmt), &parts, &slices, &mut unlisted));
        let exposed = Exposure::of(unlisted.into_iter().filter(|it| !whole.contains(it)), body);
        let routines = usage.routines.iter().flat_map(|routine| &self.design.routines[routine.index()].body);
        let hidden = Usage::of(self.design, routines.map(Node::Stmt));
        let is_known = |var: &VarId| whole.contains(&Storage::Var(*var)) || hidden.writes.binary_search(var).is_ok();
        if usage.reads.is_empty() {
            return Some(Objection::Unread);
        }
        if let Some(&var) = hidden.reads.iter().find(|var| !is_known(var)) {
            return Some(Objection::Unlisted(var));
        }
        if !exposed.is_empty() && !self.are_scratch(&exposed, body, usage, &hidden) {
            // What the block writes itself may be scratch, so an input is the surer culprit.
            let culprit = exposed.iter().filter_map(|it| it.var()).min_by_key(|var| (usage.writes.contains(var), *var));
            return culprit.map(Objection::Unlisted);
        }
        // A run for something that it does not read matters only if its results have been overwritten.
        let listed = Usage::of(self.design, list.iter().map(|it| Node::Expr(&it.value))).reads;
        let is_harmless = listed.iter().all(|var| usage.reads.binary_search(var).is_ok())
            || usage.writes.iter().all(|var| self.writers()[var.index()].threads == 0);
        if is_harmless { None } else { Some(Objection::Unread) }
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
        let has_value =
            |var: &VarId| self.design.vars[var.index()].initial.as_ref().is_some_and(|it| !it.is_arbitrary());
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
        is_simple && !is_hidden && !rereads.iter().any(is_late) && !self.races().affect(self.design, body, usage)
    }

    fn races(&self) -> &Races {
        self.races.get_or_init(|| Races::of(self.design, self.writers()))
    }

    fn writers(&self) -> &[Writers] {
        self.writers.get_or_init(|| Writers::of(self.design))
    }
}

/// The bits of each variable that a list has slices of.
fn listed_slices(list: &[Trigger]) -> FxHashMap<VarId, Bits> {
    let mut slices = FxHashMap::default();
    for Trigger { value, .. } in list {
        if let ExprKind::Slice(whole, offset) = &value.kind
            && let ExprKind::Var(var) = whole.kind
        {
            let bits = slices.entry(var).or_insert_with(|| Bits::zero(whole.width()));
            bits.set_slice(*offset, &Bits::ones(value.width()));
        }
    }
    slices
}

/// Collects the variables that are read other than within these expressions and these bits.
fn reads_outside(node: Node, parts: &[&Expr], slices: &FxHashMap<VarId, Bits>, vars: &mut FxHashSet<Storage>) {
    match node {
        Node::Expr(expr) if parts.contains(&expr) => {}
        Node::Expr(expr @ Expr { kind: ExprKind::Slice(whole, offset), .. })
            if let ExprKind::Var(var) = whole.kind
                && slices.get(&var).is_some_and(|bits| bits.slice(*offset, expr.width()).is_ones()) => {}
        Node::Expr(Expr { kind: ExprKind::Var(var), .. }) => _ = vars.insert(Storage::Var(*var)),
        _ => node.for_each_child(&mut |child| reads_outside(child, parts, slices, vars)),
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

/// A variable that a block works out from its own last value, as `count = count + 1` does. Each run then counts.
fn accumulator(body: &[Stmt]) -> Option<VarId> {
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
    if suspects.is_empty() {
        return None;
    }
    Exposure::of(suspects, body).into_iter().filter_map(Storage::var).min()
}
