//! The thread that passes an instance's outputs on after the delays of its paths (IEEE 1800-2017 30.4, 30.5).

use std::collections::BTreeMap;

use fud3_sim_ir::timing::TRANSITIONS;
use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Expr, ExprKind, Place, PlaceKind, Plane, Stmt, Trigger, VarId};
use fud3_source::Span;

use crate::lower::frame::Frame;
use crate::lower::instances::At;
use crate::lower::{Lowering, build, expr, process};
use crate::typed::{Edge, ModulePath};

/// The place of each transition among a path's delays, in four bits, by the states before and after: 0, 1, X and Z.
const PLACES: u64 = 0x0b35_a079_4801_2600;

/// A way by which one bit of an output may change.
struct Way<'d> {
    path: &'d ModulePath,
    slot: u32,
    /// When its source last changed.
    changed: Expr,
}

pub(super) fn lower(lw: &mut Lowering, at: At, start: u32) {
    let paths = &lw.instances[at.instance].body.paths;
    let Some(first) = paths.first() else { return };
    process::add(lw, at, first.span, |f| (ir::ProcessKind::Thread, thread(f, paths, start, first.span)));
}

fn thread(f: &mut Frame, paths: &[ModulePath], start: u32, span: Span) -> Vec<Stmt> {
    let mut round = Vec::new();
    let mut triggers = Vec::new();
    let mut outputs: BTreeMap<VarId, Vec<Vec<Way>>> = BTreeMap::new();
    for (slot, path) in (start..).step_by(TRANSITIONS).zip(paths) {
        let source = f.watching(|f| expr::value(f, &path.source));
        let target = expr::value(f, &path.target);
        let Some((var, offset)) = vector_of(&target) else {
            f.lw.refuse(path.target.span, "a path that ends at this part of a port");
            continue;
        };
        let width = f.lw.design.vars[var.index()].ty.width().unwrap_or(0);
        let bits = outputs.entry(var).or_insert_with(|| (0..width).map(|_| Vec::new()).collect());
        let whole = path.is_full.then(|| stamp(f, source.clone(), path.edge, span, &mut round));
        for bit in 0..target.width() {
            let changed =
                whole.clone().unwrap_or_else(|| stamp(f, build::slice(source.clone(), bit, 1), None, span, &mut round));
            bits[(offset + bit) as usize].push(Way { path, slot, changed });
        }
        triggers.push(Trigger::change(source));
    }
    for (var, bits) in outputs {
        let output = Expr::var(var, f.lw.design.vars[var.index()].ty.clone());
        let delayed = f.add_var("$delayed", build::zero(output.ty.clone()), span);
        delayed.for_each_var(&mut |own| _ = f.lw.timings.delayed.insert(var, own));
        for (bit, ways) in (0..).zip(&bits) {
            let value = build::slice(output.clone(), bit, 1);
            let seen = f.add_local(value.ty.clone());
            let mut body = Vec::new();
            let delay = remaining_delay(f, ways, transition(&seen.to_expr(), &value), span, &mut body).into();
            body.push(Stmt::Inertial { place: delayed.clone().slice(bit, 1), value: value.clone(), delay });
            body.push(Stmt::Assign(seen.clone(), value.clone()));
            build::branch([(build::not(build::identical(seen.to_expr(), value)), body)], Vec::new(), &mut round);
        }
        triggers.push(Trigger::change(output));
    }
    round.push(Stmt::Await(triggers));
    vec![f.while_loop(build::boolean(true), round, span)]
}

fn vector_of(target: &Expr) -> Option<(VarId, u32)> {
    match build::place(target)?.kind {
        PlaceKind::Var(var) => Some((var, 0)),
        PlaceKind::Slice(base, offset) if let ExprKind::Var(var) = base.to_expr().kind => Some((var, offset)),
        _ => None,
    }
}

fn now(f: &Frame, span: Span) -> Expr {
    f.builtin(ir::Type::Bits(64), Builtin::Time, [], span)
}

/// Keeps the time of a source's last change, or of its last such edge.
fn stamp(f: &mut Frame, source: Expr, edge: Option<Edge>, span: Span, out: &mut Vec<Stmt>) -> Expr {
    let source = if edge.is_some() { build::slice(source, 0, 1) } else { source };
    let seen = f.add_local(source.ty.clone());
    let time = f.add_local(ir::Type::Bits(64));
    let mut fires = build::not(build::identical(seen.to_expr(), source.clone()));
    if let Some(edge @ (Edge::Pos | Edge::Neg)) = edge {
        let is = |bit: Expr, level: bool| build::identical(bit, build::boolean(level));
        let rises = edge == Edge::Pos;
        let leads_there = build::binary(BinaryOp::Or, is(seen.to_expr(), !rises), is(source.clone(), rises));
        fires = build::binary(BinaryOp::And, fires, leads_there);
    }
    build::branch([(fires, vec![Stmt::Assign(time.clone(), now(f, span))])], Vec::new(), out);
    out.push(Stmt::Assign(seen, source));
    time.to_expr()
}

/// The place of a change among a path's delays.
fn transition(before: &Expr, after: &Expr) -> Expr {
    let state = |bit: &Expr| {
        let plane = |plane| bit.clone().plane(plane);
        [plane(Plane::Unknown), build::binary(BinaryOp::Or, plane(Plane::Ones), plane(Plane::Floating))]
    };
    let offset = [[Expr::number(1, 0)].as_slice(), &state(before), &state(after), &[Expr::number(2, 0)]].concat();
    build::resize(build::select(Expr::number(64, PLACES), build::concat(offset), 4), 32, false)
}

/// Of the ways that are open, those whose sources changed last count, and of those the quickest.
fn remaining_delay(f: &mut Frame, ways: &[Way], transition: Expr, span: Span, out: &mut Vec<Stmt>) -> Expr {
    let less = |a: &Expr, b: &Expr| build::binary(BinaryOp::Less, a.clone(), b.clone());
    let transition = f.shared(transition, out);
    let [latest, due] = [0; 2].map(|first| f.temporary(Expr::number(64, first), out));
    let is_first = f.temporary(build::boolean(true), out);
    for way in ways {
        let delay = super::time_at(f, build::binary(BinaryOp::Add, transition.clone(), build::int(way.slot.into())));
        let arrival = build::binary(BinaryOp::Add, way.changed.clone(), delay);
        let is_as_late = build::binary(BinaryOp::Equal, latest.to_expr(), way.changed.clone());
        let is_quicker = build::binary(BinaryOp::And, is_as_late, less(&arrival, &due.to_expr()));
        let wins =
            build::chain(BinaryOp::Or, vec![is_first.to_expr(), less(&latest.to_expr(), &way.changed), is_quicker]);
        let set = |place: &Place, value: Expr| Stmt::Assign(place.clone(), value);
        let take = vec![set(&latest, way.changed.clone()), set(&due, arrival), set(&is_first, build::boolean(false))];
        let counts = build::binary(BinaryOp::And, is_open(f, way.path, ways), wins);
        build::branch([(counts, take)], Vec::new(), out);
    }
    let now = now(f, span);
    build::choose([(less(&now, &due.to_expr()), build::binary(BinaryOp::Sub, due.to_expr(), now))], Expr::number(64, 0))
}

/// A condition that is X or Z counts as true.
fn is_open(f: &mut Frame, path: &ModulePath, ways: &[Way]) -> Expr {
    if let Some(condition) = &path.condition {
        let value = build::slice(expr::value(f, condition), 0, 1);
        return build::not(build::identical(value, build::boolean(false)));
    }
    let mut open = build::boolean(true);
    for rival in ways.iter().filter(|way| path.is_default && way.path.condition.is_some()) {
        if rival.path.source.variable() == path.source.variable() {
            open = build::binary(BinaryOp::And, open, build::not(is_open(f, rival.path, ways)));
        }
    }
    open
}
