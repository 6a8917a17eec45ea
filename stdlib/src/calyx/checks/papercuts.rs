//! The passes `papercut` and `synthesis-papercut`: what is legal, but seldom meant.

use calyx_ir::{self as ir, Attributes, BoolAttr, Canonical, Control, Direction, Id, NumAttr, RRC};
use calyx_utils::{CalyxResult, Error};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::calyx::messages::error_on;
use crate::calyx::statements::{self, Statement, Use};
use crate::calyx::warnings::warn;

pub(in crate::calyx) const AS_ERRORS: &str = "papercut:warnings-as-error";

pub(in crate::calyx) fn papercut(context: &mut ir::Context) -> CalyxResult<()> {
    let mut values = context.extra_opts.iter().filter_map(|option| option.strip_prefix(AS_ERRORS));
    let are_errors = values.next_back().is_some_and(|value| value != "=false");
    for papercut in context.components.iter().flat_map(Papercuts::of) {
        if are_errors {
            return Err(papercut);
        }
        warn(papercut);
    }
    Ok(())
}

struct Papercuts {
    /// The ports that continuous assignments drive.
    continuous: FxHashSet<Canonical>,
    found: Vec<Error>,
}

impl Papercuts {
    fn of(component: &ir::Component) -> Vec<Error> {
        let continuous = component.continuous_assignments.iter().map(|it| it.dst.borrow().canonical()).collect();
        let mut papercuts = Papercuts { continuous, found: Vec::new() };
        papercuts.endless(component);
        for group in component.groups.iter().map(|group| group.borrow()) {
            papercuts.undriven_ports(&group.assignments, &group.attributes);
        }
        for group in component.static_groups.iter().map(|group| group.borrow()) {
            papercuts.undriven_ports(&group.assignments, &group.attributes);
        }
        for group in component.comb_groups.iter().map(|group| group.borrow()) {
            papercuts.undriven_ports(&group.assignments, &group.attributes);
        }
        papercuts.undriven_conditions(component);
        papercuts.found
    }

    fn endless(&mut self, component: &ir::Component) {
        if component.attributes.has(BoolAttr::NoInterface) || !component.control.borrow().is_empty() {
            return;
        }
        let signature = component.signature.borrow();
        let mut ports = signature.find_all_with_attr(NumAttr::Done);
        if ports.any(|port| !self.continuous.contains(&port.borrow().canonical())) {
            let message =
                format!("`{}` never ends: it has no control, and does not drive its @done port", component.name);
            self.found.push(error_on(&component.attributes, message));
        }
    }

    /// A primitive names the inputs that go with one of its ports, by `@read_together` and `@write_together`.
    fn undriven_ports<T>(&mut self, assignments: &[ir::Assignment<T>], group: &Attributes) {
        let written: FxHashSet<Canonical> = assignments.iter().map(|it| it.dst.borrow().canonical()).collect();
        let reads = assignments.iter().flat_map(|it| it.guard.all_ports().into_iter().chain([it.src.clone()]));
        let reads = reads.map(|port| (port, NumAttr::ReadTogether, "reads"));
        let writes = assignments.iter().map(|it| (it.dst.clone(), NumAttr::WriteTogether, "drives"));
        for (port, key, verb) in reads.chain(writes) {
            let port = port.borrow();
            let Some(set) = port.get_attribute(key) else { continue };
            let cell = port.cell_parent();
            let cell = cell.borrow();
            let goes_with = |other: &&RRC<ir::Port>| {
                other.borrow().direction == Direction::Input && other.borrow().get_attribute(key) == Some(set)
            };
            let needed = cell.ports.iter().filter(goes_with).map(|other| other.borrow().canonical());
            let missing =
                needed.filter(|other| !written.contains(other) && !self.continuous.contains(other)).join("`, `");
            if !missing.is_empty() && cell.is_primitive::<Id>(None) {
                let message = format!("this group {verb} `{}`, but does not drive `{missing}`", port.canonical());
                self.found.push(error_on(group, message));
            }
        }
    }

    fn undriven_conditions(&mut self, component: &ir::Component) {
        let driven: FxHashSet<Id> = self.continuous.iter().map(|port| port.cell).collect();
        statements::for_each(&mut component.control.borrow_mut(), &mut |statement| {
            if let Statement::Dynamic(
                Control::If(ir::If { port, cond: None, attributes, .. })
                | Control::While(ir::While { port, cond: None, attributes, .. }),
            ) = statement
                && port.borrow().parent_is_comb()
                && !driven.contains(&port.borrow().get_parent_name())
            {
                let cell = port.borrow().get_parent_name();
                let message = format!("nothing drives the inputs of `{cell}` here; name a `comb group` after `with`");
                self.found.push(error_on(attributes, message));
            }
        });
    }
}

/// Refuses a memory of the component's own that is never read or never written, since synthesis would remove it.
pub(in crate::calyx) fn synthesis_papercut(context: &mut ir::Context) -> CalyxResult<()> {
    for component in &context.components {
        let mut uses = FxHashSet::default();
        statements::for_each_use(component, |port, how| {
            let port = port.borrow();
            if ["read_data", "write_data"].contains(&port.name.as_ref()) {
                uses.insert((port.get_parent_name(), how));
            }
        });
        statements::for_each_invocation(component, |invocation| {
            let passed = invocation.references.iter().map(|(_, cell)| cell).chain([invocation.cell]);
            let connected = invocation.inputs.iter().chain(&*invocation.outputs);
            let cells =
                passed.map(|cell| cell.borrow().name()).chain(connected.map(|(_, it)| it.borrow().get_parent_name()));
            uses.extend(cells.cartesian_product([Use::Read, Use::Write]));
        });
        for cell in component.cells.iter().map(|cell| cell.borrow()) {
            let is_memory = cell.type_name().is_some_and(|name| name.as_ref().starts_with("comb_mem_d"));
            if !is_memory || cell.is_reference() || cell.attributes.has(BoolAttr::External) {
                continue;
            }
            for (how, verb) in [(Use::Read, "read"), (Use::Write, "written")] {
                if !uses.contains(&(cell.name(), how)) {
                    let name = cell.name();
                    let message =
                        format!("the memory `{name}` is never {verb}, so synthesis would remove it; mark it @external");
                    return Err(error_on(&cell.attributes, message));
                }
            }
        }
    }
    Ok(())
}
