//! `infer-data-path`: marks each cell as `@data` or `@control`.
//!
//! The Verilog of a `@data` cell drops the guard of a port's only driver, so the port does not fall to 0 when that
//! guard is false. That is safe if the guard only says when the group runs, and if the cell's outputs reach nothing
//! but other data: no guard, hole, condition or `go`.

use calyx_ir::{self as ir, BoolAttr, Guard, Id};
use rustc_hash::{FxHashMap, FxHashSet};

use super::control::{self, Use};
use super::wiring::{Port, is_done, is_go, is_hole, owner};

#[derive(Default)]
struct Paths {
    control: Vec<Id>,
    /// For each cell, the cells whose outputs reach it within a cycle.
    sources: FxHashMap<Id, Vec<Id>>,
}

/// The cell of a port that follows that cell's inputs.
fn combinational_owner(port: &Port) -> Option<Id> {
    let is_registered = port.borrow().has_attribute(BoolAttr::Stable) || is_done(port) || is_hole(port);
    (!is_registered).then(|| owner(port))
}

impl Paths {
    fn connect(&mut self, dst: &Port, src: &Port) {
        if dst.borrow().has_attribute(BoolAttr::Data) {
            self.sources.entry(owner(dst)).or_default().extend(combinational_owner(src));
        } else {
            self.control.extend(combinational_owner(src));
        }
    }

    fn add<T: Eq>(&mut self, assignments: &[ir::Assignment<T>]) {
        let starts = assignments.iter().filter(|assignment| is_go(&assignment.dst));
        let starts: FxHashMap<Id, &Guard<T>> = starts.map(|start| (owner(&start.dst), &*start.guard)).collect();
        for assignment in assignments {
            self.connect(&assignment.dst, &assignment.src);
            let tested = assignment.guard.all_ports();
            self.control.extend(tested.iter().filter_map(combinational_owner));
            let cell = owner(&assignment.dst);
            let is_data = assignment.dst.borrow().has_attribute(BoolAttr::Data);
            // Under the guard of its `go`, a cell ignores what it is given while that guard is false.
            if is_data && !tested.is_empty() && starts.get(&cell) != Some(&&*assignment.guard) {
                self.control.push(cell);
            }
        }
    }
}

pub fn run(component: &mut ir::Component, _: &ir::LibrarySignatures) {
    let mut paths = Paths::default();
    paths.add(&component.continuous_assignments);
    component.groups.iter().for_each(|group| paths.add(&group.borrow().assignments));
    component.static_groups.iter().for_each(|group| paths.add(&group.borrow().assignments));
    component.comb_groups.iter().for_each(|group| paths.add(&group.borrow().assignments));
    control::uses(&component.control.borrow(), &mut |used| match used {
        Use::Condition(port) => paths.control.extend(combinational_owner(port)),
        Use::Invoke(call) => {
            let cell = call.cell.borrow();
            call.inputs.iter().for_each(|(name, src)| paths.connect(&cell.get(name), src));
            call.outputs.iter().for_each(|(name, dst)| paths.connect(dst, &cell.get(name)));
            // What the callee does with a cell is not known here.
            paths.control.extend(call.refs.iter().map(|(_, cell)| cell.borrow().name()));
        }
        _ => {}
    });
    let marked = component.cells.iter().filter(|cell| cell.borrow().attributes.has(BoolAttr::Control));
    paths.control.extend(marked.map(|cell| cell.borrow().name()));

    let mut control = FxHashSet::default();
    while let Some(cell) = paths.control.pop() {
        control.insert(cell);
        paths.control.extend(paths.sources.remove(&cell).unwrap_or_default());
    }
    for cell in component.cells.iter() {
        let mut cell = cell.borrow_mut();
        let kind = if control.contains(&cell.name()) { BoolAttr::Control } else { BoolAttr::Data };
        cell.attributes.insert(kind, 1);
    }
}
