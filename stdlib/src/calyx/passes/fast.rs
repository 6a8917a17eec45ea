//! The pass `compile-fast`: in a `@fast seq`, a group starts in the cycle in which the one before it is done.
//!
//! It runs when static control has become groups, just before `tdcc`, and joins neighbours into one group.
//! One of two neighbours must be static, since two dynamic groups may wait for the same `done`.
//! Nor are two joined if the second would see a pulse that the first has caused, and take it for its own.

use calyx_ir::{self as ir, BoolAttr, Builder, Control, Direction, Guard, Id, Nothing, PortComp, PortParent, RRC};
use calyx_utils::{CalyxResult, bits_needed_for};
use rustc_hash::FxHashSet;

use super::wiring::{self, Access, Drivers, Port, owner};
use crate::calyx::elaborate::{FAST, constant, named};
use crate::calyx::statements::{self, Statement};

pub(super) fn compile(context: &mut ir::Context) -> CalyxResult<()> {
    for component in &mut context.components {
        let control = component.control.clone();
        let mut continuous = None;
        let mut builder = Builder::new(component, &context.lib);
        statements::for_each(&mut control.borrow_mut(), &mut |statement| {
            if let Statement::Dynamic(Control::Seq(seq)) = statement
                && seq.attributes.has(named(FAST))
            {
                seq.attributes.remove(named(FAST));
                let continuous = continuous.get_or_insert_with(|| Continuous::of(builder.component));
                seq.stmts = join_neighbours(std::mem::take(&mut seq.stmts), continuous, &mut builder);
            }
        });
    }
    Ok(())
}

fn join_neighbours(children: Vec<Control>, continuous: &Continuous, builder: &mut Builder<'_>) -> Vec<Control> {
    let mut joined = Vec::new();
    let mut children = children.into_iter().peekable();
    while let Some(first) = children.next() {
        let mut run: Vec<_> = group_of(&first).into_iter().collect();
        while let Some(last) = run.last()
            && let Some(next) = children.peek().and_then(group_of)
            && is_static(last) != is_static(&next)
            && !continuous.carries_pulse(last, &next)
        {
            run.push(next);
            children.next();
        }
        joined.push(if run.len() > 1 { Control::enable(join(&run, builder)) } else { first });
    }
    joined
}

fn group_of(control: &Control) -> Option<RRC<ir::Group>> {
    match control {
        Control::Enable(enable) => Some(enable.group.clone()),
        _ => None,
    }
}

/// By now a static statement is a wrapper, which starts the group that counts its cycles.
fn is_static(group: &RRC<ir::Group>) -> bool {
    group.borrow().assignments.iter().any(|it| it.dst.borrow().is_hole() && it.dst.borrow().name == "go")
}

/// What a component's continuous assignments drive.
struct Continuous {
    drivers: Drivers,
    cells: FxHashSet<Id>,
}

impl Continuous {
    fn of(component: &ir::Component) -> Self {
        let assignments = &component.continuous_assignments;
        Self { drivers: Drivers::of(assignments), cells: assignments.iter().map(|it| owner(&it.dst)).collect() }
    }

    /// Whether the work of `next` depends on a signal such as the `done` of a cell that `last` has just run.
    fn carries_pulse(&self, last: &RRC<ir::Group>, next: &RRC<ir::Group>) -> bool {
        let driven: FxHashSet<Id> = work(last).writes.values().map(owner).collect();
        let seen = wiring::cone(work(next).reads.into_values(), &[&self.drivers]);
        let mut cells = seen.values().filter(|port| may_pulse(port)).map(owner);
        cells.any(|cell| driven.contains(&cell) || self.cells.contains(&cell))
    }
}

/// What a group and the groups that it starts read and drive, but for their `done` conditions.
fn work(group: &RRC<ir::Group>) -> Access {
    let mut assignments = Vec::new();
    let mut seen = FxHashSet::from_iter([group.borrow().name()]);
    let mut pending = vec![group.clone()];
    while let Some(group) = pending.pop() {
        for assignment in &group.borrow().assignments {
            match &assignment.dst.borrow().parent {
                PortParent::Group(other) if seen.insert(owner(&assignment.dst)) => pending.push(other.upgrade()),
                PortParent::Group(_) => {}
                _ => assignments.push(assignment.clone()),
            }
        }
    }
    Access::of_assignments(&assignments)
}

/// By now the `done` of a `ref` cell is a plain input of the component, so this goes by the port's shape.
fn may_pulse(port: &Port) -> bool {
    let has_state = wiring::cell_of(port).is_some_and(|cell| {
        let cell = cell.borrow();
        cell.is_this() || cell.type_name().is_some() && !cell.is_comb_cell()
    });
    let is_steady = port.borrow().has_attribute(BoolAttr::Stable) || wiring::is_go(port);
    has_state && !is_steady && port.borrow().width == 1 && port.borrow().direction == Direction::Output
}

fn done(group: &RRC<ir::Group>) -> Guard<Nothing> {
    Guard::port(group.borrow().get("done"))
}

/// Whether the group may start, though it looks done. A cell's `@done` may still be the answer to the
/// static group before it, where any other condition says that there is nothing left to do.
fn may_start(group: &RRC<ir::Group>) -> Guard<Nothing> {
    let waits_for_cell = wiring::is_done(&group.borrow().done_cond().src);
    if waits_for_cell { Guard::True } else { !done(group) }
}

fn join(groups: &[RRC<ir::Group>], builder: &mut Builder<'_>) -> RRC<ir::Group> {
    let width = bits_needed_for(groups.len() as u64);
    let register = builder.add_primitive("fast_state", "std_reg", &[width]);
    let state = |name: &str| register.borrow().get(name);
    let high = constant(builder, 1, 1);
    let joined = builder.add_group("fast");
    let mut assignments = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        let is_current = Guard::CompOp(PortComp::Eq, state("out"), constant(builder, index as u64, width));
        let ends = is_current.clone() & done(group);
        let following = constant(builder, ((index + 1) % groups.len()) as u64, width);
        let raise = |port, guard| builder.build_assignment(port, high.clone(), guard);
        let advance =
            [builder.build_assignment(state("in"), following, ends.clone()), raise(state("write_en"), ends.clone())];
        assignments.push(raise(group.borrow().get("go"), is_current & !done(group)));
        if let Some(next) = groups.get(index + 1) {
            assignments.push(raise(next.borrow().get("go"), ends & may_start(next)));
            assignments.extend(advance);
        } else {
            assignments.push(raise(joined.borrow().get("done"), ends));
            // A group's assignments are off in the cycle in which it is done.
            builder.component.continuous_assignments.extend(advance);
        }
    }
    joined.borrow_mut().assignments = assignments;
    joined
}
