//! Lowers the counters of coverage, and the final process that reports them.
//!
//! A clocked process or a thread counts each run of a block. How often logic runs is up to the engine, so logic only
//! sets a flag for each block that it reaches, and the `observer` counts how often a flag comes to rest set anew.
//! No two processes that could be compiled share a counter: each has its own copy of the functions that it calls.

mod observer;

use fud3_sim_ir::{self as ir, NodeMut, Place, PlaceKind, ProcessKind, Sensitivity, Stmt, VarId, Verification};
use fud3_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use self::observer::{Lane, Observer};
use super::frame::Frame;
use super::instances::{At, InstanceId};
use super::{Lowering, build, expr};
use crate::cover::{Covered, is_counted};
use crate::typed::{CoverPoint, Subroutine, Watch};

const COUNT: ir::Type = ir::Type::Bits(64);

#[derive(Default)]
pub(super) struct Counters {
    pub owner: Owner,
    processes: u32,
    /// Those of the process that is being lowered.
    own: FxHashSet<VarId>,
    /// By instance and block. One of a single bit is a flag.
    of_blocks: FxHashMap<(InstanceId, usize), Vec<VarId>>,
    of_assertions: Vec<(InstanceId, CoverPoint, Place)>,
}

/// Whose counters the code that is being lowered has.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    /// The interpreter runs them all, so they can share.
    #[default]
    Threads,
    Process(u32),
    /// Anything may call it, logic too, so it counts nothing.
    Nobody,
}

/// What [`leave_process`] restores.
pub(super) struct Outer {
    owner: Owner,
    own: FxHashSet<VarId>,
    routines: usize,
}

fn counts_blocks(lw: &Lowering) -> bool {
    lw.options.covered.lines || lw.options.covered.user
}

pub(super) fn owner_of(lw: &Lowering, subroutine: &Subroutine) -> Owner {
    match lw.counters.owner {
        _ if !counts_blocks(lw) || subroutine.has_this => Owner::Threads,
        _ if !is_counted(subroutine) => Owner::Nobody,
        owner => owner,
    }
}

pub(super) fn enter_process(lw: &mut Lowering) -> Outer {
    let counters = &mut lw.counters;
    counters.processes += 1;
    let owner = std::mem::replace(&mut counters.owner, Owner::Process(counters.processes));
    Outer { owner, own: std::mem::take(&mut counters.own), routines: lw.design.routines.len() }
}

/// Only now is it known whether the process is logic, whose counters must be flags.
pub(super) fn leave_process(f: &mut Frame, outer: Outer, kind: &ProcessKind, body: &mut Vec<Stmt>) {
    f.lw.counters.owner = outer.owner;
    let own = std::mem::replace(&mut f.lw.counters.own, outer.own);
    let is_logic = match kind {
        ProcessKind::Comb | ProcessKind::Always(Sensitivity::Inferred) => true,
        ProcessKind::Always(_) => !f.behaviour.effects,
        _ => false,
    };
    if own.is_empty() || !is_logic {
        return;
    }
    let set = |var, value| Stmt::Assign(Place::var(var, ir::Type::BIT), build::boolean(value));
    let called = f.lw.design.routines[outer.routines..].iter_mut().flat_map(|routine| &mut routine.body);
    for stmt in body.iter_mut().chain(called) {
        NodeMut::Stmt(stmt).rewrite(&mut |node| {
            if let NodeMut::Stmt(stmt) = node
                && let Stmt::Assign(Place { kind: PlaceKind::Var(var), .. }, _) = *stmt
                && own.contains(&var)
            {
                *stmt = set(var, true);
            }
        });
    }
    let mut flags = Vec::from_iter(own);
    flags.sort_unstable();
    for flag in &flags {
        let var = &mut f.lw.design.vars[flag.index()];
        var.ty = ir::Type::BIT;
        var.initial = Some(build::boolean(false));
    }
    body.splice(..0, flags.into_iter().map(|flag| set(flag, false)));
}

pub(super) fn count(f: &mut Frame, block: usize, span: Span) -> Option<Stmt> {
    if f.lw.counters.owner == Owner::Nobody {
        return None;
    }
    let counter = f.lw.hidden(f.at.instance.root(), "$count", COUNT, span);
    let counters = &mut f.lw.counters;
    counter.for_each_var(&mut |var| {
        counters.of_blocks.entry((f.at.instance, block)).or_default().push(var);
        counters.own.extend((counters.owner != Owner::Threads).then_some(var));
    });
    Some(build::increment(&counter, 1))
}

/// Tells a `$report_coverage` which instance it is in.
pub(super) fn name_scope(f: &mut Frame, callee: &mut ir::Builtin) {
    if let ir::Builtin::Verification(callee) = callee
        && let Verification::CountAt { scope, .. } = &mut **callee
    {
        *scope = f.path();
    }
}

/// A variable whose last value is the count of a point.
pub(super) fn counter(f: &mut Frame, point: CoverPoint) -> Place {
    let counter = f.lw.hidden(f.at, "$count", COUNT, point.span);
    f.lw.counters.of_assertions.push((f.at.instance, point, counter.clone()));
    counter
}

/// Adds the observer and the report, to a design that is otherwise complete.
pub(super) fn finish(lw: &mut Lowering) {
    if lw.options.covered == Covered::default() {
        return;
    }
    let mut observer = Observer::new(lw);
    let mut report = Vec::new();
    let mut toggles = FxHashMap::default();
    for instance in lw.instances.ids() {
        let plan = &lw.instances[instance].body.coverage;
        for (block, points) in plan.blocks.iter().enumerate() {
            let vars = lw.counters.of_blocks.remove(&(instance, block)).unwrap_or_default();
            let (flags, counters): (Vec<_>, Vec<_>) =
                vars.into_iter().partition(|var| lw.design.vars[var.index()].ty == ir::Type::BIT);
            if !flags.is_empty() {
                let is_reached = build::chain(
                    ir::BinaryOp::Or,
                    flags.iter().map(|&flag| ir::Expr::var(flag, ir::Type::BIT)).collect(),
                );
                let lanes = observer.watch(lw, build::not(is_reached.clone()), is_reached, true);
                for point in points {
                    report.extend(report_lanes(lw, instance, point, std::slice::from_ref(&point.name), &lanes));
                }
            }
            if flags.is_empty() || !counters.is_empty() {
                let counts = counters.into_iter().map(|var| ir::Expr::var(var, COUNT)).chain([build::zero(COUNT)]);
                let count = build::chain(ir::BinaryOp::Add, counts.collect());
                report.extend(points.iter().map(|point| report_count(lw, instance, point, count.clone())));
            }
        }
        for watch in &plan.watches {
            let key =
                watch.toggle.and_then(|(variable, rises)| Some((lw.storage.existing(instance, variable)?, rises)));
            let lanes = key
                .and_then(|key| toggles.get(&key).cloned())
                .unwrap_or_else(|| observe(lw, &mut observer, instance, watch));
            let point = CoverPoint { kind: watch.kind, scope: watch.scope, span: watch.span, name: String::new() };
            report.extend(report_lanes(lw, instance, &point, &watch.names, &lanes));
            toggles.extend(key.map(|key| (key, lanes)));
        }
    }
    for (instance, point, counter) in std::mem::take(&mut lw.counters.of_assertions) {
        report.push(report_count(lw, instance, &point, counter.to_expr()));
    }
    observer.finish(lw, report);
}

fn observe(lw: &mut Lowering, observer: &mut Observer, instance: InstanceId, watch: &Watch) -> Vec<Lane> {
    let [from, to] = [&watch.from, &watch.to]
        .map(|value| expr::assigned_value(&mut Frame::new(lw, At { instance, scope: watch.scope }), value));
    observer.watch(lw, from, to, watch.starts_set)
}

fn report_count(lw: &mut Lowering, instance: InstanceId, point: &CoverPoint, count: ir::Expr) -> Stmt {
    let scope = lw.path(At { instance, scope: point.scope });
    Stmt::builtin(
        Verification::Count { kind: point.kind, scope, name: point.name.clone() }.into(),
        [count],
        lw.location(point.span),
    )
}

/// Each lane has the next 64 of the names.
fn report_lanes(
    lw: &mut Lowering,
    instance: InstanceId,
    point: &CoverPoint,
    names: &[String],
    lanes: &[Lane],
) -> Vec<Stmt> {
    let scope = lw.path(At { instance, scope: point.scope });
    let report = |(names, lane): (&[String], &Lane)| {
        let callee = Verification::CountEach {
            kind: point.kind,
            scope: scope.clone(),
            names: names.to_vec(),
            offset: lane.offset,
        };
        Stmt::builtin(callee.into(), [lane.counts.to_expr()], lw.location(point.span))
    };
    names.chunks(64).zip(lanes).map(report).collect()
}
