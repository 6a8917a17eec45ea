//! Runs the combinational processes whose inputs have changed, until none is left.

use crate::interpreter::{Flow, Interpreter, Unwind};
use crate::store::Store;

/// How often one settling may go back to an earlier process. A loop through the bits of a vector needs a sweep
/// for each bit.
const MAX_SWEEPS: u32 = 100_000;

/// Brings all combinational logic up to date. `settle_compiled` does so for an accelerator's share.
#[inline]
pub(super) fn settle(interpreter: &mut Interpreter<'_>, mut settle_compiled: impl FnMut(&mut Store)) -> Flow {
    let mut sweeps = 0;
    loop {
        settle_compiled(&mut interpreter.state.store);
        if interpreter.state.store.has_forces() {
            interpreter.apply_forces()?;
        }
        let store = &interpreter.state.store;
        if !store.settling.is_needed() && !store.inputs.needs_settling() {
            return Ok(());
        }
        let first = sweep(interpreter)?;
        sweeps += 1;
        if sweeps > MAX_SWEEPS
            && let Some(rank) = first
        {
            return Err(never_settles(interpreter, rank));
        }
    }
}

/// Runs each process that must, in rank order, and returns the first that ran. A loop goes round until it has
/// settled, so that a latch behind it sees none of the values on the way.
fn sweep(interpreter: &mut Interpreter<'_>) -> Flow<Option<u32>> {
    let mut first = None;
    let mut from = 0;
    let mut count = 0;
    let mut rounds = 0;
    while let Some(rank) = interpreter.state.store.settling.take_next(from) {
        interpreter.run_comb(rank)?;
        first = first.or(Some(rank));
        from = rank + 1;
        count += 1;
        let settling = &interpreter.state.store.settling;
        if let Some((start, last)) = interpreter.program.logic.ranked[rank as usize].feedback
            && settling.first_awake(from..last + 1).is_none()
        {
            match settling.first_awake(start..from) {
                Some(again) if rounds == MAX_SWEEPS || interpreter.spend(std::mem::take(&mut count))? => {
                    return Err(never_settles(interpreter, again));
                }
                Some(again) => {
                    from = again;
                    rounds += 1;
                }
                None => rounds = 0,
            }
        }
    }
    interpreter.state.store.settling.end_sweep();
    match first {
        Some(rank) if interpreter.spend(count)? && interpreter.state.store.settling.is_needed() => {
            Err(never_settles(interpreter, rank))
        }
        _ => Ok(first),
    }
}

/// The first process of a late sweep was woken by a later one, so it is part of the loop.
#[cold]
fn never_settles(interpreter: &mut Interpreter<'_>, rank: u32) -> Unwind {
    let design = &interpreter.program.design;
    let logic = &interpreter.program.logic;
    let outputs = &logic.outputs[rank as usize];
    let culprit = outputs.iter().find(|&&var| logic.readers(var).next().is_some()).or(outputs.first());
    let name = culprit.map_or("this logic".into(), |&var| format!("`{}`", design.var_path(var)));
    let location = design.processes[logic.ranked[rank as usize].process.index()].location;
    let time = interpreter.state.time;
    interpreter.fail_at(location, format!("{name} is in a combinational loop that never settles, at time {time}"))
}
