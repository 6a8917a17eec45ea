//! Which ports read and drive which, within one cycle.

use calyx_ir::{self as ir, BoolAttr, Canonical, Control, Direction, Guard, NumAttr, PortParent, RRC};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::control::{self, Use};

pub type Port = RRC<ir::Port>;
/// A set of ports, in the order in which they were added.
pub type Ports = IndexMap<Canonical, Port, FxBuildHasher>;

pub fn key(port: &Port) -> Canonical {
    port.borrow().canonical()
}

/// The name of a port's cell, or of a hole's group.
pub fn owner(port: &Port) -> ir::Id {
    port.borrow().get_parent_name()
}

pub fn is_hole(port: &Port) -> bool {
    port.borrow().is_hole()
}

pub fn is_go(port: &Port) -> bool {
    port.borrow().has_attribute(NumAttr::Go)
}

pub fn is_done(port: &Port) -> bool {
    port.borrow().has_attribute(NumAttr::Done)
}

pub fn is_one(port: &Port) -> bool {
    port.borrow().is_constant(1, 1)
}

pub fn cell_of(port: &Port) -> Option<RRC<ir::Cell>> {
    match &port.borrow().parent {
        PortParent::Cell(cell) => Some(cell.upgrade()),
        _ => None,
    }
}

/// Whether a cell must stay as it is, because it is seen from outside the component or is `@protected`.
pub fn is_pinned(cell: &ir::Cell) -> bool {
    let protected = ir::Attribute::Unknown("protected".into());
    cell.is_reference() || cell.attributes.has(BoolAttr::External) || cell.attributes.has(protected)
}

/// The `go` and `done` of a cell that has just one of each.
pub fn handshake(cell: &ir::Cell) -> Option<(Port, Port)> {
    let go = cell.find_unique_with_attr(NumAttr::Go).ok()??;
    let done = cell.find_unique_with_attr(NumAttr::Done).ok()??;
    Some((go, done))
}

pub fn one(builder: &mut ir::Builder<'_>) -> Port {
    constant(builder, 1, 1)
}

pub fn constant(builder: &mut ir::Builder<'_>, value: u64, width: u64) -> Port {
    builder.add_constant(value, width).borrow().get("out")
}

pub fn assign<T>(dst: Port, guard: Guard<T>, src: Port) -> ir::Assignment<T> {
    ir::Assignment { dst, src, guard: Box::new(guard), attributes: ir::Attributes::default() }
}

/// The source of an assignment, and the ports in its guard.
pub fn reads<T>(assignment: &ir::Assignment<T>) -> Vec<Port> {
    let mut ports = assignment.guard.all_ports();
    ports.push(assignment.src.clone());
    ports
}

/// Whether a group starts or watches another, or reads a hole of its own.
pub fn uses_holes(group: &ir::Group) -> bool {
    let done = key(&group.get("done"));
    let drives_other = |assignment: &ir::Assignment<_>| is_hole(&assignment.dst) && key(&assignment.dst) != done;
    group.assignments.iter().any(|assignment| drives_other(assignment) || reads(assignment).iter().any(is_hole))
}

/// Visits the destination and the reads of every assignment of a component.
pub fn each_assignment(component: &ir::Component, visit: &mut impl FnMut(&Port, Vec<Port>)) {
    component.iter_assignments(|assignment| visit(&assignment.dst, reads(assignment)));
    component.iter_static_assignments(|assignment| visit(&assignment.dst, reads(assignment)));
}

/// For each port that some assignments drive, the ports that they read for it.
#[derive(Default)]
pub struct Drivers(FxHashMap<Canonical, Vec<Port>>);

impl Drivers {
    pub fn of<T>(assignments: &[ir::Assignment<T>]) -> Self {
        let mut drivers = Self::default();
        for assignment in assignments {
            drivers.0.entry(key(&assignment.dst)).or_default().extend(reads(assignment));
        }
        drivers
    }

    pub fn drives(&self, port: &Canonical) -> bool {
        self.0.contains_key(port)
    }

    pub fn reads_for(&self, port: &Canonical) -> &[Port] {
        self.0.get(port).map_or(&[], Vec::as_slice)
    }
}

/// The inputs of a cell that an output follows within a cycle. For a component's own input, those are all its
/// outputs, since its user may connect them to a memory.
fn combinational_inputs(output: &Port) -> Vec<Port> {
    let Some(cell) = cell_of(output) else { return Vec::new() };
    let output = output.borrow();
    let is_registered = output.has_attribute(BoolAttr::Stable) || output.has_attribute(NumAttr::Done);
    if output.direction != Direction::Output || is_registered {
        return Vec::new();
    }
    let together = output.get_attribute(NumAttr::ReadTogether);
    let feeds = |port: &&Port| {
        let port = port.borrow();
        port.direction == Direction::Input
            && (together.is_none() || port.get_attribute(NumAttr::ReadTogether) == together)
    };
    cell.borrow().ports.iter().filter(feeds).cloned().collect()
}

/// Some ports, and all that they depend on within a cycle while `drivers` are active.
pub fn cone(ports: impl IntoIterator<Item = Port>, drivers: &[&Drivers]) -> Ports {
    let mut pending: Vec<Port> = ports.into_iter().collect();
    let mut cone = Ports::default();
    while let Some(port) = pending.pop() {
        let name = key(&port);
        if cone.contains_key(&name) {
            continue;
        }
        pending.extend(drivers.iter().flat_map(|drivers| drivers.reads_for(&name)).cloned());
        pending.extend(combinational_inputs(&port));
        cone.insert(name, port);
    }
    cone
}

/// The ports that a statement reads and drives itself, with those of the static groups that it starts.
#[derive(Default)]
pub struct Access {
    pub reads: Ports,
    pub writes: Ports,
}

impl Access {
    pub fn of(statement: &Control) -> Self {
        let mut access = Self::default();
        control::uses(statement, &mut |used| access.add(used));
        access
    }

    /// What the conditions and the `invoke`s of a component read and drive.
    pub fn outside_groups(component: &ir::Component) -> Self {
        let mut access = Self::default();
        control::uses(&component.control.borrow(), &mut |used| {
            if matches!(used, Use::Condition(_) | Use::Invoke(_)) {
                access.add(used);
            }
        });
        access
    }

    pub fn of_assignments<T>(assignments: &[ir::Assignment<T>]) -> Self {
        let mut access = Self::default();
        access.add_assignments(assignments);
        access
    }

    pub fn ports(&self) -> impl Iterator<Item = &Port> {
        self.reads.values().chain(self.writes.values())
    }

    pub fn add(&mut self, used: Use<'_>) {
        match used {
            Use::Group(group) => self.add_assignments(&group.borrow().assignments),
            Use::StaticGroup(group) => self.add_assignments(&group.borrow().assignments),
            Use::CombGroup(group) => self.add_assignments(&group.borrow().assignments),
            Use::Condition(port) => self.read(port),
            Use::Invoke(call) => {
                call.inputs.iter().for_each(|(_, port)| self.read(port));
                self.writes.extend(call.outputs.iter().map(|(_, port)| (key(port), port.clone())));
                for cell in call.refs.iter().map(|(_, cell)| cell).chain([call.cell]) {
                    for port in &cell.borrow().ports {
                        let is_input = port.borrow().direction == Direction::Input;
                        let ports = if is_input { &mut self.writes } else { &mut self.reads };
                        ports.insert(key(port), port.clone());
                    }
                }
            }
        }
    }

    fn add_assignments<T>(&mut self, assignments: &[ir::Assignment<T>]) {
        for assignment in assignments {
            reads(assignment).iter().for_each(|port| self.read(port));
            let is_new = self.writes.insert(key(&assignment.dst), assignment.dst.clone()).is_none();
            if is_new && let PortParent::StaticGroup(started) = &assignment.dst.borrow().parent {
                self.add_assignments(&started.upgrade().borrow().assignments);
            }
        }
    }

    fn read(&mut self, port: &Port) {
        self.reads.insert(key(port), port.clone());
    }
}

/// Whether a condition has the same value in the first cycle of `statement` as in the idle cycle before it, which
/// is when dynamic control reads it.
pub fn is_steady(condition: &Port, continuous: &Drivers, statement: &Control) -> bool {
    let cone = cone([condition.clone()], &[continuous]);
    if cone.values().any(is_done) {
        return false;
    }
    let is_input = |port: &Port| port.borrow().direction == Direction::Input;
    if !cone.iter().any(|(name, port)| is_input(port) && !continuous.drives(name)) {
        return true;
    }
    !Access::of(statement).writes.keys().any(|name| cone.contains_key(name))
}

/// Whether a component has a `done` that none of its assignments drives.
pub fn undriven_done(component: &ir::Component) -> bool {
    let Some((_, done)) = handshake(&component.signature.borrow()) else { return false };
    let mut is_driven = false;
    each_assignment(component, &mut |dst, _| is_driven |= *dst == done);
    !is_driven
}

/// The cells whose `done` a component reads. Any other that it starts is run like a pipeline, with `go` held high.
pub fn awaited(component: &ir::Component) -> FxHashSet<ir::Id> {
    let mut cells = FxHashSet::default();
    each_assignment(component, &mut |_, reads| cells.extend(reads.iter().filter(|port| is_done(port)).map(owner)));
    cells
}
