//! Replaces each sampled value with plain reads (IEEE 1800-2017 16.5.1).
//!
//! A sampled value is the one from before the time step. Most readers are clocked by a bench's own clock and read
//! registers, which cannot have changed yet: they read the variables themselves, and cost nothing. What could have
//! changed gets a shadow, which a postponed process brings up to date when each step ends.

use fud3_sim_ir::{
    Design, Expr, ExprKind, Location, Node, NodeMut, Place, PlaceKind, Process, ProcessKind, ScopeId, Stmt, Trigger,
    Usage, Var, VarId, walk,
};
use rustc_hash::FxHashMap;

use crate::clocks::{free_clocks, spread};
use crate::{Context, Error};

pub(crate) fn resolve(design: &mut Design, _: &mut Context) -> Result<(), Error> {
    let mut is_needed = false;
    design.rewrite(&mut |node| is_needed |= matches!(node, NodeMut::Expr(expr) if expr.as_sampled().is_some()));
    if !is_needed {
        return Ok(());
    }
    let timing = Timing::of(design);
    let mut shadows = Shadows { first: design.vars.len(), all: Vec::new(), by_var: FxHashMap::default() };
    let is_prompt: Vec<bool> = design.processes.iter().map(|process| timing.is_prompt(design, process)).collect();
    for (process, _) in design.processes.iter_mut().zip(is_prompt).filter(|(_, is_prompt)| *is_prompt) {
        for stmt in &mut process.body {
            NodeMut::Stmt(stmt).rewrite(&mut |node| shadows.replace(node, &|var| timing.is_early(var)));
        }
    }
    let first = shadows.first;
    design.rewrite(&mut |node| shadows.replace(node, &|var| var.index() < first));
    shadows.add_to(design);
    Ok(())
}

/// When in a time step each variable may change.
struct Timing {
    /// Before the first edges of the step have been acted on.
    early: Vec<bool>,
    /// After those edges. A clock that does is no first edge.
    late: Vec<bool>,
}

impl Timing {
    fn of(design: &Design) -> Self {
        let mut early = Vec::new();
        let mut late = Vec::new();
        let mut logic = Vec::new();
        let has_one_clock = free_clocks(design).len() <= 1;
        for process in &design.processes {
            let usage = Usage::of_process(design, process);
            let routines = usage.routines.iter().flat_map(|routine| &design.routines[routine.index()].body);
            let code = || process.body.iter().chain(routines.clone());
            let has = |test: fn(&Stmt) -> bool| {
                code().any(|stmt| Node::Stmt(stmt).any(&mut |node| matches!(node, Node::Stmt(stmt) if test(stmt))))
            };
            match &process.kind {
                ProcessKind::Clocked(triggers) => {
                    code().for_each(|stmt| blocking_writes(stmt, &mut early));
                    early.extend(usage.writes.iter().filter(|var| usage.non_blocking.binary_search(var).is_err()));
                    early.extend(read_by(design, triggers).into_iter().filter(|_| triggers.len() == 1));
                    late.extend(usage.writes);
                }
                ProcessKind::Thread if has(|stmt| matches!(stmt, Stmt::Await(_) | Stmt::Wait(_))) => {
                    early.extend(&usage.writes);
                    late.extend(usage.writes);
                }
                ProcessKind::Thread if has(is_delayed) => {
                    early.extend(usage.writes);
                    // Another clock's registers may change along with one that is made by `<=`.
                    late.extend(usage.non_blocking.into_iter().filter(|_| !has_one_clock));
                }
                ProcessKind::Comb | ProcessKind::Level(_) if has(is_delayed) => early.extend(usage.writes),
                ProcessKind::Comb | ProcessKind::Level(_) => {
                    let is_latch = !usage.writes.iter().all(|&var| always_assigns(&process.body, var));
                    logic.push((usage, is_latch));
                }
                _ => {}
            }
        }
        // The latch of a clock gate is closed while its clock is high, so a register makes no edge through it.
        let gates = logic.iter().filter(|(_, is_latch)| !is_latch).map(|(usage, _)| usage);
        Self { early: spread(design, early, logic.iter().map(|(usage, _)| usage)), late: spread(design, late, gates) }
    }

    fn is_early(&self, var: VarId) -> bool {
        self.early.get(var.index()) == Some(&true)
    }

    /// Whether it runs only at the first edges of a time step.
    fn is_prompt(&self, design: &Design, process: &Process) -> bool {
        let ProcessKind::Clocked(triggers) = &process.kind else { return false };
        read_by(design, triggers).iter().all(|var| !self.late[var.index()])
    }
}

fn read_by(design: &Design, triggers: &[Trigger]) -> Vec<VarId> {
    Usage::of(design, triggers.iter().map(|trigger| Node::Expr(&trigger.value))).reads
}

fn blocking_writes(stmt: &Stmt, vars: &mut Vec<VarId>) {
    walk(std::slice::from_ref(stmt), &mut |node| {
        if let Node::Stmt(Stmt::Assign(place, _) | Stmt::Force(place, ..)) = node {
            place.for_each_var(&mut |var| vars.push(var));
        }
    });
}

fn is_delayed(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Delay(_) | Stmt::Inertial { .. } | Stmt::NonBlocking { delay: Some(_), .. })
}

/// Only an `if` is taken to leave a variable alone, which is how the latch of a clock gate is written.
fn always_assigns(body: &[Stmt], var: VarId) -> bool {
    body.iter().any(|stmt| match stmt {
        Stmt::If { arms, otherwise } => {
            arms.iter().map(|(_, arm)| arm).chain([otherwise]).all(|arm| always_assigns(arm, var))
        }
        Stmt::Block(_, body) => always_assigns(body, var),
        _ => Node::Stmt(stmt).any(
            &mut |node| matches!(node, Node::Place(&Place { kind: PlaceKind::Var(written), .. }) if written == var),
        ),
    })
}

struct Shadows {
    /// The id of the first.
    first: usize,
    /// What each is the sampled value of, and where that is first asked for.
    all: Vec<(Expr, Location)>,
    /// Their positions, by the first variable that each reads.
    by_var: FxHashMap<VarId, Vec<usize>>,
}

impl Shadows {
    fn replace(&mut self, node: NodeMut<'_>, may_have_changed: &impl Fn(VarId) -> bool) {
        if let NodeMut::Expr(expr) = node
            && let (Some(value), ExprKind::Builtin(call)) = (expr.as_sampled(), &expr.kind)
        {
            let location = call.location;
            *expr = value.clone();
            self.shade(NodeMut::Expr(expr), may_have_changed, location);
        }
    }

    /// Shadows the largest parts that read only variables, so that one word of a memory is not a copy of all.
    fn shade(&mut self, node: NodeMut<'_>, may_have_changed: &impl Fn(VarId) -> bool, location: Location) {
        match node {
            NodeMut::Expr(expr) if expr.only_reads_vars() && !self.is_read_by(expr) => {
                if let Some(var) = first_var(expr, may_have_changed) {
                    *expr = Expr::var(self.shadow(expr, var, location), expr.ty.clone());
                }
            }
            node => node.for_each_child(&mut |child| self.shade(child, may_have_changed, location)),
        }
    }

    /// A shadow holds its value all through a step, so a copy of it would be a step too old.
    fn is_read_by(&self, expr: &Expr) -> bool {
        first_var(expr, &|var| var.index() >= self.first).is_some()
    }

    fn shadow(&mut self, value: &Expr, var: VarId, location: Location) -> VarId {
        let known = self.by_var.entry(var).or_default();
        let position = known.iter().copied().find(|&position| self.all[position].0 == *value).unwrap_or_else(|| {
            known.push(self.all.len());
            self.all.push((value.clone(), location));
            self.all.len() - 1
        });
        VarId((self.first + position) as u32)
    }

    fn add_to(self, design: &mut Design) {
        let Some(&(_, location)) = self.all.first() else { return };
        let shadows = self.all.iter().map(|(value, location)| add_var(design, value, *location));
        let shadows: Vec<Place> = shadows.collect();
        // Logic follows each vector as it changes, so that the end of a step has only copies to make.
        let mut copies = Vec::new();
        let mut others = Vec::new();
        for (shadow, (value, location)) in shadows.into_iter().zip(self.all) {
            if value.ty.width().is_none() {
                others.push(Stmt::Assign(shadow, value));
            } else if matches!(value.kind, ExprKind::Var(_)) {
                copies.push(Stmt::Assign(shadow, value));
            } else {
                let follower = add_var(design, &value, location);
                copies.push(Stmt::Assign(shadow, follower.to_expr()));
                add_process(design, ProcessKind::Comb, vec![Stmt::Assign(follower, value)], location);
            }
        }
        for body in [copies, others].into_iter().filter(|body| !body.is_empty()) {
            add_process(design, ProcessKind::Postponed, body, location);
        }
    }
}

fn add_var(design: &mut Design, first: &Expr, location: Location) -> Place {
    let place = Place::var(VarId(design.vars.len() as u32), first.ty.clone());
    let initial = Some(first.clone());
    design.vars.push(Var { name: "$sampled".to_owned(), scope: ScopeId(0), ty: first.ty.clone(), initial, location });
    place
}

fn add_process(design: &mut Design, kind: ProcessKind, body: Vec<Stmt>, location: Location) {
    design.processes.push(Process::new(kind, Vec::new(), body, ScopeId(0), location));
}

fn first_var(expr: &Expr, test: &impl Fn(VarId) -> bool) -> Option<VarId> {
    let mut first = None;
    Node::Expr(expr).any(&mut |node| {
        if let Node::Expr(&Expr { kind: ExprKind::Var(var), .. }) = node {
            first = test(var).then_some(var);
        }
        first.is_some()
    });
    first
}
