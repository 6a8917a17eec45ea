//! Gives each static variable and net its place in the IR. A port is one with its connection where nothing can tell.

use std::rc::Rc;
use std::sync::Arc;

use fud3_sim_ir::{self as ir, SignalKind, VarId};
use fud3_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::frame::Frame;
use super::instances::{At, InstanceId, Instances};
use super::types::{self, is_stored_like, stored};
use super::{Lowering, build, expr, routine};
use crate::typed::{
    BodyId, Connection, Direction, Expr, ExprKind, NetKind, Node, ScopeKind, Shape, Type, Variable, VariableId,
};

pub(super) struct Storage {
    /// By instance, and then by variable.
    slots: Vec<Vec<Slot>>,
    /// The number of the port that each variable of a body is.
    ports: FxHashMap<(BodyId, VariableId), usize>,
    /// One for each variable of the IR.
    pub wiring: Vec<Wiring>,
    /// The variables whose first values are still to be lowered.
    initializers: Vec<(VarId, InstanceId, VariableId)>,
    forms: FxHashMap<Type, Option<Arc<ir::Form>>>,
}

#[derive(Clone)]
enum Slot {
    Empty,
    /// Its connection is being looked at.
    Joining,
    Own(VarId),
    /// It is a port, and one with this variable.
    Joined(VarId),
    /// It is a port, and another name for this expression.
    View(Rc<ir::Expr>),
}

/// How a variable of the IR is driven.
#[derive(Clone, Copy, Default)]
pub(super) struct Wiring {
    pub net: Option<NetKind>,
    /// The net whose declaration has delays.
    pub delayed: Option<(InstanceId, VariableId)>,
    /// It also stands for an output port that is a variable.
    is_claimed: bool,
    /// Where a statement first assigns it.
    pub assigned: Option<Span>,
    pub is_forced: bool,
    /// It has several drivers, so no variable can stand for one of them.
    is_contested: bool,
    /// One of its names is a variable that gives it its value.
    is_variable: bool,
}

impl Wiring {
    /// Whether it is Z where nothing drives it.
    pub fn is_net(&self) -> bool {
        self.net.is_some() && !self.is_variable
    }
}

impl Storage {
    pub fn new(instances: &Instances) -> Self {
        let mut slots = Vec::new();
        let mut ports = FxHashMap::default();
        let mut seen = FxHashSet::default();
        for instance in instances.ids().map(|id| &instances[id]) {
            slots.push(vec![Slot::Empty; instance.body.variables.len()]);
            if !seen.insert(instance.id) {
                continue;
            }
            for (number, port) in instance.body.ports.iter().enumerate() {
                if let Some(Expr { kind: ExprKind::Variable(variable), .. }) = port.inside {
                    ports.entry((instance.id, variable.id)).or_insert(number);
                }
            }
        }
        Self { slots, ports, wiring: Vec::new(), initializers: Vec::new(), forms: FxHashMap::default() }
    }

    /// The variable of the IR that it has so far.
    pub fn existing(&self, instance: InstanceId, id: VariableId) -> Option<VarId> {
        match self.slots[instance.index()][id.index()] {
            Slot::Own(var) | Slot::Joined(var) => Some(var),
            Slot::Empty | Slot::Joining | Slot::View(_) => None,
        }
    }

    /// Whether a port needs no assignment to connect it.
    pub fn is_joined(&self, instances: &Instances, instance: InstanceId, number: usize) -> bool {
        let Some(Expr { kind: ExprKind::Variable(variable), .. }) = instances[instance].body.ports[number].inside
        else {
            return false;
        };
        matches!(self.slots[instance.index()][variable.id.index()], Slot::Joined(_) | Slot::View(_))
            && self.ports.get(&(instances[instance].id, variable.id)) == Some(&number)
    }

    pub fn add(&mut self, design: &mut ir::Design, var: ir::Var) -> VarId {
        design.vars.push(var);
        self.wiring.push(Wiring::default());
        VarId(design.vars.len() as u32 - 1)
    }
}

/// Places the variables of a scope and of those below it, so that they are numbered as they are written.
pub(super) fn declare(lw: &mut Lowering, at: At) {
    let body = lw.instances[at.instance].body;
    body[at.scope].variables.iter().for_each(|&id| drop(place(lw, at.instance, id)));
    lw.instances.below(at).into_iter().for_each(|below| declare(lw, below));
}

/// The expression that reads a static variable or a net.
pub(super) fn read(lw: &mut Lowering, instance: InstanceId, id: VariableId) -> ir::Expr {
    match place(lw, instance, id) {
        Slot::Own(var) | Slot::Joined(var) => ir::Expr::var(var, lw.design.vars[var.index()].ty.clone()),
        Slot::View(view) => ir::Expr::clone(&view),
        Slot::Empty | Slot::Joining => unreachable!("the variable has just been placed"),
    }
}

/// The variable of the IR behind one that is no `inout` or `ref` port.
pub(super) fn var(lw: &mut Lowering, instance: InstanceId, id: VariableId) -> VarId {
    place(lw, instance, id);
    lw.storage.existing(instance, id).expect("only a port is a view")
}

fn place(lw: &mut Lowering, instance: InstanceId, id: VariableId) -> Slot {
    let slot = |lw: &Lowering| lw.storage.slots[instance.index()][id.index()].clone();
    let joined = match slot(lw) {
        Slot::Empty => {
            lw.storage.slots[instance.index()][id.index()] = Slot::Joining;
            let joined = join(lw, instance, id);
            // A port that is connected to itself has been placed meanwhile.
            if !matches!(slot(lw), Slot::Joining) {
                return slot(lw);
            }
            joined
        }
        Slot::Joining => None,
        placed => return placed,
    };
    let variable = &lw.instances[instance].body[id];
    let at = At { instance, scope: variable.scope };
    let placed = joined.unwrap_or_else(|| Slot::Own(add_var(lw, at, variable)));
    if let Slot::Own(var) | Slot::Joined(var) = placed {
        add_signal(lw, at, variable, var);
        wire(lw, instance, id, var);
    }
    lw.storage.slots[instance.index()][id.index()] = placed.clone();
    placed
}

fn add_var(lw: &mut Lowering, at: At, variable: &Variable) -> VarId {
    let ty = &variable.ty;
    let location = lw.location(variable.span);
    let initial = ty.has_defaults().then(|| expr::default_of(ty, location));
    let var = ir::Var { name: variable.name.clone(), scope: lw.level(at), ty: stored(ty), initial, location };
    lw.storage.add(&mut lw.design, var)
}

fn add_signal(lw: &mut Lowering, at: At, variable: &Variable, var: VarId) {
    let scope = &lw.instances[at.instance].body[at.scope];
    let kind = match (variable.direction, variable.net()) {
        _ if scope.kind == ScopeKind::Block && scope.name.is_none() => return,
        _ if variable.ty == Type::Event => SignalKind::Event,
        _ if scope.kind == ScopeKind::Subroutine => SignalKind::Variable,
        (Some(Direction::Input), _) => SignalKind::Input,
        (Some(Direction::Output), _) => SignalKind::Output,
        (_, Some(_)) => SignalKind::Net,
        (_, None) => SignalKind::Variable,
    };
    let mut ty = &variable.ty;
    let mut first_indices = Vec::new();
    while let Type::Array(element, range) = ty {
        first_indices.push(range.low());
        ty = element;
    }
    let (range, form) = match ty.packed().map(|packed| &packed.shape) {
        None | Some(Shape::Scalar) => (None, None),
        Some(Shape::Vector(range)) => (Some((range.left, range.right)), None),
        Some(_) => {
            let form = lw.storage.forms.entry(ty.clone()).or_insert_with(|| types::form(ty));
            (Some((ty.width() as i32 - 1, 0)), form.clone())
        }
    };
    let name = variable.name.clone();
    let declared = super::vpi::declared(variable);
    let is_inout = kind == SignalKind::Net && variable.direction == Some(Direction::Inout);
    let signed = ty.is_signed();
    let signal = ir::Signal { name, var, kind, is_inout, signed, range, first_indices, form, declared };
    let level = lw.level(at);
    lw.design.scopes[level.index()].signals.push(signal);
}

/// Notes the kind of a net, or the first value of a variable.
fn wire(lw: &mut Lowering, instance: InstanceId, id: VariableId, var: VarId) {
    let variable = &lw.instances[instance].body[id];
    let wiring = &mut lw.storage.wiring[var.index()];
    let drivers = lw.uses.drivers.get(&(lw.instances[instance].id, id)).copied().unwrap_or(0);
    wiring.is_contested |= drivers > 1 || variable.direction == Some(Direction::Inout);
    // The deepest output decides, and an input only looks on.
    if variable.direction != Some(Direction::Input) || wiring.net.is_none() && !wiring.is_variable {
        wiring.is_variable = variable.net().is_none();
    }
    let Some(net) = variable.net() else {
        return lw.storage.initializers.extend(variable.initial.as_ref().map(|_| (var, instance, id)));
    };
    if is_plain(wiring.net) {
        wiring.net = Some(net.kind);
    }
    if let Some(resolver) = net.resolver {
        wiring.is_contested = true;
        lw.nets.resolvers.insert(var, (instance, resolver));
    }
    if !net.delays.is_empty() {
        wiring.delayed = Some((instance, id));
    }
}

fn is_plain(net: Option<NetKind>) -> bool {
    net.is_none_or(|net| matches!(net, NetKind::Wire | NetKind::Uwire | NetKind::Interconnect))
}

/// The storage that a port shares with its connection, if it can.
fn join(lw: &mut Lowering, instance: InstanceId, id: VariableId) -> Option<Slot> {
    let inner = &lw.instances[instance];
    let port = &inner.body[id];
    port.direction?;
    let (above, site) = inner.site?;
    let is_forced = lw.uses.forced.contains(&(inner.id, id));
    match &site.connections[*lw.storage.ports.get(&(inner.id, id))?] {
        Connection::Shared(outside) => join_both_ways(lw, above, port, outside),
        // A force on the driven side must not reach back to the driver.
        Connection::Input(outside) if !is_forced && is_plain(port.net().map(|net| net.kind)) => {
            let is_driven_inside = lw.uses.drivers.contains_key(&(inner.id, id));
            let (var, ..) = whole_variable(lw, above, port, outside)?;
            (!is_driven_inside || lw.storage.wiring[var.index()].is_net()).then_some(Slot::Joined(var))
        }
        Connection::Output(_) if lw.uses.delayed.contains(&(inner.id, id)) => None,
        Connection::Output(outside) => join_output(lw, above, port, outside).map(Slot::Joined),
        _ => None,
    }
}

/// The variable that a connection is, with its instance and its id, if it is stored as the port is.
fn whole_variable(
    lw: &mut Lowering,
    above: At,
    port: &Variable,
    outside: &Expr,
) -> Option<(VarId, InstanceId, VariableId)> {
    if !is_stored_like(&outside.ty, &port.ty) || port.net().is_some_and(|net| !net.delays.is_empty()) {
        return None;
    }
    match &outside.kind {
        ExprKind::Convert(inner) | ExprKind::Cast(inner) => whole_variable(lw, above, port, inner),
        ExprKind::Variable(variable) if lw.typed.selector(variable.route).is_none() => {
            let instance = lw.instances.follow(above.instance, variable.route);
            place(lw, instance, variable.id);
            Some((lw.storage.existing(instance, variable.id)?, instance, variable.id))
        }
        _ => None,
    }
}

fn join_output(lw: &mut Lowering, above: At, port: &Variable, outside: &Expr) -> Option<VarId> {
    let (var, instance, id) = whole_variable(lw, above, port, outside)?;
    let driven = &lw.instances[instance].body[id];
    let wiring = &mut lw.storage.wiring[var.index()];
    if lw.uses.forced.contains(&(lw.instances[instance].id, id)) || wiring.delayed.is_some() {
        return None;
    }
    if let Some(net) = port.net() {
        return (is_plain(Some(net.kind)) || driven.net().is_some()).then_some(var);
    }
    // The first value of a shared variable is taken before those of the instance's other variables.
    let mut reads = |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Variable(_) | ExprKind::Call(_), .. }));
    let starts_simply = port.initial.as_ref().is_none_or(|initial| !Node::Expr(initial).any(&mut reads));
    // An output variable passes on its own claim to drive the net above.
    let passes_claim =
        instance == above.instance && driven.net().is_none() && driven.direction == Some(Direction::Output);
    if !starts_simply || wiring.is_contested || !is_plain(wiring.net) || (wiring.is_claimed && !passes_claim) {
        return None;
    }
    wiring.is_claimed = true;
    Some(var)
}

/// `None` for a net that has to be joined to its connection by switches.
fn join_both_ways(lw: &mut Lowering, above: At, port: &Variable, outside: &Expr) -> Option<Slot> {
    if !is_stored_like(&outside.ty, &port.ty) {
        if outside.ty.is_packed() && port.ty.is_packed() {
            return None;
        }
        let what = format!("connecting a {} to an `inout` or `ref` port that is a {}", outside.ty, port.ty);
        lw.refuse(outside.span, &what);
        return Some(Slot::View(Rc::new(build::zero(stored(&port.ty)))));
    }
    match view(lw, above, outside) {
        ir::Expr { kind: ir::ExprKind::Var(var), .. } => Some(Slot::Joined(var)),
        part if is_plain(port.net().map(|net| net.kind)) && !build::is_constant(&part) => {
            Some(Slot::View(Rc::new(part)))
        }
        _ => None,
    }
}

/// An expression of a port, which may stand in any process.
pub(super) fn view(lw: &mut Lowering, at: At, port: &Expr) -> ir::Expr {
    let mut frame = Frame::new(lw, at);
    let view = expr::value(&mut frame, port);
    if !frame.locals.is_empty() {
        lw.refuse(port.span, "a port expression of this kind");
    }
    view
}

/// Lowers the first values of variables. Doing so can meet more of them, in the functions that they call.
pub(super) fn initialize(lw: &mut Lowering) {
    while !lw.storage.initializers.is_empty() {
        for (var, instance, id) in std::mem::take(&mut lw.storage.initializers) {
            let variable = &lw.instances[instance].body[id];
            let Some(value) = &variable.initial else { continue };
            let at = At { instance, scope: variable.scope };
            let initial =
                routine::self_contained(lw, at, &variable.name, value.span, |f| expr::assigned_value(f, value));
            let goes_without_saying = variable.ty.is_aggregate() && build::is_zero(&initial);
            lw.design.vars[var.index()].initial = (!goes_without_saying).then_some(initial);
        }
    }
}
