//! Runs the cycles of a free-running clock, and decides when to profile them and which states to compile.

use std::sync::Arc;

use fud3_sim_netlist::Profile;
use fud3_sim_netlist::scratch::Status;
use rustc_hash::FxHashMap;

use crate::automaton::{Request, Specializer, State};
use crate::code::Buffers;
use crate::compiled::Compiled;
use crate::dispatch::Dispatcher;
use crate::shared::Shared;

/// In cycles, but for `misses`.
#[derive(Clone, Copy)]
struct Patience {
    /// Before the first profile: the run should be past its reset, and likely to last.
    warm_up: u64,
    profile: u32,
    /// How often a state must be met to be compiled.
    misses: u32,
    /// Between two looks at how things are going.
    review: u64,
}

const USUAL: Patience = Patience { warm_up: 20_000, profile: 32_768, misses: 8, review: 16_384 };
const STRESS: Patience = Patience { warm_up: 4, profile: 8, misses: 1, review: 4 };

/// The longest stretch between two looks for a version, while none is found.
const MAX_STRIDE: u64 = 1024;
/// Past this many rare states, their counts are forgotten.
const MAX_COUNTED: usize = 1 << 14;

pub(crate) struct Clock {
    shared: Arc<Shared>,
    specializer: Arc<Specializer>,
    patience: Patience,
    dispatcher: Dispatcher,
    /// Of the automaton, when the dispatcher was last updated.
    edition: u64,
    profile: Option<Profile>,
    /// The states that had no version, and those that have been met often enough.
    misses: FxHashMap<State, u32>,
    wanted: Vec<State>,
    /// How many looks in a row have found no version.
    streak: u32,
    until_review: u64,
    /// The cycles since the key was chosen that ran in a version, and that did not.
    specialized: u64,
    plain: u64,
    /// How many plain cycles call for a profile, if they are the majority. It grows with each.
    tolerance: u64,
}

impl Clock {
    pub fn new(shared: Arc<Shared>, specializer: Arc<Specializer>) -> Self {
        let patience = if shared.options.stress { STRESS } else { USUAL };
        let (dispatcher, misses, wanted) = Default::default();
        Self {
            until_review: if shared.options.optimizations.specialize { patience.review } else { u64::MAX },
            tolerance: patience.warm_up,
            shared,
            specializer,
            patience,
            dispatcher,
            edition: 0,
            profile: None,
            misses,
            wanted,
            streak: 0,
            specialized: 0,
            plain: 0,
        }
    }

    /// Runs until the limit or a raised status, and returns the cycles that were done.
    pub fn run(&mut self, compiled: &Compiled, buffers: &mut Buffers, state: &mut [u64], limit: u64) -> u64 {
        let mut done = 0;
        while done < limit && buffers.status() == Status::Quiet as u64 {
            if self.specializer.edition() != self.edition {
                self.update();
            }
            let cycles = self.run_some(compiled, buffers, state, (limit - done).min(self.until_review));
            done += cycles;
            self.until_review -= cycles;
            if self.until_review == 0 {
                self.review();
            }
        }
        done
    }

    fn run_some(&mut self, compiled: &Compiled, buffers: &mut Buffers, state: &mut [u64], mut limit: u64) -> u64 {
        if self.profile.is_some() {
            self.record(buffers, state);
            limit = 1;
        } else if !self.dispatcher.key.0.is_empty() {
            let cycles = self.dispatcher.run(&compiled.starter, buffers, state, limit);
            if cycles > 0 || buffers.status() != Status::Quiet as u64 {
                (self.specialized, self.streak) = (self.specialized + cycles, 0);
                return cycles;
            }
            self.count_miss();
            // An odd stride does not keep landing on the same few states of a loop.
            limit = limit.min(u64::from(self.streak / 8).min(MAX_STRIDE) | 1);
        }
        let plain = &compiled.loops[self.specializer.clock];
        let cycles = buffers.run(plain, state, limit) - u64::from(buffers.status() == Status::Declined as u64);
        self.plain += cycles;
        cycles
    }

    fn update(&mut self) {
        self.edition = self.specializer.edition();
        let automaton = self.specializer.automaton();
        if automaton.key.as_ref().is_some_and(|key| !Arc::ptr_eq(key, &self.dispatcher.key)) {
            self.tolerance = self.tolerance.max(self.patience.warm_up * 16).saturating_mul(4);
            (self.specialized, self.plain, self.profile) = (0, 0, None);
            self.misses.clear();
            self.wanted.clear();
        }
        self.dispatcher.update(&automaton);
        self.streak = 0;
    }

    fn count_miss(&mut self) {
        self.streak = self.streak.saturating_add(1);
        if self.misses.len() >= MAX_COUNTED {
            self.misses.clear();
        }
        let state = &self.dispatcher.state[..];
        let count = match self.misses.get_mut(state) {
            Some(count) => count,
            None => self.misses.entry(state.into()).or_default(),
        };
        *count = count.saturating_add(1);
        self.wanted.extend((*count == self.patience.misses).then(|| state.into()));
    }

    fn record(&mut self, buffers: &Buffers, state: &[u64]) {
        let (Some(profile), Some(model)) = (&mut self.profile, self.shared.built_model()) else { return };
        profile.record(&model.cycles[self.specializer.clock], state, &buffers.scratch);
        if let Some(profile) = self.profile.take_if(|profile| profile.is_complete()) {
            (self.specialized, self.plain) = (0, 0);
            self.specializer.submit(&self.shared, Request::Key(profile));
        }
    }

    fn review(&mut self) {
        self.until_review = self.patience.review;
        if self.specializer.is_busy() || self.profile.is_some() {
            // Cycles say nothing about a key while its versions are on their way.
            self.plain = if self.dispatcher.key.0.is_empty() { self.plain } else { 0 };
        } else if self.plain >= self.tolerance && self.plain > self.specialized {
            match self.shared.built_model() {
                Some(model) => {
                    self.profile = Some(Profile::new(&model.cycles[self.specializer.clock], self.patience.profile))
                }
                None => self.specializer.submit(&self.shared, Request::Model),
            }
        } else if (!self.wanted.is_empty() || self.specializer.has_backlog()) && !self.specializer.automaton().is_full()
        {
            let request = Request::States(self.dispatcher.key.clone(), std::mem::take(&mut self.wanted));
            self.specializer.submit(&self.shared, request);
        }
    }
}
