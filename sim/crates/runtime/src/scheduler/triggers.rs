//! Notices edges and changes, by comparing each trigger's value with the last that was seen.

use fud3_sim_ir::{Expr, ProcessId, Trigger, Type};
use smallvec::SmallVec;

use crate::interpreter::{Flow, Interpreter};
use crate::program::{ListId, Program};
use crate::state::State;
use crate::store::{Sample, Ticket, Waiter};

/// Starts to watch for the clocked processes of a list, from the present values on.
pub(super) fn arm(interpreter: &mut Interpreter<'_>, list: ListId) -> Flow {
    interpreter.with_new_frame(locals(interpreter.program, list), |interpreter| wait(interpreter, list, None))
}

/// The running code's frame must stay alive for as long as the thread waits.
#[inline]
pub(super) fn wait(interpreter: &mut Interpreter<'_>, id: ListId, thread: Option<Ticket>) -> Flow {
    let list = &interpreter.program.lists.all[id as usize];
    let mut samples = SmallVec::new();
    if let Some(plain) = &list.plain {
        plain.iter().for_each(|trigger| samples.push(interpreter.state.store.sample(trigger)));
    } else {
        for trigger in &list.triggers {
            samples.push(sample(interpreter, &trigger.value)?);
        }
    }
    let thread = thread.map(|thread| (thread, interpreter.frame));
    interpreter.state.store.waits.add(id, Waiter { thread, samples });
    Ok(())
}

/// Once logic has settled: finds the processes whose triggers have fired.
#[inline]
pub(super) fn check_alerted(interpreter: &mut Interpreter<'_>) -> Flow {
    let program = interpreter.program;
    interpreter.state.store.waits.sort_alerted(program);
    let mut position = 0;
    while let Some(list) = interpreter.state.store.waits.take_alerted(position) {
        check(interpreter, list)?;
        position += 1;
    }
    program.lists.polled.iter().try_for_each(|&list| check(interpreter, list))
}

/// Runs the triggered processes in order, and makes the woken threads ready. Returns how many there were of both.
#[inline]
pub(super) fn run_triggered(
    interpreter: &mut Interpreter<'_>,
    mut run: impl FnMut(&mut Interpreter<'_>, ProcessId) -> Flow,
) -> Flow<usize> {
    let waits = &mut interpreter.state.store.waits;
    let mut count = waits.woken.len();
    if !waits.triggered.is_empty() {
        let mut batch = std::mem::take(&mut waits.triggered);
        batch.sort();
        batch.dedup();
        count += batch.len();
        batch.drain(..).try_for_each(|process| run(interpreter, process))?;
        interpreter.state.store.waits.triggered = batch;
    }
    let State { store, threads, .. } = &mut interpreter.state;
    if store.waits.woken.len() > 1 {
        threads.sort_clocked(interpreter.program, &mut store.waits.woken);
    }
    store.waits.woken.drain(..).for_each(|thread| threads.wake(thread));
    Ok(count)
}

fn check(interpreter: &mut Interpreter<'_>, id: ListId) -> Flow {
    let program = interpreter.program;
    let list = &program.lists.all[id as usize];
    if let Some(plain) = &list.plain {
        interpreter.state.store.check_plain_list(program, id, plain);
        return Ok(());
    }
    let mut waiters = interpreter.state.store.waits.lend(id);
    let mut flow = Ok(());
    waiters.retain_mut(|waiter| {
        let resample = |interpreter: &mut Interpreter<'_>| fires(interpreter, &list.triggers, &mut waiter.samples);
        let fired = match waiter.thread {
            Some((_, frame)) => interpreter.in_frame(frame, resample),
            None => interpreter.with_new_frame(locals(program, id), resample),
        };
        match fired {
            Ok(true) => return interpreter.state.store.waits.fire(list, waiter),
            Ok(false) => {}
            Err(unwind) => flow = Err(unwind),
        }
        true
    });
    interpreter.state.store.waits.give_back(id, waiters);
    flow
}

/// The locals that the triggers of a clocked process may use.
fn locals(program: &Program, id: ListId) -> &[Type] {
    let list = &program.lists.all[id as usize];
    match list.processes.first() {
        Some(process) if list.plain.is_none() => &program.design.processes[process.index()].locals,
        _ => &[],
    }
}

/// Takes new samples, and returns whether any trigger fires.
fn fires(interpreter: &mut Interpreter<'_>, triggers: &[Trigger], samples: &mut [Sample]) -> Flow<bool> {
    let mut fired = false;
    for (trigger, last) in triggers.iter().zip(samples) {
        if last.advance(sample(interpreter, &trigger.value)?, trigger.edge) {
            fired |= trigger.guard.as_ref().map_or(Ok(true), |guard| interpreter.holds(guard))?;
        }
    }
    Ok(fired)
}

#[inline]
fn sample(interpreter: &mut Interpreter<'_>, value: &Expr) -> Flow<Sample> {
    Ok(match value.ty.width() {
        Some(..=64) => Sample { word: interpreter.logic_word(value)?, large: None },
        _ => Sample::large(interpreter.value(value)?),
    })
}
