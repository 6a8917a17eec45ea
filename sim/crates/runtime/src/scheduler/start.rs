//! What comes before the first time step's scheduling: initial values, the first settling, and the start of each process.

use fud3_sim_ir::{ExprKind, VarId};

use super::{logic, thread, time_never_passes, triggers};
use crate::interpreter::{Flow, Interpreter};
use crate::program::Op;
use crate::system::Arbitrary;

pub(super) fn start(interpreter: &mut Interpreter<'_>) -> Flow {
    let program = interpreter.program;
    initialize_vars(interpreter)?;
    // What waits for any change hears of the constants that drive nets. What waits for an edge does not.
    start_processes(interpreter, true)?;
    let settling = &mut interpreter.state.store.settling;
    for (rank, comb) in (0..).zip(&program.logic.ranked) {
        if comb.starts_asleep { settling.put_to_sleep(rank) } else { settling.wake(rank) }
    }
    logic::settle(interpreter, |_| {})?;
    while program.logic.defers && interpreter.state.events.commit(program, &mut interpreter.state.store) {
        if interpreter.spend(1)? {
            return Err(time_never_passes(interpreter));
        }
        logic::settle(interpreter, |_| {})?;
    }
    if crate::foreign::reach(interpreter, crate::Point::Start) {
        logic::settle(interpreter, |_| {})?;
    }
    start_processes(interpreter, false)
}

/// Constants come first, since another initial value may call a function that reads them.
fn initialize_vars(interpreter: &mut Interpreter<'_>) -> Flow {
    let program = interpreter.program;
    // A large memory costs nothing until it is written.
    let starts_as_zero = Arbitrary::of(&interpreter.host.options.plusargs) == Arbitrary::Zeros;
    for constants in [true, false] {
        for (id, var) in (0..).map(VarId).zip(&program.design.vars) {
            if let Some(initial) = &var.initial
                && matches!(initial.kind, ExprKind::Const(_)) == constants
                && !(starts_as_zero && initial.is_arbitrary())
            {
                let value = interpreter.value(initial)?;
                let address = interpreter.var_address(id, &var.ty)?;
                interpreter.state.store.write(program, &address, value);
            }
        }
    }
    Ok(())
}

/// Starts either the processes that wait for any change at once, or the others.
fn start_processes(interpreter: &mut Interpreter<'_>, level: bool) -> Flow {
    let program = interpreter.program;
    for (id, list) in (0..).zip(&program.lists.all) {
        if !list.processes.is_empty() && list.is_level() == level {
            triggers::arm(interpreter, id)?;
        }
    }
    for &(process, code) in &program.codes.threads {
        let ops = &program.codes.all[code as usize].ops;
        let is_loop = ops.iter().any(|op| matches!(op, Op::Repeat(0, _)));
        let is_level = matches!(ops[0], Op::Await(list) if program.lists.all[list as usize].is_level());
        if (is_loop && is_level) == level {
            interpreter.state.store.waits.first_unstarted = Some(process);
            let started = thread::start(interpreter, process, code);
            interpreter.state.store.waits.first_unstarted = None;
            started?;
        }
    }
    Ok(())
}
