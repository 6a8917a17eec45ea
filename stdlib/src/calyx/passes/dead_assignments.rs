//! `dead-assign-removal`: drops a group's assignments to combinational cells whose results nothing uses.
//!
//! A result is used if it reaches a hole or a cell with state, through the group's assignments and the continuous
//! ones together. It is also used if anything else needs the port without driving it: a condition, an `invoke`, or
//! a group that may run at the same time.

use calyx_ir as ir;

use super::wiring::{Access, Drivers, Port, Ports, cone, is_pinned, key, reads};

/// The ports on which the effects of some assignments depend. Driving a `shared` port is an effect too.
fn needs<T>(assignments: &[ir::Assignment<T>], continuous: &Drivers, shared: &Ports) -> Ports {
    let has_effect = |dst: &Port| !dst.borrow().parent_is_comb() || shared.contains_key(&key(dst));
    let effects = assignments.iter().filter(|assignment| has_effect(&assignment.dst));
    cone(effects.flat_map(reads), &[&Drivers::of(assignments), continuous])
}

/// The ports that some assignments may need and do not drive.
fn borrowed<T>(assignments: &[ir::Assignment<T>], continuous: &Drivers) -> Vec<Port> {
    let own = Drivers::of(assignments);
    let read = cone(assignments.iter().flat_map(reads), &[&own, continuous]);
    read.into_iter().filter(|(name, _)| !own.drives(name)).map(|(_, port)| port).collect()
}

pub fn run(component: &mut ir::Component, _: &ir::LibrarySignatures) {
    let continuous = Drivers::of(&component.continuous_assignments);
    let mut shared = cone(Access::outside_groups(component).reads.into_values(), &[&continuous]);
    shared.extend(needs(&component.continuous_assignments, &continuous, &Ports::default()));
    let mut share = |ports: Vec<Port>| shared.extend(ports.into_iter().map(|port| (key(&port), port)));
    component.groups.iter().for_each(|group| share(borrowed(&group.borrow().assignments, &continuous)));
    component.static_groups.iter().for_each(|group| share(borrowed(&group.borrow().assignments, &continuous)));
    component.comb_groups.iter().for_each(|group| share(borrowed(&group.borrow().assignments, &continuous)));
    for cell in component.cells.iter().filter(|cell| is_pinned(&cell.borrow())) {
        share(cell.borrow().ports.to_vec());
    }

    for group in component.groups.iter() {
        let mut assignments = std::mem::take(&mut group.borrow_mut().assignments);
        let needed = needs(&assignments, &continuous, &shared);
        assignments.retain(|assignment| {
            let dst = assignment.dst.borrow();
            let name = dst.canonical();
            let is_used = !dst.parent_is_comb() || needed.contains_key(&name) || shared.contains_key(&name);
            dst.is_hole() || (is_used && !assignment.guard.is_false())
        });
        group.borrow_mut().assignments = assignments;
    }
}
