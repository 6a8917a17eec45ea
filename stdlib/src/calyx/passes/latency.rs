//! How many cycles a dynamic group takes, where that is certain.
//!
//! A group ends on some cell's `done`. That cell is started by the constant 1 or by another's `done`, and so on back
//! to the start. The latency is the sum along that chain, whatever else the group runs beside it.

use calyx_ir::{self as ir, BoolAttr, CellType, Guard, Id, NumAttr, StaticTiming};
use rustc_hash::{FxHashMap, FxHashSet};

use super::wiring::{self, Access, Drivers, Port, cell_of, is_done, is_go, is_hole, is_one, key, owner, reads};

/// The latencies of the components that have one.
#[derive(Default)]
pub struct Latencies {
    cycles: FxHashMap<Id, u64>,
    /// The components that were written as dynamic ones.
    promoted: FxHashSet<Id>,
}

impl Latencies {
    pub fn add(&mut self, component: &ir::Component) {
        let go = wiring::handshake(&component.signature.borrow()).map(|(go, _)| go);
        let promised = go.and_then(|go| go.borrow().get_attribute(NumAttr::Interval));
        let has_control = !component.control.borrow().is_empty();
        let cycles = if has_control { component.latency.map(u64::from) } else { promised };
        self.cycles.extend(cycles.map(|cycles| (component.name, cycles)));
        if component.attributes.has(BoolAttr::Promoted) && promised.is_none() {
            self.promoted.insert(component.name);
        }
    }
}

/// What the latencies of one component's groups depend on.
pub struct Timing<'a> {
    latencies: &'a Latencies,
    pub continuous: Drivers,
    /// The cells whose `go` or `done` a continuous assignment names.
    watched: FxHashSet<Id>,
    awaited: FxHashSet<Id>,
}

impl<'a> Timing<'a> {
    pub fn new(component: &ir::Component, latencies: &'a Latencies) -> Self {
        let access = Access::of_assignments(&component.continuous_assignments);
        let watched = access.ports().filter(|port| is_go(port) || is_done(port) || is_hole(port)).map(owner).collect();
        let continuous = Drivers::of(&component.continuous_assignments);
        Self { latencies, continuous, watched, awaited: wiring::awaited(component) }
    }

    /// For the `go` or the `done` of a cell with a known latency, its `go` and that latency.
    fn of_cell(&self, port: &Port) -> Option<(Port, u64)> {
        let number = port.borrow().get_attribute(NumAttr::Go).or(port.borrow().get_attribute(NumAttr::Done))?;
        let cell = cell_of(port)?;
        let cell = cell.borrow();
        let go =
            cell.find_all_with_attr(NumAttr::Go).find(|go| go.borrow().get_attribute(NumAttr::Go) == Some(number))?;
        let latency = match cell.prototype {
            CellType::Primitive { .. } => go.borrow().get_attribute(NumAttr::Interval)?,
            CellType::Component { name } => *self.latencies.cycles.get(&name)?,
            CellType::ThisComponent | CellType::Constant { .. } => return None,
        };
        Some((go, latency))
    }

    /// The cycle of a group in which a `done` first rises.
    fn rise(&self, done: &Port, group: &ir::Group) -> Option<u64> {
        let mut total = 0u64;
        let mut signal = done.clone();
        // A longer chain is a ring.
        for _ in &group.assignments {
            if !is_done(&signal) {
                return None;
            }
            let (go, latency) = self.of_cell(&signal)?;
            total = total.checked_add(latency)?;
            let start = group.assignments.iter().find(|assignment| assignment.dst == go)?;
            if !start.guard.is_true() && !start.guard.is_not_done(&owner(&go)) {
                return None;
            }
            if is_one(&start.src) {
                return Some(total);
            }
            signal = start.src.clone();
        }
        None
    }

    /// The latency of a group that does the same when the next statement follows with no idle cycle between.
    pub fn of_group(&self, group: &ir::Group) -> Option<u64> {
        let starts: Vec<_> = group.assignments.iter().filter(|assignment| is_go(&assignment.dst)).collect();
        let started: FxHashSet<Id> = starts.iter().map(|start| owner(&start.dst)).collect();
        // The pulse of a `done` falls into the next statement's first cycle, where only this group may look for it.
        let is_foreign = |port: &Port| is_done(port) && !started.contains(&owner(port));
        let sees_foreign_pulse = group.assignments.iter().flat_map(reads).any(|port| is_foreign(&port));
        let is_watched = started.iter().chain([&group.name()]).any(|name| self.watched.contains(name));
        if sees_foreign_pulse || is_watched || wiring::uses_holes(group) {
            return None;
        }
        let mut seen = FxHashSet::default();
        let is_plain = |start: &&ir::Assignment<_>| {
            let follows = is_done(&start.src) && self.of_cell(&start.src).is_some();
            self.of_cell(&start.dst).is_none()
                || (start.guard.is_true() && (is_one(&start.src) || follows) && seen.insert(key(&start.dst)))
        };
        let end = group.done_cond();
        if starts.iter().all(is_plain)
            && end.guard.is_true()
            && let Some(latency) = self.rise(&end.src, group)
        {
            return (!self.counts_cycles(group, &starts)).then_some(latency);
        }
        // A component's latency is ours to change, so a promise about it cannot be taken.
        let starts_component =
            starts.iter().any(|start| cell_of(&start.dst).is_some_and(|it| it.borrow().is_component()));
        group.attributes.get(NumAttr::Promotable).filter(|&latency| latency > 0 && !starts_component)
    }

    /// Whether a group would notice that it runs for longer. A primitive's `@interval` is only a bound: a multiplier
    /// is done a cycle sooner. That shows if a cell that runs all along is fed by one that does too.
    fn counts_cycles(&self, group: &ir::Group, starts: &[&ir::Assignment<ir::Nothing>]) -> bool {
        let is_slow = |go: &Port| go.borrow().get_attribute(NumAttr::Interval).is_some_and(|interval| interval > 1);
        if !starts.iter().any(|start| is_slow(&start.dst)) {
            return false;
        }
        let held: FxHashSet<Id> = starts.iter().filter(|start| is_one(&start.src)).map(|it| owner(&it.dst)).collect();
        let inputs = group.assignments.iter().filter(|assignment| held.contains(&owner(&assignment.dst)));
        let sources = wiring::cone(inputs.flat_map(reads), &[&Drivers::of(&group.assignments), &self.continuous]);
        sources.values().any(|port| held.contains(&owner(port)))
    }

    /// A group's assignments for a static group. Each `done` is masked until the cycle in which this run raises
    /// it, since the statement before may have left it high.
    pub fn static_assignments(&self, group: &ir::Group, latency: u64) -> Vec<ir::Assignment<StaticTiming>> {
        let from_rise = |done: &Port| match self.rise(done, group).unwrap_or(1) {
            rise if rise < latency => Guard::Info(StaticTiming::new((rise, latency))),
            _ => !Guard::True,
        };
        let mut assignments = Vec::new();
        for assignment in group.assignments.iter().filter(|assignment| !is_hole(&assignment.dst)) {
            let mut assignment: ir::Assignment<StaticTiming> = assignment.clone().into();
            mask(&mut assignment.guard, &from_rise);
            if is_done(&assignment.src) {
                *assignment.guard &= from_rise(&assignment.src);
            }
            self.pause_on_done(&mut assignment, from_rise);
            assignments.push(assignment);
        }
        assignments
    }

    /// Keeps an assignment from starting a promoted component again in the cycle of its `done`. As a dynamic one
    /// it ignored `go` then, and a caller that waits for it may rely on that. `window` says when that `done` counts.
    pub fn pause_on_done<T: Eq>(&self, assignment: &mut ir::Assignment<T>, window: impl Fn(&Port) -> Guard<T>) {
        let Some(cell) = cell_of(&assignment.dst) else { return };
        let cell = cell.borrow();
        let is_promoted = cell.type_name().is_some_and(|callee| self.latencies.promoted.contains(&callee));
        if is_promoted
            && self.awaited.contains(&cell.name())
            && let Some((go, done)) = wiring::handshake(&cell)
            && assignment.dst == go
        {
            *assignment.guard &= !(Guard::port(done.clone()) & window(&done));
        }
    }
}

fn mask(guard: &mut Guard<StaticTiming>, from_rise: &impl Fn(&Port) -> Guard<StaticTiming>) {
    match guard {
        Guard::And(left, right) | Guard::Or(left, right) => {
            mask(left, from_rise);
            mask(right, from_rise);
        }
        Guard::Not(inner) => mask(inner, from_rise),
        Guard::Port(port) if is_done(port) => {
            let window = from_rise(port);
            *guard &= window;
        }
        _ => {}
    }
}
