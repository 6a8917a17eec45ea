//! Works out what each net carries, once all its drivers are known (IEEE 1800-2017 6.6, 28.12).
//!
//! A net with one driver is simply assigned. Where several overlap, or one has a pull beside it, each gets a variable
//! of its own, and `wires` adds logic that combines them. Only a net that another strength or a switch reaches keeps
//! its strengths, which `islands` resolves.

mod islands;
mod stretch;
mod wires;

use std::collections::BTreeMap;

use fud3_sim_ir::{self as ir, Builtin, Expr, Loss, Place, PlaceKind, STRENGTH_BITS, Stmt, StrengthOp, VarId, Wiring};
use fud3_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use self::stretch::Stretch;
use super::frame::Frame;
use super::instances::InstanceId;
use super::{Lowering, build, routine};
use crate::typed::{NetKind, Reference, Strengths, SubroutineId};

/// What is connected to nets besides the continuous assignments of the usual strength.
#[derive(Default)]
pub(super) struct Nets {
    /// Each drives some bits with a vector of strengths.
    graded: Vec<(Stretch, Expr)>,
    pulls: Vec<Pull>,
    switches: Vec<Switch>,
    /// Something reads their strengths.
    observed: FxHashSet<VarId>,
    /// The function of each net that has one, and the instance that names it.
    pub resolvers: BTreeMap<VarId, (InstanceId, Reference<SubroutineId>)>,
}

struct Pull {
    bits: Stretch,
    is_high: bool,
    strength: u8,
}

/// Joins two bits both ways, while any control is 1.
struct Switch {
    ends: [(VarId, u64); 2],
    loss: Loss,
    control: Option<Expr>,
}

/// A part of the target of a continuous assignment.
struct Driver {
    bits: Stretch,
    process: usize,
    /// Its number among the parts that the process drives.
    part: usize,
}

/// The strengths of a vector, which are a net's own if it is one.
pub(super) fn strengths_of(f: &mut Frame, vector: Expr, span: Span) -> Expr {
    if let Some(place) = build::place(&vector) {
        place.for_each_var(&mut |var| _ = f.lw.nets.observed.insert(var));
    }
    f.builtin(ir::Type::Bits(vector.width() * STRENGTH_BITS), Builtin::Strength(StrengthOp::Of), [vector], span)
}

impl Nets {
    /// The expression may stand in any process.
    pub fn drive(&mut self, target: &Place, strengths: &Expr) {
        for (offset, bits) in Stretch::all_of(target) {
            let part = build::slice(strengths.clone(), offset * STRENGTH_BITS, bits.len() * STRENGTH_BITS);
            self.graded.push((bits, part));
        }
    }

    pub fn pull(&mut self, target: &Place, is_high: bool, strength: u8) {
        self.pulls.extend(Stretch::all_of(target).into_iter().map(|(_, bits)| Pull { bits, is_high, strength }));
    }

    /// Joins two vectors bit by bit, from the right. The control may stand in any process.
    pub fn join(&mut self, ends: [&Place; 2], loss: Loss, control: Option<&Expr>) {
        let [a, b] = ends.map(Stretch::each_bit);
        for (a, b) in a.into_iter().zip(b) {
            if let (Some(a), Some(b)) = (a, b) {
                self.switches.push(Switch { ends: [a, b], loss, control: control.cloned() });
            }
        }
    }
}

pub(super) fn resolve(lw: &mut Lowering) {
    add_pulls_of_kinds(lw);
    let graded = graded_nets(lw);
    let mut drivers = drivers(lw);
    let mut pulls: FxHashMap<VarId, Vec<Pull>> = FxHashMap::default();
    std::mem::take(&mut lw.nets.pulls).into_iter().for_each(|it| pulls.entry(it.bits.var).or_default().push(it));
    for var in (0..lw.design.vars.len() as u32).map(VarId).filter(|var| !graded.contains(var)) {
        wires::resolve(lw, var, drivers.remove(&var).unwrap_or_default(), &pulls.remove(&var).unwrap_or_default());
    }
    islands::resolve(lw, &graded, &drivers, &pulls);
}

fn drivers(lw: &mut Lowering) -> FxHashMap<VarId, Vec<Driver>> {
    let mut drivers: FxHashMap<VarId, Vec<Driver>> = FxHashMap::default();
    for (process, _) in lw.processes.iter().enumerate().filter(|(_, notes)| notes.is_continuous) {
        let mut part = 0;
        for_each_part(&mut lw.design.processes[process].body, &mut |place| {
            if let Some(bits) = Stretch::of(place) {
                drivers.entry(bits.var).or_default().push(Driver { bits, process, part });
            }
            part += 1;
        });
    }
    drivers
}

/// Makes each net of a `nettype` with a function carry what that gives for its drivers.
pub(super) fn call_resolvers(lw: &mut Lowering) {
    if lw.nets.resolvers.is_empty() {
        return;
    }
    let mut drivers = drivers(lw);
    for (var, (instance, resolver)) in std::mem::take(&mut lw.nets.resolvers) {
        let drivers = drivers.remove(&var).unwrap_or_default();
        if let Some(part) = drivers.iter().find(|driver| driver.bits != Stretch::whole(var, &lw.design)) {
            return lw.refuse(lw.processes[part.process].span, "driving a part of a net that a function resolves");
        }
        let ty = lw.design.vars[var.index()].ty.clone();
        let values = drivers.iter().map(|driver| driver.detach(lw).1).collect();
        let values = Expr::new(ir::Type::List(ty.clone().into()), ir::ExprKind::Items(values));
        let span = lw.instances[instance].body.span;
        super::process::add(lw, instance.root(), span, |f| {
            let (callee, _) = routine::of(f, resolver);
            let call = ir::Call { callee, arguments: vec![ir::Argument::In(values)], location: f.lw.location(span) };
            let value = Expr::new(ty.clone(), ir::ExprKind::Call(call.into()));
            (ir::ProcessKind::Comb, vec![Stmt::Assign(Place::var(var, ty), value)])
        });
    }
}

fn add_pulls_of_kinds(lw: &mut Lowering) {
    for (var, wiring) in (0..).map(VarId).zip(&lw.storage.wiring) {
        let (is_high, strength) = match wiring.net {
            Some(NetKind::Tri0) => (false, Strengths::PULL),
            Some(NetKind::Tri1) => (true, Strengths::PULL),
            Some(NetKind::Supply0) => (false, Strengths::SUPPLY),
            Some(NetKind::Supply1) => (true, Strengths::SUPPLY),
            _ => continue,
        };
        lw.nets.pulls.push(Pull { bits: Stretch::whole(var, &lw.design), is_high, strength });
    }
}

/// The nets that need their strengths.
fn graded_nets(lw: &mut Lowering) -> FxHashSet<VarId> {
    let nets = &lw.nets;
    let mut graded: FxHashSet<VarId> = nets.graded.iter().map(|(bits, _)| bits.var).collect();
    graded.extend(nets.switches.iter().flat_map(|switch| switch.ends.map(|(var, _)| var)));
    let holds_charge = |var: &VarId| matches!(lw.storage.wiring[var.index()].net, Some(NetKind::Trireg(_)));
    graded.extend((0..lw.design.vars.len() as u32).map(VarId).filter(holds_charge));
    let mut pulled = FxHashMap::default();
    for pull in &nets.pulls {
        let is_supply =
            matches!(lw.storage.wiring[pull.bits.var.index()].net, Some(NetKind::Supply0 | NetKind::Supply1));
        let is_opposed = *pulled.entry(pull.bits.var).or_insert(pull.is_high) != pull.is_high;
        let may_win = pull.strength >= Strengths::STRONG && !is_supply;
        if is_opposed || may_win || nets.observed.contains(&pull.bits.var) {
            graded.insert(pull.bits.var);
        }
    }
    if !graded.is_empty() || !pulled.is_empty() {
        while pass_through_ports(lw, &mut graded, &pulled) {}
    }
    graded
}

/// A port that is not one with its connection still passes strengths on. Returns whether more nets need theirs.
fn pass_through_ports(lw: &mut Lowering, graded: &mut FxHashSet<VarId>, pulled: &FxHashMap<VarId, bool>) -> bool {
    let before = graded.len();
    for (process, notes) in lw.design.processes.iter_mut().zip(&lw.processes) {
        let (Some(direction), [Stmt::Assign(target, value)]) = (notes.port, &process.body[..]) else { continue };
        let Some(source) = build::place(value).filter(|source| source.width() > 0) else { continue };
        let mut has_strengths = false;
        source.for_each_var(&mut |var| has_strengths |= graded.contains(&var) || pulled.contains_key(&var));
        let mut matters = false;
        target.for_each_var(&mut |var| {
            let is_heeded = graded.contains(&var) || lw.nets.observed.contains(&var);
            matters |=
                lw.storage.wiring[var.index()].is_net() && (is_heeded || direction != crate::typed::Direction::Input);
        });
        if has_strengths && matters {
            let ty = ir::Type::Bits(value.width() * STRENGTH_BITS);
            let strengths = Expr::builtin(ty, Builtin::Strength(StrengthOp::Of), [value.clone()], process.location);
            lw.nets.drive(target, &strengths);
            target.for_each_var(&mut |var| _ = graded.insert(var));
            source.for_each_var(&mut |var| graded.extend(pulled.contains_key(&var).then_some(var)));
            process.body.clear();
        }
    }
    graded.len() > before
}

fn wiring_of(lw: &Lowering, var: VarId) -> Wiring {
    match lw.storage.wiring[var.index()].net {
        Some(NetKind::Wand) => Wiring::And,
        Some(NetKind::Wor) => Wiring::Or,
        _ => Wiring::Wire,
    }
}

/// Visits the parts of what a continuous process drives.
fn for_each_part(body: &mut [Stmt], visit: &mut impl FnMut(&mut Place)) {
    fn parts(place: &mut Place, visit: &mut impl FnMut(&mut Place)) {
        match &mut place.kind {
            PlaceKind::Concat(all) => all.iter_mut().for_each(|part| parts(part, visit)),
            _ => visit(place),
        }
    }
    for stmt in body {
        if let Stmt::Assign(place, _) | Stmt::Inertial { place, .. } = stmt {
            parts(place, visit);
        }
    }
}

impl Driver {
    /// Makes it drive a variable of its own. Gives what it drove before, and that variable.
    fn detach(&self, lw: &mut Lowering) -> (Place, Expr) {
        let mut body = std::mem::take(&mut lw.design.processes[self.process].body);
        let mut number = 0;
        let mut detached = None;
        for_each_part(&mut body, &mut |part| {
            if number == self.part {
                let own = add_var_beside(lw, self.bits.var, part.ty.clone());
                detached = Some((std::mem::replace(part, own.clone()), own.to_expr()));
            }
            number += 1;
        });
        lw.design.processes[self.process].body = body;
        detached.expect("the part has been counted")
    }
}

/// A variable that no signal shows, under the name of a net.
fn add_var_beside(lw: &mut Lowering, net: VarId, ty: ir::Type) -> Place {
    let ir::Var { name, scope, location, .. } = &lw.design.vars[net.index()];
    let var = ir::Var { name: name.clone(), scope: *scope, ty: ty.clone(), initial: None, location: *location };
    Place::var(lw.storage.add(&mut lw.design, var), ty)
}

/// Adds logic that drives a net.
fn add_process(lw: &mut Lowering, net: VarId, locals: Vec<ir::Type>, body: Vec<Stmt>) {
    let ir::Var { scope, location, .. } = lw.design.vars[net.index()];
    lw.design.processes.push(ir::Process::new(ir::ProcessKind::Comb, locals, body, scope, location));
}
