//! `compile-sync-without-sync-reg`: turns each `@sync(n);` into a wait for the other threads of its `par`.
//!
//! A thread raises a flag of its own, waits until all the flags of that number are up, and lowers its flag. Barriers
//! are found under every kind of statement, `repeat` included.

use std::collections::BTreeMap;

use calyx_ir::{self as ir, Builder, Control, Guard, Nothing, NumAttr, RRC};
use calyx_utils::{CalyxResult, Error};

use super::control::{bottom_up, children_mut};
use super::wiring::{assign, constant, one};

/// The wire that is high once all threads have arrived, and the condition for it.
type Barrier = (RRC<ir::Cell>, Guard<Nothing>);

pub fn run(context: &mut ir::Context) -> CalyxResult<()> {
    for component in &mut context.components {
        let control = component.control.clone();
        let mut builder = Builder::new(component, &context.lib);
        let mut misplaced = None;
        bottom_up(&mut control.borrow_mut(), &mut |statement| match statement {
            Control::Par(par) => join_threads(&mut par.stmts, &mut builder),
            Control::Empty(_) => {}
            _ if statement.has_attribute(NumAttr::Sync) => {
                let error = Error::malformed_control("`@sync` is a statement of its own, as in `@sync(1);`");
                misplaced = Some(error.with_pos(statement));
            }
            _ => {}
        });
        if let Some(error) = misplaced {
            return Err(error);
        }
    }
    Ok(())
}

fn join_threads(threads: &mut [Control], builder: &mut Builder<'_>) {
    let mut barriers = BTreeMap::<u64, Barrier>::new();
    for thread in threads {
        let mut waits = BTreeMap::new();
        each_barrier(thread, &mut |number, statement| {
            let barrier =
                barriers.entry(number).or_insert_with(|| (builder.add_primitive("s", "std_wire", &[1]), Guard::True));
            *statement = ir::Cloner::control(waits.entry(number).or_insert_with(|| wait(barrier, builder)));
        });
    }
    for (wire, all_arrived) in barriers.into_values() {
        let release = assign(wire.borrow().get("in"), all_arrived, one(builder));
        builder.component.continuous_assignments.push(release);
    }
}

fn each_barrier(control: &mut Control, visit: &mut impl FnMut(u64, &mut Control)) {
    match control.get_attribute(NumAttr::Sync) {
        Some(number) if control.is_empty() => visit(number, control),
        _ if matches!(control, Control::Par(_)) => {}
        _ => children_mut(control).into_iter().for_each(|child| each_barrier(child, visit)),
    }
}

/// One more thread's part in a barrier.
fn wait((released, all_arrived): &mut Barrier, builder: &mut Builder<'_>) -> Control {
    let flag = builder.add_primitive("bar", "std_reg", &[1]);
    let flag = flag.borrow();
    *all_arrived &= Guard::port(flag.get("out"));
    let mut set_flag = |name: &str, value, until| {
        let group = builder.add_group(name);
        let done = group.borrow().get("done");
        group.borrow_mut().assignments = vec![
            assign(flag.get("in"), Guard::True, constant(builder, value, 1)),
            assign(flag.get("write_en"), Guard::True, one(builder)),
            assign(done, Guard::True, until),
        ];
        Control::enable(group)
    };
    Control::seq(vec![set_flag("barrier", 1, released.borrow().get("out")), set_flag("clear", 0, flag.get("done"))])
}
