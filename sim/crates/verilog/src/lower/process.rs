//! Lowers the procedures, continuous assignments, gates and port connections of each scope to processes.

use fud3_sim_ir::{self as ir, Edge, LocalId, Loss, Sensitivity, Stmt, Trigger};
use fud3_source::Span;

use super::drive::Drive;
use super::frame::{Behaviour, Frame};
use super::instances::{At, InstanceId};
use super::stmt::{self, timing};
use super::{Lowering, build, expr, gates, storage};
use crate::typed::{
    self, Connection, Direction, Driver, Expr, GateKind, ProcedureKind, ProcessKind, ScopeId, StmtKind, Strengths,
    Timing, VariableId,
};

/// What is needed of a process once all are lowered, besides its statements.
pub(super) struct Notes {
    pub instance: InstanceId,
    pub span: Span,
    /// It is a continuous assignment, a gate or a port.
    pub is_continuous: bool,
    /// That of the port which it connects.
    pub port: Option<Direction>,
    pub behaviour: Behaviour,
    pub statics: Vec<(VariableId, LocalId)>,
}

/// Lowers a scope and all below it. Those come first, as they do in Icarus.
pub(super) fn lower_scope(lw: &mut Lowering, at: At) {
    lw.instances.below(at).into_iter().for_each(|below| lower_scope(lw, below));
    let body = lw.instances[at.instance].body;
    if at.scope == ScopeId::ROOT {
        super::specify::lower(lw, at.instance);
        (0..body.ports.len()).for_each(|number| connect(lw, at.instance, number));
    }
    for process in &body[at.scope].processes {
        let span = process.span;
        match &process.kind {
            ProcessKind::Procedure(kind, stmt) => add(lw, at, span, |f| procedure(f, *kind, stmt, span)),
            ProcessKind::Service(stmt) => add(lw, at, span, |f| super::program::service(f, stmt)),
            ProcessKind::Driver(it) => continuous(lw, at, span, |f, out| driver(f, it, out)),
            ProcessKind::Gate(it) => {
                let count = if matches!(it.kind, GateKind::Tran { .. }) { 1 } else { it.outputs.len() };
                for output in &it.outputs[..count] {
                    continuous(lw, at, span, |f, out| gates::lower(f, it, output, out));
                }
            }
            ProcessKind::Alias(nets) => {
                nets[1..]
                    .iter()
                    .for_each(|net| gates::join(&mut Frame::new(lw, at), [&nets[0], net], Loss::None, None));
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
    let outer = super::coverage::enter_process(lw);
    let mut frame = Frame::new(lw, at);
    let (kind, mut body) = lower(&mut frame);
    super::coverage::leave_process(&mut frame, outer, &kind, &mut body);
    if body.is_empty() {
        return;
    }
    let is_continuous = kind == ir::ProcessKind::Comb;
    let notes = Notes {
        instance: at.instance,
        span,
        is_continuous,
        port: None,
        behaviour: frame.behaviour,
        statics: frame.statics(),
    };
    let locals = frame.locals;
    let process = ir::Process::new(kind, locals, body, lw.level(at), lw.location(span));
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
    let body = if f.is_lenient { super::deferred::body(f, true, stmt) } else { stmt::body(f, stmt) };
    (kind, body)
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
    let is_level_sensitive = triggers.iter().flatten().all(|trigger| trigger.edge == Edge::Change);
    let mut body = super::deferred::body(f, is_level_sensitive, inner);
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

fn driver(f: &mut Frame, Driver { target, value, delays, strengths }: &Driver, out: &mut Vec<Stmt>) {
    let lowered = expr::assigned_value(f, value);
    Drive { delays, strengths: *strengths, span: target.span }.scatter(f, target, lowered, &value.ty, out);
}

/// Connects a port by a continuous assignment, unless it is one with its connection.
fn connect(lw: &mut Lowering, instance: InstanceId, number: usize) {
    let site = lw.instances[instance].site;
    let port = &lw.instances[instance].body.ports[number];
    if let (Some((above, site)), Some(name)) = (site, &port.name)
        && let Connection::Interfaces(routes) = &site.connections[number]
        && let [route] = routes[..]
    {
        let interface = lw.path(lw.instances.follow(above.instance, route).root());
        let level = lw.level(instance.root());
        lw.design.scopes[level.index()].interface_ports.push((name.clone(), interface));
    }
    let Some(inside) = &port.inside else { return };
    if lw.storage.is_joined(&lw.instances, instance, number) {
        return;
    }
    let own = instance.root();
    let above = site.map_or(own, |(above, _)| above);
    let mut view = storage::view(lw, own, inside);
    super::specify::delay(lw, &mut view);
    let feed = |lw: &mut Lowering, at, value: &Expr, target| {
        continuous(lw, at, value.span, |f, out| {
            let lowered = expr::assigned_value(f, value);
            let lowered = expr::convert::convert(f, lowered, &value.ty, &inside.ty, value.span);
            Drive::plain(value.span).value(f, target, lowered, out);
        });
    };
    let before = lw.processes.len();
    match (site.map_or(&Connection::Absent, |(_, site)| &site.connections[number]), &port.default) {
        (Connection::Input(outside), _) => feed(lw, above, outside, view),
        (Connection::Output(outside), _) => {
            continuous(lw, above, outside.span, |f, out| {
                Drive::plain(outside.span).scatter(f, outside, view, &inside.ty, out)
            });
        }
        (Connection::Shared(outside), _) => {
            match (build::place(&view), build::place(&storage::view(lw, above, outside))) {
                (Some(inner), Some(outer)) => lw.nets.join([&inner, &outer], Loss::None, None),
                _ => feed(lw, above, outside, view),
            }
        }
        (Connection::Absent, Some(default)) => feed(lw, own, default, view),
        (Connection::Absent | Connection::Open, _)
            if let (Some(is_high), Some(place)) = (port.pull, build::place(&view)) =>
        {
            lw.nets.pull(&place, is_high, Strengths::PULL);
        }
        _ => {}
    }
    lw.processes[before..].iter_mut().for_each(|notes| notes.port = Some(port.direction));
}
