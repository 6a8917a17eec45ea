//! The threads that wait for a loop's clocks: their places and their locals, as words and back.

use fud3_sim_ir::{ProcessId, Value};
use fud3_sim_passes::bench::{Bench, Stop};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::interpreter::{Flow, Interpreter};
use crate::program::{ListId, Op, Program};
use crate::scheduler::triggers;
use crate::state::State;
use crate::store::{FrameId, ThreadId, Values};
use crate::threads::{Activation, Wait};

/// For each call that a thread is in, its code and its next operation.
type Stack = SmallVec<[(u32, u32); 3]>;

pub(super) struct Sites {
    /// By strand and by site.
    stacks: Vec<Vec<Stack>>,
    numbers: FxHashMap<(ProcessId, Stack), (usize, usize)>,
}

/// A thread that the loop runs, and where it waited at first.
#[derive(Clone, Copy)]
pub(super) struct Waiting {
    strand: usize,
    site: usize,
    thread: ThreadId,
}

impl Sites {
    pub fn new(bench: &Bench, program: &Program) -> Self {
        let codes = &program.codes;
        let mut this = Self { stacks: Vec::new(), numbers: FxHashMap::default() };
        for (n, strand) in bench.strands.iter().enumerate() {
            let own = codes.threads.iter().find(|&&(process, _)| process == strand.process).map(|&(_, code)| code);
            let place = |stop: &Stop| {
                let code = stop.routine.map_or(own, |routine| codes.of_routine[routine.index()]);
                let code = code.expect("what waits has been flattened");
                (code, codes.all[code as usize].stops[stop.number as usize])
            };
            let stacks: Vec<Stack> = strand.sites.iter().map(|site| site.iter().map(place).collect()).collect();
            this.numbers.extend(stacks.iter().enumerate().map(|(site, it)| ((strand.process, it.clone()), (n, site))));
            this.stacks.push(stacks);
        }
        this
    }

    /// `None` if a thread waits for a clock in a way that the loop has no code for.
    pub fn hand_over(&self, interpreter: &mut Interpreter<'_>, bench: &Bench) -> Option<SmallVec<[Waiting; 4]>> {
        let waiting = self.find(interpreter, bench)?;
        let State { store, threads, .. } = &mut interpreter.state;
        let Values { words, frames, .. } = &mut store.values;
        bench.strands.iter().for_each(|strand| words[strand.position as usize] = strand.sites.len() as u64);
        let mut loaded: SmallVec<[(u32, FrameId); 8]> = SmallVec::new();
        for &Waiting { strand, site, thread } in &waiting {
            words[bench.strands[strand].position as usize] = site as u64;
            for (stop, call) in bench.strands[strand].sites[site].iter().zip(threads.stack(thread)) {
                let frame = &frames[call.frame];
                if frame.has_aliases()
                    || loaded.iter().any(|&(number, id)| (number == stop.frame) != (id == call.frame))
                {
                    return None;
                }
                loaded.push((stop.frame, call.frame));
                for (local, ty, at) in &bench.frames[stop.frame as usize] {
                    frame.values[local.index()].store(ty, &mut words[*at as usize..]);
                }
            }
        }
        Some(waiting)
    }

    fn find(&self, interpreter: &Interpreter<'_>, bench: &Bench) -> Option<SmallVec<[Waiting; 4]>> {
        let lists = &interpreter.program.lists;
        let State { store, threads, .. } = &interpreter.state;
        if lists.polled.iter().any(|&list| store.waits.has_waiters(list)) {
            return None;
        }
        let mut waiting: SmallVec<[Waiting; 4]> = SmallVec::new();
        let on_clocks = bench.clocks.iter().flat_map(|clock| &lists.of_var[clock.index()]);
        for thread in on_clocks.flat_map(|&list| store.waits.threads(list)) {
            let stack = threads.stack(thread).iter().map(|call| (call.code, call.next)).collect();
            let &(strand, site) = self.numbers.get(&(threads.rank(thread).0, stack))?;
            if !threads.is_ordinary(thread) {
                return None;
            }
            waiting.push(Waiting { strand, site, thread });
        }
        waiting.sort_unstable_by_key(|it| threads.rank(it.thread));
        waiting.dedup_by_key(|it| it.thread);
        // The loop runs each strand once, in its own order.
        waiting.is_sorted_by(|a, b| a.strand < b.strand).then_some(waiting)
    }

    pub fn take_back(&self, interpreter: &mut Interpreter<'_>, bench: &Bench, waiting: &[Waiting]) -> Flow {
        for &Waiting { strand, site: from, thread } in waiting {
            let site = interpreter.values().words[bench.strands[strand].position as usize] as usize;
            if site != from {
                move_thread(interpreter, thread, &self.stacks[strand][site])?;
            }
            let State { store, threads, .. } = &mut interpreter.state;
            let Values { words, frames, .. } = &mut store.values;
            for (stop, call) in bench.strands[strand].sites[site].iter().zip(threads.stack(thread)) {
                for (local, ty, at) in &bench.frames[stop.frame as usize] {
                    frames[call.frame].values[local.index()] = Value::load(ty, &words[*at as usize..]);
                }
            }
        }
        Ok(())
    }
}

/// Makes a thread return from some tasks, call others, and wait.
fn move_thread(interpreter: &mut Interpreter<'_>, thread: ThreadId, stack: &Stack) -> Flow {
    let codes = &interpreter.program.codes.all;
    let State { store, threads, .. } = &mut interpreter.state;
    let same = threads.stack(thread).iter().zip(stack).take_while(|(call, to)| (call.code, call.next) == **to).count();
    threads.abandon(thread, same + 1, store);
    let mut list: ListId = 0;
    for (depth, &(code, next)) in stack.iter().enumerate().skip(same) {
        let top = interpreter.state.threads.top(thread).expect("the thread is alive");
        top.next = next;
        interpreter.frame = top.frame;
        match &codes[code as usize].ops[next as usize - 1] {
            Op::Call(call) => {
                let (frame, outputs) = interpreter.reenter(call)?;
                interpreter.state.threads.push_call(thread, Activation::new(stack[depth + 1].0, frame, outputs));
            }
            Op::Await(own) => list = *own,
            _ => unreachable!("a site is made of calls and a wait"),
        }
    }
    let ticket = interpreter.state.threads.suspend(thread, Wait::List(list));
    triggers::wait(interpreter, list, Some(ticket))
}
