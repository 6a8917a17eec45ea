//! The threads that drive a loop's clocks: when their next edges are due, and where they stand afterwards.

use fud3_sim_ir::{ExprKind, LogicWord, VarId};
use fud3_sim_passes::bench::Bench;
use smallvec::{SmallVec, smallvec};

use crate::Accelerator;
use crate::interpreter::Interpreter;
use crate::program::Program;
use crate::state::State;
use crate::store::{Store, Ticket};

/// The thread of a clock, which is asleep until its next edge.
#[derive(Clone, Copy)]
struct Driver {
    thread: Ticket,
    edge: u64,
    /// How long the clock stays low, and high.
    durations: [u64; 2],
    was_high: bool,
}

pub(super) struct Clocks<'a> {
    bench: &'a Bench,
    /// By clock. One may not have started.
    drivers: SmallVec<[Option<Driver>; 2]>,
    /// The latest time before anything else is due.
    until: u64,
}

/// Where a clock is stored, and its level if that is known.
fn level(program: &Program, store: &Store, clock: VarId) -> (usize, Option<bool>) {
    let at = program.layout().offset(clock).expect("a clock is a bit");
    let is_known = program.layout().plane_gap(clock) == 0 || store.values.words[at + 1] == 1;
    (at, is_known.then_some(store.values.words[at] == 1))
}

impl<'a> Clocks<'a> {
    /// `None` if a clock is unknown, or its next assignment would not toggle it.
    pub fn find(interpreter: &Interpreter<'_>, bench: &'a Bench, mut until: u64) -> Option<Self> {
        let program = interpreter.program;
        let State { store, threads, events, .. } = &interpreter.state;
        let mut drivers = smallvec![None; bench.clocks.len()];
        for (time, sleeper) in events.scheduled() {
            let clock =
                sleeper.filter(|&it| threads.is_valid(it)).and_then(|it| threads.free_clock(program, it.thread));
            let number = clock.and_then(|(clock, _)| bench.clocks.iter().position(|&var| var == clock.var));
            let (Some(thread), Some((clock, phase)), Some(number)) = (sleeper, clock, number) else {
                until = until.min(time.checked_sub(1)?);
                continue;
            };
            let was_high = level(program, store, clock.var).1?;
            if clock.levels.is_some_and(|levels| levels[phase] == was_high) {
                return None;
            }
            let [now, next] = [clock.delays[phase], clock.delays[1 - phase]];
            let durations = if was_high { [next, now] } else { [now, next] };
            drivers[number] = Some(Driver { thread, edge: time, durations, was_high });
            // No time may overflow within the loop.
            until = until.min(u64::MAX - 1 - clock.period());
        }
        let are_known = bench.clocks.iter().all(|&clock| level(program, store, clock).1.is_some());
        are_known.then_some(Self { bench, drivers, until })
    }

    /// How many cycles may run, or with a timetable how many steps.
    pub fn limit(&self, delay: u64) -> u64 {
        if self.bench.timetable.is_some() {
            return if self.drivers.iter().flatten().any(|driver| driver.edge <= self.until) { u64::MAX } else { 0 };
        }
        match self.drivers[0] {
            Some(Driver { edge, durations: [low, high], .. }) if delay < high => {
                self.until.saturating_sub(edge - high + delay) / (low + high)
            }
            _ => 0,
        }
    }

    pub fn hand_over(&self, interpreter: &mut Interpreter<'_>, accelerator: &mut dyn Accelerator) {
        let Some(timetable) = &self.bench.timetable else {
            let Driver { edge, durations: [low, high], .. } = self.drivers[0].expect("it has cycles to run");
            return accelerator.set_waveform(edge - high, high, low + high);
        };
        let words = &mut interpreter.state.store.values.words;
        let next = self.drivers.iter().flatten().map(|driver| driver.edge).min().unwrap_or(u64::MAX);
        words[timetable.next as usize] = next;
        words[timetable.until as usize] = self.until;
        for (driver, at) in self.drivers.iter().zip(&timetable.clocks) {
            let (edge, durations) = driver.map_or((u64::MAX, [0; 2]), |driver| (driver.edge, driver.durations));
            words[at.edge as usize] = edge;
            words[at.is_due as usize] = (edge == next).into();
            at.durations.iter().zip(durations).for_each(|(&at, ticks)| words[at as usize] = ticks);
        }
    }

    /// Moves the time to the last of `count` cycles or steps, and each clock's thread to its next edge.
    pub fn take_back(&self, interpreter: &mut Interpreter<'_>, count: u64, delay: u64) {
        let program = interpreter.program;
        let State { store, threads, events, time, .. } = &mut interpreter.state;
        let Some(timetable) = &self.bench.timetable else {
            let Driver { thread, edge, durations: [low, high], .. } = self.drivers[0].expect("it has run cycles");
            let fall = edge + count * (low + high);
            *time = fall - high + delay;
            return events.postpone(thread, fall);
        };
        *time = store.values.words[timetable.last as usize];
        for ((driver, at), &clock) in self.drivers.iter().zip(&timetable.clocks).zip(&self.bench.clocks) {
            let edge = store.values.words[at.edge as usize];
            let Some(driver) = driver.filter(|driver| driver.edge != edge) else { continue };
            events.postpone(driver.thread, edge);
            if level(program, store, clock).1 != Some(driver.was_high) {
                threads.skip_clock_phase(program, driver.thread.thread);
                resample(program, store, clock, !driver.was_high);
            }
        }
    }
}

/// Lets all that waits for a clock take its level as seen.
fn resample(program: &Program, store: &mut Store, clock: VarId, is_high: bool) {
    for &id in &program.lists.of_var[clock.index()] {
        let triggers = &program.lists.all[id as usize].triggers;
        let mut waiters = store.waits.lend(id);
        for waiter in &mut waiters {
            let own = triggers.iter().zip(&mut waiter.samples).filter(|(it, _)| it.value.kind == ExprKind::Var(clock));
            own.for_each(|(_, sample)| sample.word = LogicWord::known(is_high.into(), 1));
        }
        store.waits.give_back(id, waiters);
    }
}
