//! The pass `well-formed`: the rules of the language that elaboration leaves open.

use calyx_ir::{self as ir, BoolAttr, CellType, Control, GetAttributes, Id, NumAttr, RESERVED_NAMES, StaticControl};
use calyx_utils::CalyxResult;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{conflicts, references};
use crate::calyx::elaborate::{FAST, named};
use crate::calyx::messages::error_on;
use crate::calyx::statements::{self, Statement};

pub(in crate::calyx) fn well_formed(context: &mut ir::Context) -> CalyxResult<()> {
    let reserved: FxHashSet<Id> = RESERVED_NAMES.iter().map(|&name| name.into()).collect();
    let combinational = context.components.iter().filter(|component| component.is_comb);
    let combinational: FxHashSet<Id> = combinational.map(|component| component.name).collect();
    for component in &context.components {
        for cell in component.cells.iter() {
            check_cell(&cell.borrow(), component.name == context.entrypoint, &reserved)?;
        }
        if component.is_comb {
            check_combinational(component, &combinational)?;
        }
        check_interval(component)?;
        check_groups(component)?;
        check_control(component)?;
        conflicts::check(component)?;
    }
    references::check(context)
}

fn check_cell(cell: &ir::Cell, is_in_top: bool, reserved: &FxHashSet<Id>) -> CalyxResult<()> {
    let fault = if reserved.contains(&cell.name()) {
        format!("`{}` is a reserved word, and cannot name a cell", cell.name())
    } else if cell.attributes.has(BoolAttr::External) && !is_in_top {
        "only a cell of the top component can be @external; pass it down as a `ref`".to_owned()
    } else if cell.is_reference() && cell.is_primitive(Some("std_const")) {
        "a constant cannot be a `ref` cell".to_owned()
    } else {
        return Ok(());
    };
    Err(error_on(&cell.attributes, fault))
}

/// The name and the attributes of each group of any kind.
fn all_groups(component: &ir::Component) -> impl Iterator<Item = (Id, ir::Attributes)> {
    let dynamic = component.groups.iter().map(|it| (it.borrow().name(), it.borrow().attributes.clone()));
    let timed = component.static_groups.iter().map(|it| (it.borrow().name(), it.borrow().attributes.clone()));
    let comb = component.comb_groups.iter().map(|it| (it.borrow().name(), it.borrow().attributes.clone()));
    dynamic.chain(timed).chain(comb)
}

fn check_combinational(component: &ir::Component, combinational: &FxHashSet<Id>) -> CalyxResult<()> {
    let refuse = |attributes: &ir::Attributes, what: &str| {
        Err(error_on(attributes, format!("the `comb component` `{}` cannot have {what}", component.name)))
    };
    if !component.control.borrow().is_empty() {
        return refuse(component.control.borrow().get_attributes(), "control");
    }
    if let Some((_, attributes)) = all_groups(component).next() {
        return refuse(&attributes, "groups");
    }
    for cell in component.cells.iter().map(|cell| cell.borrow()) {
        let is_comb = match &cell.prototype {
            CellType::Primitive { is_comb, .. } => *is_comb,
            CellType::Component { name } => combinational.contains(name),
            CellType::Constant { .. } | CellType::ThisComponent => true,
        };
        if !is_comb {
            return refuse(&cell.attributes, &format!("the cell `{}`, which is not `comb`", cell.name()));
        }
    }
    Ok(())
}

/// An `@interval` promises a latency, which the control must keep.
fn check_interval(component: &ir::Component) -> CalyxResult<()> {
    let go_ports: Vec<_> = component.signature.borrow().find_all_with_attr(NumAttr::Go).collect();
    let control = component.control.borrow();
    if control.is_empty() || !go_ports.iter().any(|port| port.borrow().has_attribute(NumAttr::Interval)) {
        return Ok(());
    }
    let Some(latency) = control.get_latency() else {
        return Err(error_on(&component.attributes, "a component with an @interval needs static control"));
    };
    match go_ports.iter().map(|port| port.borrow()).find(|port| port.get_attribute(NumAttr::Interval) != Some(latency))
    {
        Some(port) => Err(error_on(&port.attributes, format!("the control's latency calls for @interval({latency})"))),
        None => Ok(()),
    }
}

fn check_groups(component: &ir::Component) -> CalyxResult<()> {
    for group in component.groups.iter().map(|group| group.borrow()) {
        refuse_static_cells(&group.assignments)?;
        check_done(&group)?;
    }
    for group in component.comb_groups.iter() {
        refuse_static_cells(&group.borrow().assignments)?;
    }
    for group in component.static_groups.iter().map(|group| group.borrow()) {
        for assignment in &group.assignments {
            assignment.guard.check_for_each_info(&mut |timing: &ir::StaticTiming| {
                let (start, end) = timing.get_interval();
                let fault = if start >= end {
                    "holds no cycle".to_owned()
                } else if end > group.latency {
                    format!("ends after its group, which is `static<{}>`", group.latency)
                } else {
                    return Ok(());
                };
                Err(error_on(&assignment.attributes, format!("the interval `{}` {fault}", timing.to_string())))
            })?;
        }
    }
    Ok(())
}

fn refuse_static_cells(assignments: &[ir::Assignment<ir::Nothing>]) -> CalyxResult<()> {
    for assignment in assignments {
        let port = assignment.dst.borrow();
        if !port.is_hole()
            && matches!(port.cell_parent().borrow().prototype, CellType::Primitive { latency: Some(_), .. })
        {
            let message = format!("`{}` is static, so only a static group can drive it", port.get_parent_name());
            return Err(error_on(&assignment.attributes, message));
        }
    }
    Ok(())
}

fn check_done(group: &ir::Group) -> CalyxResult<()> {
    let name = group.name();
    let mut conditions =
        group.assignments.iter().filter(|it| it.dst.borrow().is_hole() && it.dst.borrow().name == "done");
    if let Some(other) = conditions.clone().find(|it| it.dst.borrow().get_parent_name() != name) {
        return Err(error_on(&other.attributes, format!("the group `{name}` assigns another group's `done`")));
    }
    let Some(done) = conditions.next() else {
        return Err(error_on(&group.attributes, format!("the group `{name}` never assigns `{name}[done]`")));
    };
    if let Some(second) = conditions.next() {
        return Err(error_on(&second.attributes, format!("the group `{name}` assigns `{name}[done]` twice")));
    }
    let is_constant = done.guard.is_true() && done.src.borrow().is_constant(1, 1);
    if is_constant || group.attributes.get(NumAttr::Promotable) == Some(0) {
        return Err(error_on(&group.attributes, format!("the group `{name}` takes no cycle; make it a `comb group`")));
    }
    Ok(())
}

/// Every group is used, and a `@fast seq` alternates.
fn check_control(component: &ir::Component) -> CalyxResult<()> {
    let mut used = FxHashSet::default();
    let mut fault = None;
    statements::for_each(&mut component.control.borrow_mut(), &mut |statement| match statement {
        Statement::Dynamic(Control::Enable(enable)) => used.extend([enable.group.borrow().name()]),
        Statement::Static(StaticControl::Enable(enable)) => used.extend([enable.group.borrow().name()]),
        Statement::Dynamic(Control::If(ir::If { cond, .. }) | Control::While(ir::While { cond, .. })) => {
            used.extend(cond.as_ref().map(|group| group.borrow().name()));
        }
        Statement::Dynamic(Control::Seq(seq)) if seq.attributes.has(named(FAST)) => {
            if let Some((_, second)) = seq.stmts.iter().tuple_windows().find(|(a, b)| a.is_static() == b.is_static()) {
                let message = "the children of a `@fast seq` must be static and dynamic by turns";
                fault.get_or_insert(error_on(second.get_attributes(), message));
            }
        }
        other => used.extend(other.invocation().and_then(|it| Some(it.with.as_ref()?.borrow().name()))),
    });
    if let Some(fault) = fault {
        return Err(fault);
    }
    statements::for_each_use(component, |port, _| {
        let port = port.borrow();
        if port.is_hole() && port.name == "go" {
            used.insert(port.get_parent_name());
        }
    });
    match all_groups(component).find(|(name, _)| !used.contains(name)) {
        Some((name, attributes)) => Err(error_on(&attributes, format!("the group `{name}` is never used"))),
        None => Ok(()),
    }
}
