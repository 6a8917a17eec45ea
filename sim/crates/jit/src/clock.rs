//! Runs the cycles of a free-running clock, and decides when to profile them and which states to compile.

use std::sync::Arc;

use fud3_sim_netlist::scratch::Status;
use fud3_sim_netlist::{Knowledge, Plan, Profile};

use crate::automaton::{Request, Specializer};
use crate::call::Buffers;
use crate::code::Code;
use crate::dispatch::Dispatcher;
use crate::lockstep::Lockstep;
use crate::misses::{Misses, Streak};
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

/// What follows a plan.
enum Runner {
    Plain,
    Whole(Dispatcher),
    Lanes(Lockstep),
}

pub(crate) struct Clock {
    shared: Arc<Shared>,
    specializer: Arc<Specializer>,
    patience: Patience,
    plan: Option<Arc<Plan>>,
    runner: Runner,
    /// Of the automaton, when the runner was last updated.
    edition: u64,
    profile: Option<Profile>,
    /// Cycles until the profile goes on.
    pause: u64,
    misses: Misses,
    streak: Streak,
    until_review: u64,
    /// The cycles since the plan was made that ran in a version, and that did not.
    specialized: u64,
    plain: u64,
    /// How many plain cycles call for a profile, if they are the majority. It grows with each.
    tolerance: u64,
}

impl Clock {
    pub fn new(shared: Arc<Shared>, specializer: Arc<Specializer>) -> Self {
        let patience = if shared.options.stress { STRESS } else { USUAL };
        Self {
            until_review: if shared.options.optimizations.specialize { patience.review } else { u64::MAX },
            tolerance: patience.warm_up,
            shared,
            specializer,
            patience,
            plan: None,
            runner: Runner::Plain,
            edition: 0,
            profile: None,
            pause: 0,
            misses: Misses::new(patience.misses),
            streak: Streak::default(),
            specialized: 0,
            plain: 0,
        }
    }

    /// What must hold of the state before it runs.
    #[inline]
    pub fn knowledge(&self) -> Option<&Knowledge> {
        self.specializer.assumed.as_ref().map(|(knowledge, _)| knowledge)
    }

    /// Runs until the limit or a raised status, and returns the cycles that were done.
    pub fn run(&mut self, starter: &Code, general: &Code, buffers: &mut Buffers, state: &mut [u64], limit: u64) -> u64 {
        let mut done = 0;
        while done < limit && buffers.status() == Status::Quiet as u64 {
            if self.specializer.edition() != self.edition {
                self.update();
            }
            let until_next = if self.pause > 0 { self.until_review.min(self.pause) } else { self.until_review };
            let cycles = self.run_some(starter, general, buffers, state, (limit - done).min(until_next));
            self.pause = self.pause.saturating_sub(cycles);
            done += cycles;
            self.until_review -= cycles;
            if self.until_review == 0 {
                self.review();
            }
        }
        done
    }

    fn run_some(
        &mut self,
        starter: &Code,
        general: &Code,
        buffers: &mut Buffers,
        state: &mut [u64],
        mut limit: u64,
    ) -> u64 {
        match &mut self.runner {
            _ if self.profile.is_some() && self.pause == 0 => {
                self.record(buffers, state);
                limit = 1;
            }
            Runner::Whole(dispatcher) => {
                let cycles = dispatcher.run(starter, buffers, state, limit);
                if cycles > 0 || buffers.status() != Status::Quiet as u64 {
                    self.specialized += cycles;
                    self.streak = Streak::default();
                    return cycles;
                }
                self.misses.count(0, &dispatcher.state);
                limit = limit.min(self.streak.lengthen().into());
            }
            Runner::Lanes(lockstep) if lockstep.is_ready() => {
                let cycles = lockstep.run(buffers, state, limit, &mut self.misses);
                let plain = lockstep.take_plain_cycles().min(cycles);
                self.specialized += cycles - plain;
                self.plain += plain;
                return cycles;
            }
            _ => {}
        }
        let plain = self.specializer.assumed.as_ref().map_or(general, |(_, code)| code);
        let cycles = buffers.run(plain, state, limit) - u64::from(buffers.status() == Status::Declined as u64);
        self.plain += cycles;
        cycles
    }

    fn update(&mut self) {
        self.edition = self.specializer.edition();
        let automaton = self.specializer.automaton();
        let Some(plan) = &automaton.plan else { return };
        if self.plan.replace(plan.clone()).is_none_or(|old| !Arc::ptr_eq(&old, plan)) {
            self.tolerance = self.tolerance.max(self.patience.warm_up * 16).saturating_mul(4);
            self.specialized = 0;
            self.plain = 0;
            self.profile = None;
            self.misses = Misses::new(self.patience.misses);
            self.runner = match &**plan {
                Plan::Plain => Runner::Plain,
                Plan::Whole(key) => Runner::Whole(Dispatcher::new(key.clone())),
                Plan::Lanes(lanes) => Runner::Lanes(Lockstep::new(lanes)),
            };
        }
        match &mut self.runner {
            Runner::Plain => {}
            Runner::Whole(dispatcher) => dispatcher.update(&automaton.versions),
            Runner::Lanes(lockstep) => lockstep.update(&automaton.versions),
        }
        self.streak = Streak::default();
    }

    fn record(&mut self, buffers: &Buffers, state: &[u64]) {
        let (Some(profile), Some(cycle)) = (&mut self.profile, self.specializer.built_cycle(&self.shared)) else {
            return;
        };
        profile.record(cycle, state, &buffers.scratch);
        self.pause = profile.pause(cycle);
        if let Some(profile) = self.profile.take_if(|profile| profile.is_complete()) {
            self.specialized = 0;
            self.plain = 0;
            self.specializer.submit(&self.shared, Request::Plan(profile));
        }
    }

    fn review(&mut self) {
        self.until_review = self.patience.review;
        if self.specializer.is_busy() || self.profile.is_some() {
            // Cycles say nothing about a plan while its versions are on their way.
            self.plain = if matches!(self.runner, Runner::Plain) { self.plain } else { 0 };
        } else if self.plain >= self.tolerance && self.plain > self.specialized {
            match self.specializer.built_cycle(&self.shared) {
                Some(cycle) => self.profile = Some(Profile::new(cycle, self.patience.profile)),
                None => self.specializer.submit(&self.shared, Request::Model),
            }
        } else if let Some(plan) = self.plan.clone()
            && (!self.misses.wanted.is_empty() || self.specializer.has_backlog())
            && !self.specializer.automaton().is_full()
        {
            self.specializer.submit(&self.shared, Request::States(plan, std::mem::take(&mut self.misses.wanted)));
        }
    }
}
