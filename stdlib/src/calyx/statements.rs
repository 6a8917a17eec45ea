//! Visits the statements of a control program, dynamic and static alike.

use calyx_ir::{self as ir, Attributes, Control, Id, RRC, StaticControl};

pub(super) enum Statement<'a> {
    Dynamic(&'a mut Control),
    Static(&'a mut StaticControl),
}

/// Visits each statement before its children. A statement that `visit` puts in its place is entered instead.
pub(super) fn for_each(control: &mut Control, visit: &mut dyn FnMut(Statement<'_>)) {
    if let Control::Static(inner) = control {
        return for_each_static(inner, visit);
    }
    visit(Statement::Dynamic(control));
    match control {
        Control::Seq(ir::Seq { stmts, .. }) | Control::Par(ir::Par { stmts, .. }) => {
            stmts.iter_mut().for_each(|statement| for_each(statement, visit));
        }
        Control::If(branch) => {
            for_each(&mut branch.tbranch, visit);
            for_each(&mut branch.fbranch, visit);
        }
        Control::While(ir::While { body, .. }) | Control::Repeat(ir::Repeat { body, .. }) => for_each(body, visit),
        Control::Invoke(_) | Control::Enable(_) | Control::Empty(_) | Control::Static(_) => {}
    }
}

pub(super) fn for_each_static(control: &mut StaticControl, visit: &mut dyn FnMut(Statement<'_>)) {
    visit(Statement::Static(control));
    match control {
        StaticControl::Seq(ir::StaticSeq { stmts, .. }) | StaticControl::Par(ir::StaticPar { stmts, .. }) => {
            stmts.iter_mut().for_each(|statement| for_each_static(statement, visit));
        }
        StaticControl::If(branch) => {
            for_each_static(&mut branch.tbranch, visit);
            for_each_static(&mut branch.fbranch, visit);
        }
        StaticControl::Repeat(repeat) => for_each_static(&mut repeat.body, visit),
        StaticControl::Invoke(_) | StaticControl::Enable(_) | StaticControl::Empty(_) => {}
    }
}

/// What `invoke` and `static invoke` have in common.
pub(super) struct Invocation<'a> {
    pub cell: &'a RRC<ir::Cell>,
    pub inputs: &'a mut [(Id, RRC<ir::Port>)],
    pub outputs: &'a mut [(Id, RRC<ir::Port>)],
    pub references: &'a [(Id, RRC<ir::Cell>)],
    pub with: &'a Option<RRC<ir::CombGroup>>,
    pub attributes: &'a Attributes,
}

impl<'a> Statement<'a> {
    pub fn invocation(self) -> Option<Invocation<'a>> {
        match self {
            Statement::Dynamic(Control::Invoke(ir::Invoke {
                comp: cell,
                inputs,
                outputs,
                ref_cells: references,
                comb_group: with,
                attributes,
            }))
            | Statement::Static(StaticControl::Invoke(ir::StaticInvoke {
                comp: cell,
                inputs,
                outputs,
                ref_cells: references,
                comb_group: with,
                attributes,
                ..
            })) => Some(Invocation { cell, inputs, outputs, references, with, attributes }),
            _ => None,
        }
    }
}

pub(super) fn for_each_invocation(component: &ir::Component, mut visit: impl FnMut(Invocation<'_>)) {
    for_each(&mut component.control.borrow_mut(), &mut |statement| {
        statement.invocation().into_iter().for_each(&mut visit)
    });
}

/// Visits the ports that an assignment reads and writes, in every group and outside them.
pub(super) fn for_each_use(component: &ir::Component, mut visit: impl FnMut(&RRC<ir::Port>, Use)) {
    fn uses<T>(assignment: &ir::Assignment<T>, visit: &mut impl FnMut(&RRC<ir::Port>, Use)) {
        visit(&assignment.dst, Use::Write);
        visit(&assignment.src, Use::Read);
        assignment.guard.all_ports().iter().for_each(|port| visit(port, Use::Read));
    }
    component.iter_assignments(|assignment| uses(assignment, &mut visit));
    component.iter_static_assignments(|assignment| uses(assignment, &mut visit));
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Use {
    Read,
    Write,
}
