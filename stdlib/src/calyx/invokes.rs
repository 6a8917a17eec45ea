//! The pass `compile-invoke`: each `ref` cell becomes ports of its component, and each `invoke` a group.
//!
//! The group drives only those inputs of a passed cell that the callee drives. So several components may
//! read one cell at once, and the passed cell may have more ports than the `ref` cell.

use calyx_ir::{self as ir, Assignment, BoolAttr, Builder, Canonical, Control, Direction, Guard, Id, NumAttr, RRC};
use calyx_ir::{StaticControl, StaticTiming};
use calyx_opt::traversal::{CompTraversal, Order};
use calyx_utils::CalyxResult;
use rustc_hash::{FxHashMap, FxHashSet};

use super::messages::error_on;
use super::statements::{self, Invocation, Statement, Use};

/// A port that stands in for a port of a `ref` cell.
struct StandIn {
    /// The `ref` cell and its port.
    original: Canonical,
    port: RRC<ir::Port>,
    /// Whether the cell's port is an input that the component never drives.
    is_idle: bool,
}

/// By component.
type StandIns = FxHashMap<Id, Vec<StandIn>>;

pub(super) fn compile(context: &mut ir::Context) -> CalyxResult<()> {
    let mut stand_ins = StandIns::default();
    let mut components = CompTraversal::new(std::mem::take(&mut context.components), Order::Post);
    components.apply_update(|component, _| {
        for cell in component.cells.iter() {
            let added = cell.borrow().type_name().and_then(|name| stand_ins.get(&name));
            for stand_in in added.into_iter().flatten() {
                let port = stand_in.port.borrow();
                add_port(cell, port.name, port.width, port.direction.reverse());
            }
        }
        replace_invokes(component, &context.lib, &stand_ins)?;
        stand_ins.insert(component.name, replace_references(component));
        Ok(())
    })?;
    context.components = components.take();
    Ok(())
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
    stand_ins: &StandIns,
) -> CalyxResult<()> {
    let control = component.control.clone();
    let mut groups = Groups { builder: Builder::new(component, library), stand_ins };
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
    stand_ins: &'a StandIns,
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
        let done = only_port(invocation, NumAttr::Done)?;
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

    /// The assignments for the passed cells, the arguments and the `with` group.
    fn connections(&self, invocation: &Invocation<'_>) -> CalyxResult<Vec<Assignment<ir::Nothing>>> {
        let callee = invocation.cell.borrow();
        let passed: FxHashMap<Id, _> = invocation.references.iter().map(|(name, cell)| (*name, cell)).collect();
        let stand_ins = callee.type_name().and_then(|name| self.stand_ins.get(&name));
        let mut pairs = Vec::new();
        for StandIn { original, port, .. } in stand_ins.into_iter().flatten().filter(|it| !it.is_idle) {
            let Some(cell) = passed.get(&original.cell) else { continue };
            let lacks = || format!("`{}` has no port `{}`", cell.borrow().name(), original.port);
            let outer = cell.borrow().find(original.port).ok_or_else(|| error_on(invocation.attributes, lacks()))?;
            let inner = callee.get(port.borrow().name);
            let is_read = inner.borrow().direction == Direction::Input;
            pairs.push(if is_read { (inner, outer) } else { (outer, inner) });
        }
        pairs.extend(invocation.inputs.iter().map(|(name, port)| (callee.get(*name), port.clone())));
        pairs.extend(invocation.outputs.iter().map(|(name, port)| (port.clone(), callee.get(*name))));
        let connect =
            |(dst, src)| Assignment { dst, src, guard: Box::default(), attributes: ir::Attributes::default() };
        let with = invocation.with.iter().flat_map(|group| group.borrow().assignments.clone());
        Ok(pairs.into_iter().map(connect).chain(with).collect())
    }
}

fn only_port(invocation: &Invocation<'_>, key: NumAttr) -> CalyxResult<RRC<ir::Port>> {
    let cell = invocation.cell.borrow();
    let found = cell.find_unique_with_attr(key).ok().flatten();
    found.ok_or_else(|| {
        error_on(invocation.attributes, format!("to be invoked, `{}` needs exactly one @{key} port", cell.name()))
    })
}
