//! The pass `compile-fast`: in a `@fast seq`, a group starts in the cycle in which the one before it is done.
//!
//! It runs when static control has become groups, just before `tdcc`, and joins neighbours into one group.
//! One of two neighbours must be static, since two dynamic groups may wait for the same `done`.

use calyx_ir::{self as ir, Builder, Control, Guard, Nothing, NumAttr, PortComp, RRC};
use calyx_utils::{CalyxResult, bits_needed_for};

use super::elaborate::{FAST, constant, named};
use super::statements::{self, Statement};

pub(super) fn compile(context: &mut ir::Context) -> CalyxResult<()> {
    for component in &mut context.components {
        let control = component.control.clone();
        let mut builder = Builder::new(component, &context.lib);
        statements::for_each(&mut control.borrow_mut(), &mut |statement| {
            if let Statement::Dynamic(Control::Seq(seq)) = statement
                && seq.attributes.has(named(FAST))
            {
                seq.attributes.remove(named(FAST));
                seq.stmts = join_neighbours(std::mem::take(&mut seq.stmts), &mut builder);
            }
        });
    }
    Ok(())
}

fn join_neighbours(children: Vec<Control>, builder: &mut Builder<'_>) -> Vec<Control> {
    let mut joined = Vec::new();
    let mut children = children.into_iter().peekable();
    while let Some(first) = children.next() {
        let mut run: Vec<_> = group_of(&first).into_iter().collect();
        while let Some(last) = run.last()
            && let Some(next) = children.peek().and_then(group_of)
            && is_static(last) != is_static(&next)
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

fn done(group: &RRC<ir::Group>) -> Guard<Nothing> {
    Guard::port(group.borrow().get("done"))
}

/// Whether the group may start, though it looks done. A cell's `@done` may still be the answer to the
/// static group before it, where any other condition says that there is nothing left to do.
fn may_start(group: &RRC<ir::Group>) -> Guard<Nothing> {
    let waits_for_cell = group.borrow().done_cond().src.borrow().has_attribute(NumAttr::Done);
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
