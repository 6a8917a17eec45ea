//! What comes before the first time step's scheduling: initial values, the first settling, and the start of each process.

use fud3_sim_ir::{ExprKind, VarId};

use super::{logic, thread, time_never_passes, triggers};
use crate::interpreter::{Flow, Interpreter};
use crate::program::Op;

pub(super) fn start(interpreter: &mut Interpreter<'_>) -> Flow {
    let program = interpreter.program;
    initialize_vars(interpreter)?;
    interpreter.state.store.begin_time_zero(program);
    // What waits for any change hears of the constants that drive nets. What waits for an edge does not.
    start_processes(interpreter, true)?;
    (0..program.logic.ranked.len() as u32).for_each(|rank| interpreter.state.store.settling.wake(rank));
    logic::settle(interpreter, |_| {})?;
    while !program.logic.deferred.is_empty() && interpreter.state.events.commit(program, &mut interpreter.state.store) {
        if interpreter.spend(1)? {
            return Err(time_never_passes(interpreter));
        }
        logic::settle(interpreter, |_| {})?;
    }
    resolve_outputs(interpreter);
    if crate::foreign::reach(interpreter, crate::Point::Start) {
        logic::settle(interpreter, |_| {})?;
    }
    start_processes(interpreter, false)
}

/// At time 0, makes known what logic has computed from known values, unless a `<=` of logic is still pending.
pub(super) fn resolve_outputs(interpreter: &mut Interpreter<'_>) {
    let deferred = &interpreter.program.logic.deferred;
    if deferred.is_empty() || !interpreter.state.events.updated_vars().any(|var| deferred.contains(&var)) {
        interpreter.state.store.resolve_outputs(interpreter.program);
    }
}

/// Constants come first, since another initial value may call a function that reads them.
fn initialize_vars(interpreter: &mut Interpreter<'_>) -> Flow {
    let program = interpreter.program;
    for constants in [true, false] {
        for (id, var) in (0..).map(VarId).zip(&program.design.vars) {
            if let Some(initial) = &var.initial
                && matches!(initial.kind, ExprKind::Const(_)) == constants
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
