//! Copies to a loop's words what a bench keeps outside the layout: seeds, queues, and who waits for what.

use fud3_sim_ir::{Type, Value};
use fud3_sim_passes::bench::{Bench, QueueWords};

use crate::interpreter::Interpreter;
use crate::program::{Home, Program};
use crate::state::State;
use crate::store::Values;

/// The most elements that are copied from the front of a queue, which leaves as much room for pushes.
const FRONT: usize = QueueWords::CAPACITY as usize / 2;

pub(super) fn hand_over(interpreter: &mut Interpreter<'_>, bench: &Bench, is_always_heeded: &[bool]) {
    let program = interpreter.program;
    let State { store, monitors, system, .. } = &mut interpreter.state;
    for (&(var, at), &always) in bench.watched.iter().zip(is_always_heeded) {
        let is_awaited = program.lists.of_var[var.index()].iter().any(|&list| store.waits.has_waiters(list));
        store.values.words[at as usize] = (always || is_awaited || monitors.watches(var)).into();
    }
    for (&at, seed) in bench.seeds.iter().flatten().zip(system.seeds()) {
        store.values.words[at as usize] = (*seed).into();
    }
    let Values { words, objects, .. } = &mut store.values;
    for queue in &bench.queues {
        let (slot, element, stride) = parts(program, queue);
        let Value::Items(items) = &objects[slot] else { continue };
        let front = items.len().min(FRONT);
        for (n, item) in items.iter().take(front).enumerate() {
            item.store(element, &mut words[queue.ring as usize + n * stride..]);
        }
        words[queue.head as usize] = 0;
        words[queue.tail as usize] = front as u64;
        words[queue.gap as usize] = if front < items.len() { front as u64 } else { u64::MAX };
        words[queue.hidden as usize] = (items.len() - front) as u64;
    }
}

pub(super) fn take_back(interpreter: &mut Interpreter<'_>, bench: &Bench) {
    let State { store, system, .. } = &mut interpreter.state;
    let Values { words, objects, .. } = &mut store.values;
    for (&at, seed) in bench.seeds.iter().flatten().zip(system.seeds()) {
        *seed = words[at as usize] as u32;
    }
    for queue in &bench.queues {
        let (slot, element, stride) = parts(interpreter.program, queue);
        let Value::Items(items) = &mut objects[slot] else { continue };
        let front = items.len().min(FRONT);
        let [head, tail] = [queue.head, queue.tail].map(|at| words[at as usize] as usize);
        items.drain(..head.min(front));
        for n in head.max(front)..tail {
            let at = queue.ring as usize + n % QueueWords::CAPACITY as usize * stride;
            items.push_back(Value::load(element, &words[at..]));
        }
    }
}

/// The queue's place among the objects, and the type and the words of an element.
fn parts<'p>(program: &'p Program, queue: &QueueWords) -> (usize, &'p Type, usize) {
    let Home::Object(slot) = program.homes[queue.var.index()] else { unreachable!("a queue has no words") };
    let element = program.design.vars[queue.var.index()].ty.element().expect("a queue has elements");
    (slot as usize, element, element.words().unwrap_or(0))
}
