//! `group2seq`: splits a group that runs one cell and then another into two groups, whose latencies may be known.
//!
//! The split is safe when the second cell starts on the first one's `done` alone, the first one's outputs are stable,
//! and it does not matter whether the first still runs beside the second. Each half keeps every assignment that its
//! cell's inputs depend on, such as the address of a memory that the first half reads and the second one writes.

use calyx_ir::{self as ir, Assignment, BoolAttr, Builder, Canonical, Control, Guard, Nothing, NumAttr, RRC};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::control::bottom_up;
use super::wiring::{self, Drivers, Port, Ports, assign, cell_of, handshake, is_done, is_hole, key, owner, reads};

/// A cell that a group starts.
struct Stage {
    name: ir::Id,
    go: Port,
    done: Port,
    is_component: bool,
}

impl Stage {
    fn ending_with(done: &Port) -> Option<Self> {
        let cell = cell_of(done)?;
        let cell = cell.borrow();
        if cell.is_this() || !is_done(done) {
            return None;
        }
        let (go, done) = handshake(&cell)?;
        Some(Self { name: cell.name(), go, done, is_component: cell.is_component() })
    }
}

struct Chain {
    first: Stage,
    second: Stage,
    /// All that the first cell's inputs depend on.
    first_needs: Ports,
}

pub fn run(component: &mut ir::Component, library: &ir::LibrarySignatures) {
    let continuous = Drivers::of(&component.continuous_assignments);
    let groups: Vec<_> = component.groups.iter().cloned().collect();
    let control = component.control.clone();
    let mut builder = Builder::new(component, library);
    let mut halves = FxHashMap::default();
    for group in &groups {
        let group = group.borrow();
        if let Some(chain) = chain(&group, &continuous) {
            halves.insert(group.name(), split(&group, &chain, &mut builder));
        }
    }
    bottom_up(&mut control.borrow_mut(), &mut |statement| {
        if let Control::Enable(enable) = statement {
            let name = enable.group.borrow().name();
            if let Some(halves) = halves.get(&name) {
                *statement = Control::seq(halves.iter().cloned().map(Control::enable).collect());
            }
        }
    });
}

fn only_driver<'a>(group: &'a ir::Group, port: &Port) -> Option<&'a Assignment<Nothing>> {
    group.assignments.iter().filter(|assignment| assignment.dst == *port).exactly_one().ok()
}

fn chain(group: &ir::Group, continuous: &Drivers) -> Option<Chain> {
    let ending_on = |port: &Port| {
        let driver = only_driver(group, port).filter(|driver| driver.guard.is_true())?;
        Stage::ending_with(&driver.src)
    };
    let second = ending_on(&group.get("done"))?;
    let first = ending_on(&second.go)?;
    let start = only_driver(group, &first.go)?;
    if first.name == second.name || wiring::uses_holes(group) {
        return None;
    }

    let is_part = |port: &Port| {
        is_hole(port) || port.borrow().parent_is_comb() || [first.name, second.name].contains(&owner(port))
    };
    let is_settled =
        |port: &Port| owner(port) != first.name || port.borrow().has_attribute(BoolAttr::Stable) || *port == first.done;
    let drivers = Drivers::of(&group.assignments);
    let everything = wiring::cone(group.assignments.iter().flat_map(reads), &[&drivers, continuous]);
    if !group.assignments.iter().all(|assignment| is_part(&assignment.dst)) || !everything.values().all(is_settled) {
        return None;
    }
    // Continuous logic would miss the pulse of the first `done`, which falls between the halves.
    let reads_pulse = |port: &Canonical| continuous.reads_for(port).contains(&first.done);
    if everything.keys().any(reads_pulse) {
        return None;
    }

    let inputs = group.assignments.iter().filter(|assignment| owner(&assignment.dst) == first.name);
    let first_needs = wiring::cone(inputs.flat_map(reads), &[&drivers, continuous]);
    // A primitive whose `go` stays high runs again, which shows if its inputs have changed by then.
    let runs_again = !first.is_component && !start.guard.is_not_done(&first.name);
    let second_is_slow = second.go.borrow().get_attribute(NumAttr::Interval) != Some(1);
    let changes = |port: &Port| owner(port) == first.name || (second_is_slow && owner(port) == second.name);
    if runs_again && first_needs.values().any(changes) {
        return None;
    }
    Some(Chain { first, second, first_needs })
}

fn split(group: &ir::Group, chain: &Chain, builder: &mut Builder<'_>) -> [RRC<ir::Group>; 2] {
    let Chain { first, second, first_needs } = chain;
    let one = wiring::one(builder);
    let mut beginning = Vec::new();
    let mut end = Vec::new();
    for assignment in group.assignments.iter().filter(|assignment| !is_hole(&assignment.dst)) {
        let cell = owner(&assignment.dst);
        let is_needed = assignment.dst != second.go && first_needs.contains_key(&key(&assignment.dst));
        if cell != second.name || is_needed {
            let mut assignment = assignment.clone();
            // A group is never active in the cycle of its `done`.
            if assignment.guard.is_not_done(&first.name) {
                *assignment.guard = Guard::True;
            }
            beginning.push(assignment);
        }
        if cell != first.name {
            let mut assignment = assignment.clone();
            let finished = ir::Rewriter { port_map: [(key(&first.done), one.clone())].into(), ..Default::default() };
            finished.rewrite_assign(&mut assignment);
            if assignment.guard.is_true() {
                *assignment.guard = Guard::True;
            }
            end.push(assignment);
        }
    }
    [("beg_spl", beginning, first), ("end_spl", end, second)].map(|(prefix, mut assignments, stage)| {
        let half = builder.add_group(format!("{prefix}_{}", group.name()));
        assignments.push(assign(half.borrow().get("done"), Guard::True, stage.done.clone()));
        half.borrow_mut().assignments = assignments;
        half
    })
}
