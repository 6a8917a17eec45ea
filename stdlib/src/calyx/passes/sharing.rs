//! `cell-share`: lets one register, multiplier or divider do the work of several whose lifetimes do not overlap.
//!
//! A cell's lifetime is the shortest run of statements that holds all its uses. It is shared only if the first of
//! those certainly writes it before anything reads it, so that no value comes from reset, from an earlier round of a
//! loop or from an earlier run. Cells in different threads never share. Combinational cells are left alone: their
//! multiplexers cost about as much as they do, and can close a false loop.

use std::ops::Range;

use calyx_ir::{self as ir, BoolAttr, CellType, Control, Direction, Id, RRC};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::control::{self, Use, children};
use super::wiring::{self, Access, Port, is_done, is_hole, is_one, key, owner};

/// A statement, numbered before its children.
struct Place<'a> {
    statement: &'a Control,
    parent: usize,
    /// The number after its last descendant's.
    end: usize,
    /// The number of the innermost thread around it, or its own.
    thread: usize,
}

fn number<'a>(statement: &'a Control, parent: usize, thread: usize, places: &mut Vec<Place<'a>>) {
    let own = places.len();
    places.push(Place { statement, parent, end: 0, thread });
    for child in children(statement) {
        let thread = if matches!(statement, Control::Par(_)) { places.len() } else { thread };
        number(child, own, thread, places);
    }
    places[own].end = places.len();
}

pub fn run(component: &mut ir::Component, library: &ir::LibrarySignatures) {
    let replaced = allocate(component, library);
    for (name, shared) in &replaced {
        if !component.find_guaranteed_cell(*name).borrow().attributes.has(BoolAttr::Data) {
            shared.borrow_mut().attributes.remove(BoolAttr::Data);
        }
    }
    let rewriter = ir::Rewriter { cell_map: replaced, ..Default::default() };
    rewriter.rewrite(component);
    component.cells.retain(|cell| !rewriter.cell_map.contains_key(&cell.borrow().name()));
}

/// The cell that takes the place of each of the others.
fn allocate(component: &ir::Component, library: &ir::LibrarySignatures) -> ir::rewriter::RewriteMap<ir::Cell> {
    let mut replaced = ir::rewriter::RewriteMap::new();
    let continuous = Access::of_assignments(&component.continuous_assignments);
    let starts_groups = component.groups.iter().any(|group| wiring::uses_holes(&group.borrow()));
    if starts_groups || continuous.ports().any(is_hole) {
        return replaced;
    }
    let mut pinned: FxHashSet<Id> = continuous.ports().map(owner).collect();

    let control = component.control.borrow();
    let mut places = Vec::new();
    number(&control, 0, 0, &mut places);
    // The first and the last place that names each cell, in the order of the first.
    let mut uses = IndexMap::<Id, (usize, usize)>::new();
    for (at, place) in places.iter().enumerate() {
        let mut access = Access::default();
        control::own_uses(place.statement, &mut |used| {
            if let Use::Invoke(call) = &used {
                pinned.extend(call.refs.iter().map(|(_, cell)| cell.borrow().name()));
            }
            access.add(used);
        });
        for cell in access.ports().map(owner) {
            uses.entry(cell).or_insert((at, at)).1 = at;
        }
    }

    // For each thread and type, its cells and the place from which each is free.
    let mut pools = FxHashMap::<(usize, CellType), Vec<(RRC<ir::Cell>, usize)>>::default();
    for (name, (first, last)) in uses {
        let Some(cell) = component.find_cell(name).filter(|cell| is_shareable(&cell.borrow(), library)) else {
            continue;
        };
        if pinned.contains(&name) {
            continue;
        }
        let Some(lifetime) = lifetime(&cell.borrow(), first, last, &places) else {
            continue;
        };
        let pool = pools.entry((places[lifetime.start].thread, cell.borrow().prototype.clone())).or_default();
        match pool.iter_mut().find(|(_, free)| *free <= lifetime.start) {
            Some((shared, free)) => {
                replaced.insert(name, shared.clone());
                *free = lifetime.end;
            }
            None => pool.push((cell, lifetime.end)),
        }
    }
    replaced
}

fn is_shareable(cell: &ir::Cell, library: &ir::LibrarySignatures) -> bool {
    let CellType::Primitive { name, .. } = cell.prototype else { return false };
    !wiring::is_pinned(cell) && library.get_primitive(name).attributes.has(BoolAttr::StateShare)
}

/// The places during which a cell holds a value, if its first use writes it and runs before every other.
fn lifetime(cell: &ir::Cell, first: usize, last: usize, places: &[Place<'_>]) -> Option<Range<usize>> {
    if !overwrites(places[first].statement, cell) {
        return None;
    }
    // Climb to the statement that holds both uses. Below it, the write must not be skipped.
    let mut start = first;
    while places[start].end <= last {
        let parent = &places[places[start].parent];
        match parent.statement {
            Control::Seq(_) if parent.end > last => {
                let mut end = places[start].end;
                while end <= last {
                    end = places[end].end;
                }
                return Some(start..end);
            }
            Control::Seq(_) => {}
            Control::Par(_) if parent.end <= last && is_only_thread(cell, start, places) => {}
            _ => return None,
        }
        start = places[start].parent;
    }
    Some(start..places[start].end)
}

/// Whether no other thread of a `par` names a cell.
fn is_only_thread(cell: &ir::Cell, thread: usize, places: &[Place<'_>]) -> bool {
    let names_cell = |other: &&Control| Access::of(other).ports().any(|port| owner(port) == cell.name());
    children(places[places[thread].parent].statement).into_iter().filter(names_cell).count() == 1
}

/// Whether a statement runs a cell to its end, and reads none of its old outputs.
fn overwrites(statement: &Control, cell: &ir::Cell) -> bool {
    let Some((go, done)) = wiring::handshake(cell) else { return false };
    let is_old_output =
        |port: &Port| owner(port) == cell.name() && port.borrow().direction == Direction::Output && !is_done(port);
    match statement {
        Control::Enable(enable) => {
            let group = enable.group.borrow();
            let starts = |it: &ir::Assignment<_>| {
                key(&it.dst) == key(&go)
                    && is_one(&it.src)
                    && (it.guard.is_true() || it.guard.is_not_done(&cell.name()))
            };
            group.assignments.iter().any(starts)
                && group.done_cond().src == done
                && !Access::of(statement).reads.values().any(is_old_output)
        }
        Control::Invoke(invoke) => {
            let mut logic = Access::default();
            invoke.comb_group.iter().for_each(|group| logic.add(Use::CombGroup(group)));
            let mut reads = logic.reads.values().chain(invoke.inputs.iter().map(|(_, port)| port));
            invoke.comp.borrow().name() == cell.name() && invoke.outputs.is_empty() && !reads.any(is_old_output)
        }
        _ => false,
    }
}
