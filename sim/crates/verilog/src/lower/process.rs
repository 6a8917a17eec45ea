//! Lowers the procedures, continuous assignments, gates and port connections of each scope to processes.

use fud3_sim_ir::{self as ir, BinaryOp, Bits, Edge, LocalId, Sensitivity, Stmt, Trigger, UnaryOp};
use fud3_source::Span;

use super::frame::{Behaviour, Frame};
use super::instances::{At, InstanceId};
use super::stmt::{self, assign, timing};
use super::{Lowering, build, expr, routine, storage};
use crate::typed::{
    self, Connection, Driver, Expr, Gate, GateKind, NetKind, ProcedureKind, ProcessKind, ScopeId, StmtKind, Timing,
    Type, VariableId,
};

/// What is needed of a process once all are lowered, besides its statements.
pub(super) struct Notes {
    pub instance: InstanceId,
    pub span: Span,
    /// It is a continuous assignment, a gate or a port.
    pub is_continuous: bool,
    pub behaviour: Behaviour,
    pub statics: Vec<(VariableId, LocalId)>,
}

/// Lowers a scope and all below it. Those come first, as they do in Icarus.
pub(super) fn lower_scope(lw: &mut Lowering, at: At) {
    lw.instances.below(at).into_iter().for_each(|below| lower_scope(lw, below));
    let body = lw.instances[at.instance].body;
    if at.scope == ScopeId::ROOT {
        (0..body.ports.len()).for_each(|number| connect(lw, at.instance, number));
    }
    for process in &body[at.scope].processes {
        let span = process.span;
        match &process.kind {
            ProcessKind::Procedure(kind, stmt) => add(lw, at, span, |f| procedure(f, *kind, stmt, span)),
            ProcessKind::Service(stmt) => add(lw, at, span, |f| super::program::service(f, stmt)),
            ProcessKind::Driver(it) => continuous(lw, at, span, |f, out| driver(f, it, out)),
            ProcessKind::Gate(it) => {
                it.outputs.iter().for_each(|output| continuous(lw, at, span, |f, out| gate(f, it, output, out)));
            }
        }
    }
}

pub(super) fn add(
    lw: &mut Lowering,
    at: At,
    span: Span,
    lower: impl FnOnce(&mut Frame) -> (ir::ProcessKind, Vec<Stmt>),
) {
    let mut frame = Frame::new(lw, at);
    let (kind, body) = lower(&mut frame);
    if body.is_empty() {
        return;
    }
    let is_continuous = kind == ir::ProcessKind::Comb;
    let notes =
        Notes { instance: at.instance, span, is_continuous, behaviour: frame.behaviour, statics: frame.statics() };
    let locals = frame.locals;
    let process = ir::Process { kind, locals, body, scope: lw.level(at), location: lw.location(span) };
    lw.design.processes.push(process);
    lw.processes.push(notes);
}

fn continuous(lw: &mut Lowering, at: At, span: Span, lower: impl FnOnce(&mut Frame, &mut Vec<Stmt>)) {
    add(lw, at, span, |f| {
        f.is_lenient = true;
        let mut body = Vec::with_capacity(1);
        lower(f, &mut body);
        (ir::ProcessKind::Comb, body)
    });
}

fn procedure(f: &mut Frame, kind: ProcedureKind, stmt: &typed::Stmt, span: Span) -> (ir::ProcessKind, Vec<Stmt>) {
    f.may_wait = matches!(kind, ProcedureKind::Initial | ProcedureKind::Always | ProcedureKind::AlwaysFf);
    let kind = match kind {
        ProcedureKind::Initial => return (ir::ProcessKind::Thread, super::program::initial(f, stmt)),
        ProcedureKind::Final => ir::ProcessKind::Final,
        ProcedureKind::AlwaysComb | ProcedureKind::AlwaysLatch => ir::ProcessKind::Always(Sensitivity::Inferred),
        ProcedureKind::Always | ProcedureKind::AlwaysFf => return always(f, stmt, span),
    };
    f.is_lenient = matches!(kind, ir::ProcessKind::Always(_));
    (kind, stmt::body(f, stmt))
}

/// A block that waits only at its start needs no thread.
fn always(f: &mut Frame, stmt: &typed::Stmt, span: Span) -> (ir::ProcessKind, Vec<Stmt>) {
    let forever = |f: &Frame, body| (ir::ProcessKind::Thread, vec![f.while_loop(build::boolean(true), body, span)]);
    f.round_start = Some(0);
    f.is_lenient = true;
    let (triggers, inner) = match &stmt.kind {
        StmtKind::Timed(control, inner) if let Timing::Event(events) = &**control => {
            let triggers = timing::triggers(f, events);
            f.sampling.clock = super::sampled::inferred_clock(events, &triggers, inner);
            (Some(triggers), inner)
        }
        StmtKind::Timed(control, inner) if matches!(**control, Timing::Implicit) => (None, inner),
        _ => {
            f.is_lenient = false;
            let body = stmt::body(f, stmt);
            return forever(f, body);
        }
    };
    f.is_lenient = triggers.is_none();
    let mut body = stmt::body(f, &**inner);
    if f.behaviour.suspends {
        body.insert(0, Stmt::Await(triggers.unwrap_or_else(|| Trigger::changes_in(&body))));
        return forever(f, body);
    }
    let kind = match triggers {
        None => ir::ProcessKind::Always(Sensitivity::Implicit),
        Some(triggers) if triggers.iter().all(|it| it.edge == Edge::Change && it.guard.is_none()) => {
            ir::ProcessKind::Always(Sensitivity::List(triggers))
        }
        Some(triggers) => ir::ProcessKind::Clocked(triggers),
    };
    (kind, body)
}

/// The value of a driver, which may not switch off.
fn driven_value(f: &mut Frame, value: &Expr) -> ir::Expr {
    if expr::floating(value) == expr::Floating::Sometimes {
        f.lw.refuse(value.span, "a tri-state driver (one that is Z under some condition)");
    }
    expr::assigned_value(f, value)
}

fn driver(f: &mut Frame, Driver { target, value, delays }: &Driver, out: &mut Vec<Stmt>) {
    let lowered = driven_value(f, value);
    drive_from(f, target, lowered, &value.ty, delays, out);
}

fn gate(f: &mut Frame, gate: &Gate, output: &Expr, out: &mut Vec<Stmt>) {
    let (op, inverts) = match gate.kind {
        GateKind::And | GateKind::Buf => (BinaryOp::And, false),
        GateKind::Nand | GateKind::Not => (BinaryOp::And, true),
        GateKind::Or => (BinaryOp::Or, false),
        GateKind::Nor => (BinaryOp::Or, true),
        GateKind::Xor => (BinaryOp::Xor, false),
        GateKind::Xnor => (BinaryOp::Xor, true),
    };
    let value = build::chain(op, gate.inputs.iter().map(|input| expr::assigned_value(f, input)).collect());
    drive_from(f, output, if inverts { build::not(value) } else { value }, &Type::BIT, &gate.delays, out);
}

/// Drives a target of any shape with a value of this type.
fn drive_from(f: &mut Frame, target: &Expr, value: ir::Expr, from: &Type, delays: &[Expr], out: &mut Vec<Stmt>) {
    for (part, value) in assign::scatter(f, target, value, from, out) {
        drive(f, part, value, delays, target.span, out);
    }
}

/// Assigns after the driver's own delays, and those of the net.
fn drive(f: &mut Frame, target: ir::Expr, value: ir::Expr, delays: &[Expr], span: Span, out: &mut Vec<Stmt>) {
    // A supply overrides any other driver.
    if let ir::ExprKind::Var(var) = target.kind
        && matches!(f.lw.storage.wiring[var.index()].net, Some(NetKind::Supply0 | NetKind::Supply1))
    {
        return;
    }
    assign::store(f, target, value, span, out, &mut |f, place, value| {
        let own = transition_delay(delays, &value, |delay| timing::delay(f, delay));
        let mut delayed = None;
        place.for_each_var(&mut |var| delayed = delayed.or(f.lw.storage.wiring[var.index()].delayed));
        let declared = delayed.and_then(|(instance, id)| {
            let net = &f.lw.instances[instance].body[id];
            let at = At { instance, scope: net.scope };
            let lower =
                |delay: &Expr| routine::self_contained(f.lw, at, &net.name, delay.span, |f| timing::delay(f, delay));
            transition_delay(&net.net()?.delays, &value, lower)
        });
        match own.into_iter().chain(declared).reduce(|a, b| build::binary(BinaryOp::Add, a, b)) {
            Some(delay) if build::truth(&delay) != Some(false) => Stmt::Inertial { place, value, delay: delay.into() },
            _ => Stmt::Assign(place, value),
        }
    });
}

/// The second delay is for a change to zero. Nothing here turns off, so the third is never used.
fn transition_delay(delays: &[Expr], value: &ir::Expr, mut lower: impl FnMut(&Expr) -> ir::Expr) -> Option<ir::Expr> {
    match delays {
        [] => None,
        [rise, fall, ..] if value.width() > 0 => {
            Some(build::choose([(build::unary(UnaryOp::Any, value.clone()), lower(rise))], lower(fall)))
        }
        [only, ..] => Some(lower(only)),
    }
}

/// Connects a port by a continuous assignment, unless it is one with its connection.
fn connect(lw: &mut Lowering, instance: InstanceId, number: usize) {
    let site = lw.instances[instance].site;
    let port = &lw.instances[instance].body.ports[number];
    let Some(inside) = &port.inside else { return };
    if lw.storage.is_joined(&lw.instances, instance, number) {
        return;
    }
    let own = instance.root();
    let above = site.map_or(own, |(above, _)| above);
    let feed = |lw: &mut Lowering, at, span, value: &dyn Fn(&mut Frame) -> ir::Expr| {
        let target = storage::view(lw, own, inside);
        continuous(lw, at, span, |f, out| {
            let value = value(f);
            drive(f, target, value, &[], span, out);
        });
    };
    match (site.map_or(&Connection::Absent, |(_, site)| &site.connections[number]), &port.default) {
        (Connection::Input(outside), _) => feed(lw, above, outside.span, &|f| driven_value(f, outside)),
        (Connection::Output(outside), _) => {
            let value = storage::view(lw, own, inside);
            continuous(lw, above, outside.span, |f, out| drive_from(f, outside, value, &inside.ty, &[], out));
        }
        (Connection::Shared(outside), _) => lw.refuse(outside.span, "an `inout` port that is not one whole net"),
        (Connection::Absent, Some(default)) => feed(lw, own, default.span, &|f| driven_value(f, default)),
        (Connection::Absent | Connection::Open, _) if port.pull == Some(true) && inside.ty.is_packed() => {
            feed(lw, own, port.span, &|_| ir::Expr::bits(Bits::ones(inside.ty.width())));
        }
        _ => {}
    }
}
