//! Finds a port with two drivers that have no guard, and that are sure to be active together.

use calyx_ir::{self as ir, BoolAttr, Canonical, Control, Id, Printer, RRC, StaticControl};
use calyx_utils::CalyxResult;
use rustc_hash::FxHashMap;

use crate::calyx::messages::error_on;
use crate::calyx::statements::{self, Statement};
use crate::calyx::warnings::warn;

pub(super) fn check(component: &ir::Component) -> CalyxResult<()> {
    let mut active = Active::default();
    active.add(&component.continuous_assignments, None)?;
    for group in component.comb_groups.iter().map(|group| group.borrow()) {
        active.try_group(&group.assignments, group.name())?;
    }
    active.control(&mut component.control.borrow_mut())
}

/// Each port that is driven at this point of the control, and by which group, if by any.
#[derive(Default)]
struct Active(FxHashMap<Canonical, Option<Id>>);

fn unguarded<T>(assignments: &[ir::Assignment<T>]) -> impl Iterator<Item = &ir::Assignment<T>> {
    assignments.iter().filter(|assignment| assignment.guard.is_true())
}

impl Active {
    fn add<T>(&mut self, assignments: &[ir::Assignment<T>], group: Option<Id>) -> CalyxResult<()> {
        for assignment in unguarded(assignments) {
            let port = assignment.dst.borrow();
            let Some(first) = self.0.insert(port.canonical(), group) else { continue };
            let first = first.map_or("a continuous assignment".to_owned(), |name| format!("the group `{name}`"));
            let message = format!("`{}` is already driven at this time, by {first}", Printer::port_to_str(&port));
            return Err(error_on(&assignment.attributes, message));
        }
        Ok(())
    }

    fn remove<T>(&mut self, assignments: &[ir::Assignment<T>]) {
        for assignment in unguarded(assignments) {
            self.0.remove(&assignment.dst.borrow().canonical());
        }
    }

    fn try_group<T>(&mut self, assignments: &[ir::Assignment<T>], group: Id) -> CalyxResult<()> {
        self.add(assignments, Some(group))?;
        self.remove(assignments);
        Ok(())
    }

    fn control(&mut self, control: &mut Control) -> CalyxResult<()> {
        match control {
            Control::Enable(enable) => self.try_group(&enable.group.borrow().assignments, enable.group.borrow().name()),
            Control::Seq(ir::Seq { stmts, .. }) | Control::Par(ir::Par { stmts, .. }) => {
                stmts.iter_mut().try_for_each(|statement| self.control(statement))
            }
            Control::If(ir::If { port, cond, tbranch, fbranch, attributes }) => {
                self.under(port, cond, attributes, [&mut **tbranch, &mut **fbranch])
            }
            Control::While(ir::While { port, cond, body, attributes }) => {
                self.under(port, cond, attributes, [&mut **body])
            }
            Control::Repeat(repeat) => self.control(&mut repeat.body),
            Control::Static(inner) => self.timed(inner),
            Control::Invoke(_) | Control::Empty(_) => Ok(()),
        }
    }

    /// A `with` group is active for as long as its statement runs.
    fn under<const N: usize>(
        &mut self,
        port: &RRC<ir::Port>,
        with: &Option<RRC<ir::CombGroup>>,
        attributes: &ir::Attributes,
        bodies: [&mut Control; N],
    ) -> CalyxResult<()> {
        let with = with.as_ref().map(|group| group.borrow());
        match &with {
            Some(group) => self.add(&group.assignments, Some(group.name()))?,
            None => warn_if_unstable(&port.borrow(), attributes),
        }
        bodies.into_iter().try_for_each(|body| self.control(body))?;
        with.iter().for_each(|group| self.remove(&group.assignments));
        Ok(())
    }

    fn timed(&mut self, control: &mut StaticControl) -> CalyxResult<()> {
        let mut groups = Vec::new();
        statements::for_each_static(control, &mut |statement| match statement {
            Statement::Static(StaticControl::Enable(enable)) => groups.push(enable.group.clone()),
            Statement::Static(StaticControl::If(branch)) => warn_if_unstable(&branch.port.borrow(), &branch.attributes),
            _ => {}
        });
        groups.iter().try_for_each(|group| self.try_group(&group.borrow().assignments, group.borrow().name()))
    }
}

fn warn_if_unstable(port: &ir::Port, statement: &ir::Attributes) {
    if !port.has_attribute(BoolAttr::Stable) {
        let name = Printer::port_to_str(port);
        warn(error_on(statement, format!("the condition `{name}` is not @stable, and no `comb group` drives it")));
    }
}
