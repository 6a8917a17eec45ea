//! The pass `compile-invoke`: each `ref` cell becomes ports of its component, and each `invoke` a group.
//!
//! The group drives only those inputs of a passed cell that the callee drives. So several components may
//! read one cell at once, and the passed cell may have more ports than the `ref` cell.

use calyx_ir::{self as ir, Assignment, BoolAttr, Builder, Canonical, Control, Direction, Guard, Id, NumAttr, RRC};
use calyx_ir::{Nothing, StaticControl, StaticTiming};
use calyx_opt::traversal::{CompTraversal, Order};
use calyx_utils::CalyxResult;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::calyx::messages::error_on;
use crate::calyx::statements::{self, Invocation, Statement, Use};

/// A port that stands in for a port of a `ref` cell.
struct StandIn {
    /// The `ref` cell and its port.
    original: Canonical,
    port: RRC<ir::Port>,
    /// Whether the cell's port is an input that the component never drives.
    is_idle: bool,
}

/// What an `invoke` must know of a component that is already compiled.
struct Callee {
    stand_ins: Vec<StandIn>,
    /// Whether `done` follows from `go` within one cycle, as in `done = go`.
    is_instant: bool,
}

type Callees = FxHashMap<Id, Callee>;

fn stand_ins<'a>(cell: &ir::Cell, callees: &'a Callees) -> &'a [StandIn] {
    cell.type_name().and_then(|name| callees.get(&name)).map_or(&[], |callee| &callee.stand_ins)
}

/// A `ref` cell never is, since whoever passes the cell has delayed its `done`.
fn is_instant(cell: &ir::Cell, callees: &Callees) -> bool {
    !cell.is_reference() && cell.type_name().and_then(|name| callees.get(&name)).is_some_and(|callee| callee.is_instant)
}

pub(super) fn compile(context: &mut ir::Context) -> CalyxResult<()> {
    let mut callees = Callees::default();
    let mut components = CompTraversal::new(std::mem::take(&mut context.components), Order::Post);
    components.apply_update(|component, _| {
        for cell in component.cells.iter() {
            let added = stand_ins(&cell.borrow(), &callees);
            for stand_in in added {
                let port = stand_in.port.borrow();
                add_port(cell, port.name, port.width, port.direction.reverse());
            }
        }
        replace_invokes(component, &context.lib, &callees)?;
        let callee =
            Callee { is_instant: done_follows_go(component, &callees), stand_ins: replace_references(component) };
        callees.insert(component.name, callee);
        Ok(())
    })?;
    context.components = components.take();
    Ok(())
}

fn done_follows_go(component: &ir::Component, callees: &Callees) -> bool {
    let drivers = component.continuous_assignments.iter().into_group_map_by(|it| it.dst.borrow().canonical());
    let mut pending: Vec<_> = component.signature.borrow().find_all_with_attr(NumAttr::Done).collect();
    let mut seen = FxHashSet::default();
    while let Some(port) = pending.pop() {
        let port = port.borrow();
        if port.is_hole() || !seen.insert(port.canonical()) {
            continue;
        }
        let cell = port.cell_parent();
        let cell = cell.borrow();
        if port.direction == Direction::Input {
            for driver in drivers.get(&port.canonical()).into_iter().flatten() {
                pending.extend(driver.guard.all_ports().into_iter().chain([driver.src.clone()]));
            }
        } else if cell.is_this() && port.has_attribute(NumAttr::Go) {
            return true;
        } else if cell.is_comb_cell() {
            pending.extend(cell.ports.iter().cloned());
        } else if port.has_attribute(NumAttr::Done) && is_instant(&cell, callees) {
            pending.extend(cell.find_all_with_attr(NumAttr::Go));
        }
    }
    false
}

fn add_port(cell: &RRC<ir::Cell>, name: Id, width: u64, direction: Direction) -> RRC<ir::Port> {
    let parent = ir::PortParent::Cell(ir::WRC::from(cell));
    let port = ir::rrc(ir::Port { name, width, direction, parent, attributes: ir::Attributes::default() });
    cell.borrow_mut().ports.push(port.clone());
    port
}

fn replace_references(component: &mut ir::Component) -> Vec<StandIn> {
    let references: Vec<_> = component.cells.iter().filter(|cell| cell.borrow().is_reference()).cloned().collect();
    if references.is_empty() {
        return Vec::new();
    }
    let mut driven = FxHashSet::default();
    statements::for_each_use(component, |port, how| {
        if how == Use::Write {
            driven.insert(port.borrow().canonical());
        }
    });
    let mut stand_ins = Vec::new();
    for cell in references.iter().map(|cell| cell.borrow()) {
        for port in cell.ports.iter().map(|port| port.borrow()) {
            if port.has_attribute(BoolAttr::Clk) || port.has_attribute(BoolAttr::Reset) {
                continue;
            }
            let name = component.generate_name(format!("{}_{}", cell.name(), port.name));
            stand_ins.push(StandIn {
                original: port.canonical(),
                port: add_port(&component.signature, name, port.width, port.direction.clone()),
                is_idle: port.direction == Direction::Input && !driven.contains(&port.canonical()),
            });
        }
    }
    let port_map = stand_ins.iter().map(|it| (it.original.clone(), it.port.clone())).collect();
    ir::Rewriter { port_map, ..ir::Rewriter::default() }.rewrite(component);
    component.cells.retain(|cell| !cell.borrow().is_reference());
    stand_ins
}

fn replace_invokes(
    component: &mut ir::Component,
    library: &ir::LibrarySignatures,
    callees: &Callees,
) -> CalyxResult<()> {
    let control = component.control.clone();
    let mut groups = Groups { builder: Builder::new(component, library), callees };
    let mut outcome = Ok(());
    statements::for_each(&mut control.borrow_mut(), &mut |statement| {
        if outcome.is_ok() {
            outcome = groups.replace(statement);
        }
    });
    outcome
}

struct Groups<'a> {
    builder: Builder<'a>,
    callees: &'a Callees,
}

impl Groups<'_> {
    fn replace(&mut self, statement: Statement<'_>) -> CalyxResult<()> {
        match statement {
            Statement::Dynamic(control) => {
                if let Some(invocation) = Statement::Dynamic(control).invocation() {
                    let group = self.dynamic(&invocation)?;
                    *control = Control::Enable(ir::Enable { group, attributes: invocation.attributes.clone() });
                }
            }
            Statement::Static(control) => {
                let latency = control.get_latency();
                if let Some(invocation) = Statement::Static(control).invocation() {
                    let group = self.timed(&invocation, latency)?;
                    let attributes = invocation.attributes.clone();
                    *control = StaticControl::Enable(ir::StaticEnable { group, attributes });
                }
            }
        }
        Ok(())
    }

    fn dynamic(&mut self, invocation: &Invocation<'_>) -> CalyxResult<RRC<ir::Group>> {
        let group = self.builder.add_group("invoke");
        let mut assignments = self.connections(invocation)?;
        assignments.push(self.start(invocation, Guard::True)?);
        let done = self.without_loop(only_port(invocation, NumAttr::Done)?, &mut assignments);
        assignments.push(self.builder.build_assignment(group.borrow().get("done"), done, Guard::True));
        group.borrow_mut().assignments = assignments;
        if let Some(latency) = invocation.attributes.get(NumAttr::Promotable) {
            group.borrow_mut().attributes.insert(NumAttr::Promotable, latency);
        }
        Ok(group)
    }

    fn timed(&mut self, invocation: &Invocation<'_>, latency: u64) -> CalyxResult<RRC<ir::StaticGroup>> {
        let group = self.builder.add_static_group("static_invoke", latency);
        // A `static` component needs its `go` for the first cycle only, and one with an @interval throughout.
        let holds_go = invocation.cell.borrow().find_all_with_attr(NumAttr::Interval).next().is_some();
        let guard = if holds_go { Guard::True } else { Guard::Info(StaticTiming::new((0, 1))) };
        let connections = self.connections(invocation)?.into_iter().map(Assignment::from);
        group.borrow_mut().assignments = connections.chain([self.start(invocation, guard)?]).collect();
        Ok(group)
    }

    fn start<T>(&mut self, invocation: &Invocation<'_>, guard: Guard<T>) -> CalyxResult<Assignment<T>> {
        let high = self.builder.add_constant(1, 1).borrow().get("out");
        Ok(self.builder.build_assignment(only_port(invocation, NumAttr::Go)?, high, guard))
    }

    /// A group lowers `go` when it sees `done`. So an instant `done` is read a cycle late, through a register.
    fn without_loop(&mut self, port: RRC<ir::Port>, assignments: &mut Vec<Assignment<Nothing>>) -> RRC<ir::Port> {
        if !port.borrow().has_attribute(NumAttr::Done)
            || !is_instant(&port.borrow().cell_parent().borrow(), self.callees)
        {
            return port;
        }
        let delay = self.builder.add_primitive("was_done", "std_reg", &[1]);
        let delay = delay.borrow();
        assignments.extend(["in", "write_en"].map(|input| connect(delay.get(input), port.clone())));
        delay.get("done")
    }

    /// The assignments for the passed cells, the arguments and the `with` group.
    fn connections(&mut self, invocation: &Invocation<'_>) -> CalyxResult<Vec<Assignment<Nothing>>> {
        let callee = invocation.cell.borrow();
        let passed: FxHashMap<Id, _> = invocation.references.iter().map(|(name, cell)| (*name, cell)).collect();
        let mut assignments = Vec::new();
        for StandIn { original, port, .. } in stand_ins(&callee, self.callees).iter().filter(|it| !it.is_idle) {
            let Some(cell) = passed.get(&original.cell) else { continue };
            let lacks = || format!("`{}` has no port `{}`", cell.borrow().name(), original.port);
            let outer = cell.borrow().find(original.port).ok_or_else(|| error_on(invocation.attributes, lacks()))?;
            let inner = callee.get(port.borrow().name);
            if inner.borrow().direction == Direction::Input {
                let outer = self.without_loop(outer, &mut assignments);
                assignments.push(connect(inner, outer));
            } else {
                assignments.push(connect(outer, inner));
            }
        }
        assignments.extend(invocation.inputs.iter().map(|(name, port)| connect(callee.get(*name), port.clone())));
        assignments.extend(invocation.outputs.iter().map(|(name, port)| connect(port.clone(), callee.get(*name))));
        assignments.extend(invocation.with.iter().flat_map(|group| group.borrow().assignments.clone()));
        Ok(assignments)
    }
}

fn connect(dst: RRC<ir::Port>, src: RRC<ir::Port>) -> Assignment<Nothing> {
    Assignment { dst, src, guard: Box::default(), attributes: ir::Attributes::default() }
}

fn only_port(invocation: &Invocation<'_>, key: NumAttr) -> CalyxResult<RRC<ir::Port>> {
    let cell = invocation.cell.borrow();
    let found = cell.find_unique_with_attr(key).ok().flatten();
    found.ok_or_else(|| {
        error_on(invocation.attributes, format!("to be invoked, `{}` needs exactly one @{key} port", cell.name()))
    })
}
