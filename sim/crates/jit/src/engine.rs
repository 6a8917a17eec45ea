//! One run's accelerator: what the scheduler asks for, in terms of kernels.

use std::sync::Arc;

use fud3_sim_ir::{ProcessId, Value, VarId};
use fud3_sim_netlist::scratch::{FAILING, HIGH_TIME, PERIOD, STATUS, Status, TIME};
use fud3_sim_runtime::{Accelerator, Effect, ForeignCode, WordWrite};

use crate::call::Buffers;
use crate::compiled::Compiled;
use crate::shared::Shared;
use crate::speculation::Speculation;

pub(crate) struct Engine {
    shared: Arc<Shared>,
    compiled: Arc<Compiled>,
    buffers: Buffers,
    clocks: Vec<Speculation>,
    /// Whether a run of cycles may have changed a register that something waits for.
    has_news: bool,
    /// The flags of pulses that are set for the next trigger.
    raised: Vec<u32>,
}

impl Engine {
    pub fn new(shared: Arc<Shared>, compiled: Arc<Compiled>) -> Self {
        let speculators = shared.speculators(compiled.loops.len());
        let clocks =
            speculators.iter().map(|speculator| Speculation::new(shared.clone(), speculator.clone())).collect();
        Self { shared, compiled, buffers: Buffers::default(), clocks, has_news: false, raised: Vec::new() }
    }

    fn clock_number(&self, var: VarId) -> Option<usize> {
        self.compiled.interface.clocks.iter().position(|&clock| clock == var)
    }

    /// With the number of a clock, nothing else has changed.
    fn settle_by(&mut self, clock: Option<usize>, state: &mut [u64], changed: &mut Vec<VarId>) {
        if std::mem::take(&mut self.has_news) {
            changed.extend(&self.compiled.interface.watched_registers);
        }
        let mark = self.buffers.mark();
        self.buffers.run(clock.map_or(&self.compiled.settle, |n| &self.compiled.edges[n]), state, 1);
        self.apply_log(mark, state, changed);
    }

    /// Does the writes that were logged since `mark`. Returns whether one changed anything.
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

    fn link(&mut self, foreign: Option<&dyn ForeignCode>) -> bool {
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
        self.settle(state, &mut Vec::new());
        self.trigger(state);
        self.buffers.take_log(0);
        self.take_effects();
    }

    fn settle(&mut self, state: &mut [u64], changed: &mut Vec<VarId>) {
        self.settle_by(None, state, changed);
    }

    fn settle_after(&mut self, input: VarId, state: &mut [u64], changed: &mut Vec<VarId>) {
        self.settle_by(self.clock_number(input), state, changed);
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
        self.buffers.run(&self.compiled.trigger, state, 1);
        self.raised.drain(..).for_each(|flag| self.buffers.scratch[flag as usize] = 0);
    }

    fn take_delayed(&mut self) -> Vec<WordWrite> {
        self.buffers.take_delayed()
    }

    fn commit(&mut self, state: &mut [u64], changed: &mut Vec<VarId>) -> bool {
        self.apply_log(0, state, changed)
    }

    fn take_effects(&mut self) -> Vec<Effect> {
        let scratch = &mut self.buffers.scratch;
        let mut effects = Vec::new();
        if std::mem::take(&mut scratch[STATUS as usize]) == Status::Quiet as u64 {
            return effects;
        }
        let mut ended = None;
        for site in &self.compiled.interface.effects {
            if std::mem::take(&mut scratch[site.reached as usize]) != 0 && ended != Some(site.process) {
                let locals =
                    site.locals.iter().map(|(first, ty)| Value::load(ty, &scratch[*first as usize..])).collect();
                effects.push(Effect { process: site.process, stmt: site.stmt.clone(), locals });
                ended = site.ends_process.then_some(site.process);
            }
        }
        effects
    }

    fn is_failing(&self) -> bool {
        self.buffers.scratch[FAILING as usize] != 0
    }

    fn run_cycles(&mut self, state: &mut [u64], clock: VarId, limit: u64) -> u64 {
        let Some(clock) = self.clock_number(clock).and_then(|n| self.clocks.get_mut(n)) else { return 0 };
        let cycles = clock.run(&self.compiled, &mut self.buffers, state, limit);
        self.has_news = self.buffers.status() == Status::Effects as u64;
        if !self.has_news {
            self.buffers.scratch[STATUS as usize] = Status::Quiet as u64;
        }
        cycles
    }
}
