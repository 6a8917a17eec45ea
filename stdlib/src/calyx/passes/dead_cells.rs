//! `dead-cell-removal`: drops the cells that nothing reads, with the assignments to them.
//!
//! A cell stays if it is seen from outside or `@protected`, or if it has no output but `done`, since it then exists
//! for an effect such as printing.

use calyx_ir::{self as ir, Direction, Id};
use rustc_hash::{FxHashMap, FxHashSet};

use super::wiring::{self, Access, is_done, is_go, is_hole, owner};

pub fn run(component: &mut ir::Component, _: &ir::LibrarySignatures) {
    let mut pending = vec![component.signature.borrow().name()];
    pending
        .extend(component.cells.iter().filter(|cell| wiring::is_pinned(&cell.borrow())).map(|it| it.borrow().name()));
    pending.extend(Access::outside_groups(component).ports().map(owner));

    let mut sources = FxHashMap::<Id, Vec<Id>>::default();
    wiring::each_assignment(component, &mut |dst, reads| {
        let reads = reads.iter().map(owner);
        if is_hole(dst) {
            pending.extend(reads);
            return;
        }
        sources.entry(owner(dst)).or_default().extend(reads);
        if is_go(dst) && has_only_effects(&dst.borrow().cell_parent().borrow()) {
            pending.push(owner(dst));
        }
    });
    let mut live = FxHashSet::default();
    while let Some(cell) = pending.pop() {
        live.insert(cell);
        pending.extend(sources.remove(&cell).unwrap_or_default());
    }

    let is_live = |dst: &wiring::Port| is_hole(dst) || live.contains(&owner(dst));
    component.continuous_assignments.retain(|assignment| is_live(&assignment.dst));
    component.groups.iter().for_each(|group| group.borrow_mut().assignments.retain(|it| is_live(&it.dst)));
    component.static_groups.iter().for_each(|group| group.borrow_mut().assignments.retain(|it| is_live(&it.dst)));
    component.comb_groups.iter().for_each(|group| group.borrow_mut().assignments.retain(|it| is_live(&it.dst)));
    component.cells.retain(|cell| live.contains(&cell.borrow().name()));
}

fn has_only_effects(cell: &ir::Cell) -> bool {
    cell.ports.iter().all(|port| port.borrow().direction == Direction::Input || is_done(port))
}
