//! Chooses the key. Each register in it makes the versions shorter and more numerous; the search looks for the
//! set at which a cycle is predicted to be quickest.

use rustc_hash::FxHashSet;

use super::Key;
use super::estimate::Estimator;
use super::lane::Work;
use super::profile::{History, Profile};
use super::states::{States, Trace};
use crate::cycle::Cycle;
use crate::graph::Slot;

/// The instructions that passing from one version to the next takes.
const DISPATCH: f64 = 20.0;
/// The same in a lane, where the processor can seldom predict the next.
const LANE_DISPATCH: f64 = 50.0;
/// With this many instructions in all its versions, a design runs at half speed for want of cache.
const CACHED_INSTRUCTIONS: f64 = 500_000.0;
/// How much longer it takes at worst.
const MAX_SLOWDOWN: f64 = 4.0;
/// What each state costs every cycle, in room among the processor's predictions.
const STATE: f64 = 0.02;
/// The instructions that leaving the versions and finding a way back take.
const MISS: f64 = 500.0;
/// A register that spares fewer instructions than this is not worth the states that it may bring later.
const MIN_GAIN: f64 = 0.3;
/// The same for one of more than a byte, which may well hold data that only happened to repeat.
const MIN_WIDE_GAIN: f64 = 2.5;
/// For each round of the search, the share of the work that a register must save to multiply the states by e.
const PRICES: [f64; 8] = [1.0, 0.6, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05];
const MAX_STATES: usize = 6000;
const MAX_NOVELTY: f64 = 0.2;
/// The search stops refining after it has followed this many edges.
const MAX_EFFORT: usize = 60_000_000;

/// What a key is to be chosen for, and from.
pub(super) struct Scope<'a> {
    pub work: &'a Work,
    pub registers: Vec<&'a History>,
    /// How many share the processor's caches, and the effort of the search.
    pub lanes: usize,
    /// Takes every register that spares any work.
    pub regardless: bool,
}

pub(super) struct Choice {
    pub key: Key,
    /// Those that it was seen in, commonest first.
    pub states: Vec<Box<[u64]>>,
    /// The predicted time of the work with the key, and without.
    pub time: f64,
    pub plain: f64,
}

impl Profile {
    pub(super) fn choose(&self, cycle: &Cycle, scope: Scope) -> Choice {
        let mut search = Search::new(self, cycle, &scope);
        let mut candidates: Vec<Candidate> = scope
            .registers
            .iter()
            .map(|register| Candidate { history: register, trace: Trace::new(register, self.cycles), promise: 0.0 })
            .collect();
        if scope.regardless {
            scope.registers.iter().for_each(|register| search.set(register.slot, true));
        } else {
            search.rank(&mut candidates);
            search.grow(&candidates);
        }
        search.prune(&candidates);

        candidates.retain(|candidate| search.key.contains(&candidate.history.slot));
        candidates.sort_unstable_by_key(|candidate| candidate.history.slot);
        let refine = |states: States, candidate: &Candidate| states.refined(&candidate.trace, usize::MAX);
        let states = candidates.iter().try_fold(States::one(self.cycles), refine).expect("there is no limit");
        let cost = search.cost();
        let key = Key(candidates.iter().map(|candidate| (candidate.history.slot, candidate.history.width)).collect());
        let state = |cycle: u32| candidates.iter().map(|candidate| candidate.history.at(cycle)).collect();
        let time = search.time(cost, &states);
        let plain = search.plain();
        Choice { key, states: states.by_frequency().into_iter().map(state).collect(), time, plain }
    }
}

struct Candidate<'a> {
    history: &'a History,
    trace: Trace,
    /// A guess at the instructions that it spares among others.
    promise: f64,
}

struct Search {
    estimator: Estimator,
    cycles: u32,
    key: FxHashSet<Slot>,
    /// Of a cycle that is not specialized.
    full_cost: f64,
    lanes: usize,
    dispatch: f64,
}

impl Search {
    fn new(profile: &Profile, cycle: &Cycle, scope: &Scope) -> Self {
        let mut estimator = Estimator::new(&cycle.graph, scope.work, &profile.samples);
        let full_cost = estimator.cost().max(1.0);
        let lanes = scope.lanes;
        let dispatch = if lanes > 1 { LANE_DISPATCH } else { DISPATCH };
        Self { estimator, cycles: profile.cycles, key: FxHashSet::default(), full_cost, lanes, dispatch }
    }

    fn cost(&mut self) -> f64 {
        self.estimator.cost()
    }

    fn effort(&self) -> usize {
        self.estimator.effort * self.lanes
    }

    /// Puts a register in the key, or takes it out.
    fn set(&mut self, slot: Slot, is_known: bool) {
        _ = if is_known { self.key.insert(slot) } else { self.key.remove(&slot) };
        self.estimator.set(slot, is_known);
    }

    /// The cost with a register taken out of the key, or put in.
    fn cost_toggled(&mut self, slot: Slot) -> f64 {
        let was_known = self.key.contains(&slot);
        self.estimator.set(slot, !was_known);
        let cost = self.cost();
        self.estimator.set(slot, was_known);
        cost
    }

    /// The predicted time of a cycle, in instructions that are in the cache.
    fn time(&self, cost: f64, states: &States) -> f64 {
        self.time_within(cost, states.count) + states.novelty() * (self.plain() + MISS)
    }

    fn plain(&self) -> f64 {
        self.time_within(self.full_cost, 1)
    }

    fn time_within(&self, cost: f64, versions: usize) -> f64 {
        // Branches skip about half of a whole cycle, and little of one that is mostly folded away.
        let run = cost * (0.5 + 0.5 * (1.0 - cost / self.full_cost).powi(2)) + self.dispatch;
        let crowding = ((self.lanes * versions) as f64 * (cost + DISPATCH) / CACHED_INSTRUCTIONS).min(MAX_SLOWDOWN);
        run * (1.0 + crowding) + versions as f64 * STATE
    }

    /// Sorts the candidates by what they promise for each bit of state that they add. Registers often help only
    /// together, or stand in for each other, so each is tried both beside all the others and beside none.
    fn rank(&mut self, candidates: &mut [Candidate]) {
        for all in [true, false] {
            candidates
                .iter()
                .for_each(|candidate| self.set(candidate.history.slot, all || candidate.trace.values == 1));
            let cost = self.cost();
            for candidate in candidates.iter_mut().filter(|candidate| candidate.trace.values > 1) {
                let affordable = self.effort() < MAX_EFFORT / 2;
                candidate.promise +=
                    if affordable { (self.cost_toggled(candidate.history.slot) - cost).abs() } else { 1.0 };
            }
        }
        let merit = |candidate: &Candidate| candidate.promise / (candidate.trace.entropy + 0.05);
        candidates.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    }

    /// Adds registers to those that never changed, in rounds that ask less and less work saved for each state
    /// that is added, and keeps the best key that it passes. Asking only for a better time at each step would stop
    /// early, where versions are already many and still long.
    fn grow(&mut self, candidates: &[Candidate]) {
        let mut states = States::one(self.cycles);
        let start = self.cost();
        let mut cost = start;
        let mut best = (self.time(start, &states), self.key.clone());
        // For each candidate, the states that it is known to bring. A longer key never has fewer.
        let mut bounds = vec![0; candidates.len()];
        for price in PRICES {
            for (candidate, at_least) in candidates.iter().zip(&mut bounds) {
                let slot = candidate.history.slot;
                if self.key.contains(&slot) || self.effort() > MAX_EFFORT || *at_least > MAX_STATES {
                    continue;
                }
                // A share of its promise is taken on trust, since some registers help only together.
                let with = self.cost_toggled(slot);
                let saved = ((cost - with) / (cost + self.dispatch)).max(candidate.promise / start / 2.0);
                let limit = MAX_STATES.min((states.count as f64 * (saved / price).exp()) as usize);
                if limit < *at_least {
                    continue;
                }
                let Some(refined) = states.refined(&candidate.trace, limit) else {
                    *at_least = limit + 1;
                    continue;
                };
                if refined.novelty() > MAX_NOVELTY {
                    *at_least = usize::MAX;
                    continue;
                }
                self.set(slot, true);
                states = refined;
                cost = with;
                if self.time(cost, &states) <= best.0 {
                    best = (self.time(cost, &states), self.key.clone());
                }
            }
        }
        candidates
            .iter()
            .for_each(|candidate| self.set(candidate.history.slot, best.1.contains(&candidate.history.slot)));
    }

    /// Drops the registers that spare next to nothing, widest first: those are the likeliest to hold data.
    fn prune(&mut self, candidates: &[Candidate]) {
        let mut order: Vec<&Candidate> = candidates.iter().rev().collect();
        order.sort_by_key(|candidate| std::cmp::Reverse(candidate.history.width));
        let mut cost = self.cost();
        let limit = self.effort() + MAX_EFFORT / 2;
        for History { slot, width, .. } in order.into_iter().map(|candidate| candidate.history) {
            if self.key.contains(slot) && self.effort() < limit {
                let without = self.cost_toggled(*slot);
                if without - cost < if *width > 8 { MIN_WIDE_GAIN } else { MIN_GAIN } {
                    self.set(*slot, false);
                    cost = without;
                }
            }
        }
    }
}
