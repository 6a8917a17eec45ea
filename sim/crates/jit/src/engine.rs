//! One run's accelerator: what the scheduler asks for, in terms of kernels.

use std::sync::Arc;

use fud3_sim_ir::{ProcessId, VarId};
use fud3_sim_netlist::scratch::{FAILING, HIGH_TIME, PERIOD, STATUS, Status, TIME};
use fud3_sim_passes::bench::Bench;
use fud3_sim_runtime::{Accelerator, Effect, ForeignCode, WordWrite};

use crate::call::{self, Buffers};
use crate::compiled::Compiled;
use crate::recut::Recutter;
use crate::shared::Shared;
use crate::speculation::Speculation;
use crate::steps::Steps;

pub(crate) struct Engine {
    shared: Arc<Shared>,
    compiled: Arc<Compiled>,
    steps: Arc<Steps>,
    recutter: Recutter,
    /// Kernels that take over at the next commit.
    next_steps: Option<Box<Steps>>,
    buffers: Buffers,
    speculation: Option<Speculation>,
    /// Whether a run of cycles may have changed a register that something waits for.
    has_news: bool,
    /// The flags of pulses that are set for the next trigger.
    raised: Vec<u32>,
    /// How many effects have been looked at since the last edge, and the process that one of them has ended.
    effects_taken: usize,
    ended: Option<ProcessId>,
}

impl Engine {
    pub fn new(shared: Arc<Shared>, compiled: Arc<Compiled>) -> Self {
        let speculation = compiled.general.as_ref().map(|_| Speculation::new(shared.clone(), shared.speculator()));
        let mut engine = Self {
            steps: compiled.steps.clone(),
            recutter: Recutter::new(shared.clone(), compiled.is_profiled),
            next_steps: None,
            shared,
            compiled,
            buffers: Buffers::default(),
            speculation,
            has_news: false,
            raised: Vec::new(),
            effects_taken: 0,
            ended: None,
        };
        engine.restart_steps();
        engine
    }

    /// Makes the steps forget all that they have kept.
    fn restart_steps(&mut self) {
        self.buffers.grow(self.steps.settle.needs.or(self.steps.trigger.needs));
        self.steps.wake_all(&mut self.buffers.scratch);
    }

    /// Does the writes that were logged since `mark`. Returns whether one that is not silent changed anything.
    #[inline]
    fn apply_log(&mut self, mark: usize, state: &mut [u64], changed: &mut Vec<VarId>) -> bool {
        let watched = &self.compiled.interface.watched;
        let mut any = false;
        self.buffers.apply_log(mark, state, |word| {
            any = true;
            let next = watched.get(watched.partition_point(|(words, _)| words.end <= word));
            changed.extend(next.filter(|(words, _)| words.contains(&word)).map(|&(_, var)| var));
        });
        any
    }
}

impl Accelerator for Engine {
    fn processes(&self) -> &[ProcessId] {
        &self.compiled.interface.processes
    }

    fn inputs(&self) -> &[VarId] {
        &self.compiled.interface.inputs
    }

    fn shows_all_signals(&self) -> bool {
        self.shared.options.waves
    }

    fn delay(&self) -> u64 {
        self.compiled.interface.delay
    }

    fn bench(&self) -> Option<&Bench> {
        self.compiled.interface.bench.as_ref()
    }

    fn link(&mut self, foreign: Option<&dyn ForeignCode>) -> bool {
        if let Some(entry) = self.compiled.interface.draw {
            self.buffers.scratch[entry as usize] = (call::draw as *const ()).expose_provenance() as u64;
        }
        for site in &self.compiled.interface.calls {
            let Some(call) = foreign.and_then(|foreign| foreign.direct_call(&site.function, site.location)) else {
                return false;
            };
            let scratch = &mut self.buffers.scratch;
            let entry = site.entry as usize;
            scratch.resize(scratch.len().max(entry + 2), 0);
            scratch[entry] = (call.code as *const ()).expose_provenance() as u64;
            scratch[entry + 1] = call.context as u64;
        }
        true
    }

    /// Triggering makes it see the signals as they are. What that sets off has been done already.
    fn attach(&mut self, state: &mut [u64]) {
        self.effects_taken = 0;
        self.restart_steps();
        self.settle(state, &[], &mut Vec::new());
        self.trigger(state);
        self.buffers.take_log(0);
        self.restart_steps();
        while self.take_effect(None).is_some() {}
    }

    fn settle(&mut self, state: &mut [u64], inputs: &[VarId], changed: &mut Vec<VarId>) {
        if std::mem::take(&mut self.has_news) {
            changed.extend(&self.compiled.interface.watched_registers);
        }
        let mark = self.buffers.mark();
        inputs.iter().for_each(|&input| self.steps.wake(input, mark > 0, &mut self.buffers.scratch));
        if self.steps.needs_settling(&self.buffers.scratch) {
            self.buffers.run(&self.steps.settle, state, 1);
            self.apply_log(mark, state, changed);
        }
    }

    fn pulse(&mut self, word: usize, bits: u64) {
        for pulse in &self.compiled.interface.pulses {
            if pulse.word as usize == word && bits >> pulse.bit & 1 == 1 {
                self.buffers.scratch[pulse.flag as usize] = 1;
                self.raised.push(pulse.flag);
            }
        }
    }

    fn set_time(&mut self, time: u64) {
        self.buffers.scratch[TIME as usize] = time;
    }

    fn set_waveform(&mut self, rise: u64, high: u64, period: u64) {
        self.set_time(rise);
        self.buffers.scratch[HIGH_TIME as usize] = high;
        self.buffers.scratch[PERIOD as usize] = period;
    }

    fn trigger(&mut self, state: &mut [u64]) {
        if self.raised.is_empty() && !self.steps.needs_trigger(&self.buffers.scratch) {
            return;
        }
        if let Some(steps) = self.recutter.see_edge(state, &self.buffers.scratch) {
            self.next_steps = Some(steps);
        }
        self.steps.prepare_trigger(self.buffers.mark() > 0, &mut self.buffers.scratch);
        self.buffers.run(&self.steps.trigger, state, 1);
        self.raised.drain(..).for_each(|flag| self.buffers.scratch[flag as usize] = 0);
    }

    fn take_delayed(&mut self) -> Vec<WordWrite> {
        self.buffers.take_delayed()
    }

    fn commit(&mut self, state: &mut [u64], changed: &mut Vec<VarId>) -> bool {
        if self.buffers.mark() == 0 {
            return false;
        }
        let any = self.apply_log(0, state, changed);
        self.steps.commit(&mut self.buffers.scratch);
        if let Some(steps) = self.next_steps.take() {
            self.steps = steps.into();
            self.restart_steps();
        }
        let scratch = &self.buffers.scratch;
        if self.steps.has_blocks() {
            self.steps.needs_settling(scratch) || self.steps.needs_trigger(scratch)
        } else {
            any
        }
    }

    fn take_effect(&mut self, before: Option<ProcessId>) -> Option<Effect<'_>> {
        let scratch = &mut self.buffers.scratch;
        if scratch[STATUS as usize] == Status::Quiet as u64 {
            return None;
        }
        for site in &self.compiled.interface.effects[self.effects_taken..] {
            if before.is_some_and(|before| site.process > before) {
                return None;
            }
            self.effects_taken += 1;
            if std::mem::take(&mut scratch[site.reached as usize]) != 0 && self.ended != Some(site.process) {
                self.ended = site.ends_process.then_some(site.process);
                return Some(Effect { stmt: &site.stmt, locals: &site.locals, words: scratch });
            }
        }
        scratch[STATUS as usize] = Status::Quiet as u64;
        self.effects_taken = 0;
        self.ended = None;
        None
    }

    fn is_failing(&self) -> bool {
        self.buffers.scratch[FAILING as usize] != 0
    }

    fn run_cycles(&mut self, state: &mut [u64], limit: u64) -> u64 {
        let (Some(speculation), Some(general)) = (&mut self.speculation, &self.compiled.general) else { return 0 };
        let cycles = speculation.run(&self.compiled, general, &mut self.buffers, state, limit);
        self.steps.wake_all(&mut self.buffers.scratch);
        self.has_news = self.buffers.status() == Status::Effects as u64;
        if !self.has_news {
            self.buffers.scratch[STATUS as usize] = Status::Quiet as u64;
        }
        cycles
    }
}
