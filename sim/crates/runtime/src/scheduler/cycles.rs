//! Lets an accelerator run the time steps of free clocks, with no scheduler in between.
//!
//! The scheduler hands over the `clocks`, the `strands` that wait for them and the `data` that those use, in the words
//! that a [`Bench`] names, and takes them back when the loop stops.

mod clocks;
mod data;
mod strands;

use fud3_sim_ir::{Usage, VarId};
use fud3_sim_passes::bench::Bench;
use rustc_hash::FxHashSet;

use self::clocks::Clocks;
use self::strands::Sites;
use crate::Accelerator;
use crate::budget::CHECK_INTERVAL;
use crate::interpreter::{Flow, Interpreter};
use crate::program::Program;

/// About how many runs of a process one call stands for, so that the caller hears from the run often.
const SLICE: u64 = 1 << 25;
/// A loop that runs fewer times than this has not paid for the hand-over.
const WORTHWHILE: u64 = 3;
/// The most time steps to wait before trying again.
const MAX_BACKOFF: u32 = 1024;

pub(super) struct ClockLoop {
    bench: Bench,
    sites: Sites,
    /// For each of [`Bench::watched`], whether something always waits for it.
    is_always_heeded: Vec<bool>,
    /// Time steps until the next try, and how many a failure of that costs.
    wait: u32,
    backoff: u32,
}

impl ClockLoop {
    /// `None` if something that stays in the interpreter follows a clock. `owns` says which processes do not.
    pub fn new(bench: &Bench, owns: &[bool], program: &Program) -> Option<Self> {
        let logic = &program.logic;
        let postponed = program.postponed.iter().map(|it| &program.design.processes[it.process.index()]);
        let sampled = postponed.flat_map(|process| Usage::of_process(&program.design, process).reads);
        let sampled: FxHashSet<VarId> = sampled.collect();
        let is_interpreted = |rank: u32| !owns[logic.ranked[rank as usize].process.index()];
        let is_followed = |var: VarId| sampled.contains(&var) || logic.readers(var).any(is_interpreted);
        for &clock in &bench.clocks {
            let lists = program.lists.of_var[clock.index()].iter().map(|&list| &program.lists.all[list as usize]);
            let mut triggered = lists.flat_map(|list| &list.processes);
            if is_followed(clock) || triggered.any(|id| !owns[id.index()] && !bench.processes.contains(id)) {
                return None;
            }
        }
        Some(Self {
            bench: bench.clone(),
            sites: Sites::new(bench, program),
            is_always_heeded: bench.watched.iter().map(|&(var, _)| is_followed(var)).collect(),
            wait: 0,
            backoff: 0,
        })
    }

    /// Runs time steps up to `until`, if only the clocks have anything to do in them. Returns how many cycles or steps
    /// those were. If any, the present time step is unfinished.
    #[inline]
    pub fn run(
        &mut self,
        interpreter: &mut Interpreter<'_>,
        accelerator: &mut dyn Accelerator,
        until: u64,
    ) -> Flow<u64> {
        if self.wait > 0 {
            self.wait -= 1;
            return Ok(0);
        }
        if self.bench.timetable.is_none() && !interpreter.values().is_high(interpreter.program, self.bench.clocks[0]) {
            return Ok(0);
        }
        let count = self.try_run(interpreter, accelerator, until)?;
        self.backoff = if count < WORTHWHILE { (self.backoff + self.backoff / 4 + 1).min(MAX_BACKOFF) } else { 0 };
        self.wait = self.backoff / 4;
        Ok(count)
    }

    fn try_run(&self, interpreter: &mut Interpreter<'_>, accelerator: &mut dyn Accelerator, until: u64) -> Flow<u64> {
        let bench = &self.bench;
        let processes = interpreter.program.design.processes.len() as u64;
        let is_shown = bench.clocks.iter().any(|&clock| interpreter.state.monitors.watches(clock));
        if is_shown || interpreter.host.waves.is_recording() {
            return Ok(0);
        }
        let Some(clocks) = Clocks::find(interpreter, bench, until) else { return Ok(0) };
        let limit = clocks.limit(accelerator.delay()).min((SLICE / processes).max(16));
        if limit == 0 {
            return Ok(0);
        }
        let Some(waiting) = self.sites.hand_over(interpreter, bench) else { return Ok(0) };
        clocks.hand_over(interpreter, accelerator);
        data::hand_over(interpreter, bench, &self.is_always_heeded);

        let count = accelerator.run_cycles(&mut interpreter.state.store.values.words, limit);
        interpreter.state.store.inputs.is_unsettled |= count > 0;
        if count > 0 {
            interpreter.budget.add(count * processes / (SLICE / CHECK_INTERVAL));
            clocks.take_back(interpreter, count, accelerator.delay());
            data::take_back(interpreter, bench);
            self.sites.take_back(interpreter, bench, &waiting)?;
        }
        Ok(count)
    }
}
