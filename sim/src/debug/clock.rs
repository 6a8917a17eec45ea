//! Finds the clock of a test bench, or drives the clock and the reset of a bare module.

use std::cmp::Reverse;

use fud3_sim_ir::{
    Design, Edge, Expr, ExprKind, Node, Place, Process, ProcessKind, SignalKind, Stmt, Trigger, Type, UnaryOp, Usage,
    VarId, walk,
};
use fud3_sim_passes::clocks::{Roles, free_clocks, is_clock_name, reset_level};
use rustc_hash::FxHashSet;

use super::Names;
use crate::Result;
use crate::instrument::{add_var, forever, process};

/// The edges for which a bare module is held in reset.
pub(super) const RESET_EDGES: u64 = 4;

/// What makes the cycles.
pub struct Clocking {
    /// The clock, unless the design has none and a cycle is only a stretch of time.
    pub clock: Option<String>,
    /// Whether the debugger drives the clock.
    pub is_driven: bool,
    /// The inputs that the debugger holds active before cycle 0.
    pub resets: Vec<String>,
    pub(super) var: VarId,
    pub(super) trigger: Trigger,
}

pub(super) fn provide(design: &mut Design, names: &Names, chosen: Option<&str>) -> Result<Clocking> {
    let roles = Roles::of(design);
    let mut inputs = free_inputs(design);
    for (input, _) in &inputs {
        let var = &mut design.vars[input.index()];
        var.initial = Some(Expr::zeros(&var.ty));
    }
    let undriven: Vec<VarId> = inputs.iter().map(|input| input.0).collect();
    inputs.retain(|(input, _)| design.vars[input.index()].ty.width() == Some(1));
    let half = half_period(design);
    let weight = |var: &VarId| (roles.clocks.get(var).copied().unwrap_or(0), Reverse(*var));
    let free = free_clocks(design);
    let mut driven: Vec<VarId> = inputs.iter().map(|input| input.0).filter(|var| weight(var).0 > 0).collect();
    if driven.is_empty() && free.is_empty() {
        driven.extend(inputs.iter().find(|(_, name)| is_clock_name(name)).map(|input| input.0));
    }
    let bits = clock_bits(design);
    // Its variable, and its offset if it is one bit of a vector.
    let clock = match chosen {
        Some(name) => match names.bit(name)? {
            (var, Expr { kind: ExprKind::Var(_), .. }) => Some((var, None)),
            (var, Expr { kind: ExprKind::Slice(whole, offset), .. }) if matches!(whole.kind, ExprKind::Var(_)) => {
                Some((var, Some(offset)))
            }
            (var, value) => {
                let trigger = Trigger { edge: Edge::Rise, value, guard: None };
                return Ok(Clocking { clock: Some(name.into()), is_driven: false, resets: Vec::new(), var, trigger });
            }
        },
        None => (free.iter().chain(&driven).copied().max_by_key(weight))
            .or(roles.clocks.keys().copied().max_by_key(weight))
            .or_else(|| awaited_clock(design))
            .map(|var| (var, None))
            .or(bits.first().map(|&(var, offset)| (var, Some(offset)))),
    };
    let Some((var, offset)) = clock else {
        let var = add_var(design, "tick", Type::Bits(1));
        let period = common_delay(design).unwrap_or(2 * half);
        // Ticks come just before the design's own events, so that the two do not race.
        design.processes.push(toggle(bit(design, var), (period - 1).max(1), period));
        let trigger = Trigger { edge: Edge::Change, value: bit(design, var).to_expr(), guard: None };
        return Ok(Clocking { clock: None, is_driven: true, resets: Vec::new(), var, trigger });
    };
    let is_driven = undriven.contains(&var);
    let place = match offset {
        Some(offset) => bit(design, var).slice(offset, 1),
        None => bit(design, var),
    };
    let mut toggled: Vec<Place> = driven.iter().map(|&clock| bit(design, clock)).collect();
    for &(input, offset) in bits.iter().filter(|(input, _)| undriven.contains(input)) {
        toggled.push(bit(design, input).slice(offset, 1));
    }
    if is_driven && !toggled.contains(&place) {
        toggled.push(place.clone());
        driven.push(var);
    }
    design.processes.extend(toggled.into_iter().map(|clock| toggle(clock, half, half)));
    let mut resets = Vec::new();
    for (input, name) in inputs.iter().filter(|input| is_driven && !driven.contains(&input.0)) {
        if let Some(level) = roles.resets.get(input).copied().or_else(|| reset_level(name)) {
            let place = bit(design, *input);
            let set =
                |level: bool| Stmt::Assign(place.clone(), Expr::number(1, level.into()).with_states_of(&place.ty));
            let wait = Stmt::Delay(Expr::number(64, 2 * half * RESET_EDGES));
            design.processes.push(process(ProcessKind::Thread, vec![set(level), wait, set(!level)]));
            resets.push(name.clone());
        }
    }
    let name = match offset {
        Some(offset) => names.name_of_bit(var, offset),
        None => design.var_path(var),
    };
    let trigger = Trigger { edge: Edge::Rise, value: place.to_expr(), guard: None };
    Ok(Clocking { clock: Some(name), is_driven, resets, var, trigger })
}

/// The bits of vectors that clock a process, in the design's order. The first edge in a list is taken for its clock.
fn clock_bits(design: &Design) -> Vec<(VarId, u32)> {
    let mut bits = Vec::new();
    for process in &design.processes {
        if let ProcessKind::Clocked(triggers) = &process.kind
            && let Some(trigger) = triggers.first()
            && trigger.edge != Edge::Change
            && let Some(found) = trigger.plain_bits()
            && design.vars[found.0.index()].ty.width() > Some(1)
            && !bits.contains(&found)
        {
            bits.push(found);
        }
    }
    bits
}

/// The first signal with a clock's name whose edges a thread waits for.
fn awaited_clock(design: &Design) -> Option<VarId> {
    let mut awaited = Vec::new();
    for body in design.bodies() {
        walk(body, &mut |node| {
            if let Node::Stmt(Stmt::Await(triggers)) = node {
                awaited.extend(triggers.iter().filter_map(edge_of_var).map(|(var, _)| var));
            }
        });
    }
    awaited.into_iter().find(|var| is_clock_name(&design.vars[var.index()].name))
}

fn edge_of_var(trigger: &Trigger) -> Option<(VarId, Edge)> {
    match (&trigger.value.kind, trigger.edge) {
        (ExprKind::Var(var), Edge::Rise | Edge::Fall) => Some((*var, trigger.edge)),
        _ => None,
    }
}

/// The inputs of the top modules that nothing drives.
fn free_inputs(design: &Design) -> Vec<(VarId, String)> {
    let written: FxHashSet<_> = design.processes.iter().flat_map(|it| Usage::of_process(design, it).writes).collect();
    let ports = design.scopes.iter().filter(|scope| scope.parent.is_none()).flat_map(|scope| &scope.signals);
    let inputs = ports.filter(|port| port.kind == SignalKind::Input && !written.contains(&port.var));
    inputs
        .filter(|port| design.vars[port.var.index()].ty.words().is_some())
        .map(|it| (it.var, it.name.clone()))
        .collect()
}

/// 5 ns where the design's time is that fine, so that its own small delays fit in a cycle.
fn half_period(design: &Design) -> u64 {
    5 * 10u64.pow((-9 - i32::from(design.precision)).max(0) as u32)
}

/// The longest time that divides every delay, if there is any delay.
fn common_delay(design: &Design) -> Option<u64> {
    let mut common = 0;
    for body in design.bodies() {
        walk(body, &mut |node| {
            if let Node::Stmt(Stmt::Delay(delay)) = node {
                let mut ticks = delay.as_bits().and_then(|bits| bits.to_u64()).unwrap_or(1);
                while ticks != 0 {
                    (common, ticks) = (ticks, common % ticks);
                }
            }
        });
    }
    (common > 0).then_some(common)
}

fn bit(design: &Design, var: VarId) -> Place {
    Place::var(var, design.vars[var.index()].ty.clone())
}

fn toggle(bit: Place, first: u64, then: u64) -> Process {
    let flip = Stmt::Assign(bit.clone(), Expr::unary(UnaryOp::Not, bit.to_expr()));
    let wait = |ticks| Stmt::Delay(Expr::number(64, ticks));
    let mut thread = forever(vec![flip, wait(then)]);
    thread.body.insert(0, wait(first));
    thread
}
