//! Chooses the key. Each register in it makes the versions shorter and more numerous; the search looks for the
//! set at which a cycle is predicted to be quickest.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Key;
use super::estimate::Estimator;
use super::lane::Work;
use super::profile::{History, Profile};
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
/// The search stops refining after it has visited this many nodes.
const MAX_EFFORT: usize = 400_000_000;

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
        let mut candidates: Vec<Candidate> =
            scope.registers.iter().map(|register| Candidate::new(register, self.cycles)).collect();
        if scope.regardless {
            search.key.extend(scope.registers.iter().map(|register| register.slot));
        } else {
            search.rank(&mut candidates);
            search.grow(&candidates);
        }
        search.prune(&candidates);

        candidates.retain(|candidate| search.key.contains(&candidate.history.slot));
        candidates.sort_unstable_by_key(|candidate| candidate.history.slot);
        let states = candidates.iter().fold(States::one(self.cycles), |states, candidate| states.refined(candidate));
        let cost = search.cost();
        let key = Key(candidates.iter().map(|candidate| (candidate.history.slot, candidate.history.width)).collect());
        let state = |cycle: u32| candidates.iter().map(|candidate| candidate.history.at(cycle)).collect();
        let (time, plain) = (search.time(cost, &states), search.plain());
        Choice { key, states: states.by_frequency().into_iter().map(state).collect(), time, plain }
    }
}

struct Candidate<'a> {
    history: &'a History,
    /// How many values it took.
    values: usize,
    /// Of its value, in bits.
    entropy: f64,
    /// A guess at the instructions that it spares among others.
    promise: f64,
}

impl<'a> Candidate<'a> {
    fn new(history: &'a History, cycles: u32) -> Self {
        let mut shares: FxHashMap<u64, f64> = FxHashMap::default();
        stretches(history, cycles)
            .for_each(|(range, value)| *shares.entry(value).or_default() += range.len() as f64 / f64::from(cycles));
        Self {
            history,
            values: shares.len(),
            entropy: shares.values().map(|share| -share * share.log2()).sum(),
            promise: 0.0,
        }
    }
}

/// The runs of cycles in which a register kept one value.
fn stretches(history: &History, cycles: u32) -> impl Iterator<Item = (std::ops::Range<usize>, u64)> {
    let ends = history.changes.iter().skip(1).map(|&(from, _)| from).chain([cycles]);
    history.changes.iter().zip(ends).map(|(&(from, value), to)| (from as usize..to as usize, value))
}

/// The state of a key in each recorded cycle, numbered in the order of first appearance.
#[derive(Clone)]
struct States {
    of_cycle: Vec<u32>,
    count: usize,
}

impl States {
    fn one(cycles: u32) -> Self {
        Self { of_cycle: vec![0; cycles as usize], count: 1 }
    }

    /// With one more register in the key.
    fn refined(&self, candidate: &Candidate) -> Self {
        if candidate.values == 1 {
            return self.clone();
        }
        // Most states see one value of the register, so the last answer for each spares most look-ups.
        let (mut numbers, mut recent) = (FxHashMap::default(), vec![None; self.count]);
        let mut of_cycle = Vec::with_capacity(self.of_cycle.len());
        for (range, value) in stretches(candidate.history, self.of_cycle.len() as u32) {
            for &old in &self.of_cycle[range] {
                let new = match recent[old as usize] {
                    Some((same, new)) if same == value => new,
                    _ => {
                        let next = numbers.len() as u32;
                        *numbers.entry((old, value)).or_insert(next)
                    }
                };
                recent[old as usize] = Some((value, new));
                of_cycle.push(new);
            }
        }
        Self { of_cycle, count: numbers.len() }
    }

    /// The share of the last quarter of the cycles whose state had not been met before it.
    fn novelty(&self) -> f64 {
        let (early, late) = self.of_cycle.split_at(self.of_cycle.len() * 3 / 4);
        let met = early.iter().max().copied().unwrap_or(0);
        late.iter().filter(|&&state| state > met).count() as f64 / late.len() as f64
    }

    /// A cycle for each state.
    fn by_frequency(&self) -> Vec<u32> {
        let mut states = vec![(0, 0); self.count];
        for (cycle, &state) in (0..).zip(&self.of_cycle) {
            states[state as usize] = (states[state as usize].0 + 1, cycle);
        }
        states.sort_unstable_by(|a, b| b.cmp(a));
        states.into_iter().map(|(_, cycle)| cycle).collect()
    }
}

struct Search<'a> {
    estimator: Estimator<'a>,
    cycles: u32,
    key: FxHashSet<Slot>,
    /// Of a cycle that is not specialized.
    full_cost: f64,
    lanes: usize,
    dispatch: f64,
    effort: usize,
}

impl<'a> Search<'a> {
    fn new(profile: &'a Profile, cycle: &'a Cycle, scope: &Scope<'a>) -> Self {
        let (mut estimator, key) = (Estimator::new(&cycle.graph, scope.work, &profile.samples), FxHashSet::default());
        let (full_cost, lanes) = (estimator.cost(&key).max(1.0), scope.lanes);
        let dispatch = if lanes > 1 { LANE_DISPATCH } else { DISPATCH };
        Self { estimator, cycles: profile.cycles, key, full_cost, lanes, dispatch, effort: 0 }
    }

    fn cost(&mut self) -> f64 {
        self.effort += self.estimator.size() * self.lanes;
        self.estimator.cost(&self.key)
    }

    /// The cost with a register taken out of the key, or put in.
    fn cost_toggled(&mut self, slot: Slot) -> f64 {
        let toggle = |key: &mut FxHashSet<Slot>| key.remove(&slot) || key.insert(slot);
        toggle(&mut self.key);
        let cost = self.cost();
        toggle(&mut self.key);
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
            let included = candidates.iter().filter(|candidate| all || candidate.values == 1);
            self.key = included.map(|candidate| candidate.history.slot).collect();
            let cost = self.cost();
            for candidate in candidates.iter_mut().filter(|candidate| candidate.values > 1) {
                let affordable = self.effort < MAX_EFFORT / 2;
                candidate.promise +=
                    if affordable { (self.cost_toggled(candidate.history.slot) - cost).abs() } else { 1.0 };
            }
        }
        let merit = |candidate: &Candidate| candidate.promise / (candidate.entropy + 0.05);
        candidates.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    }

    /// Adds registers to those that never changed, in rounds that ask less and less work saved for each state
    /// that is added, and keeps the best key that it passes. Asking only for a better time at each step would stop
    /// early, where versions are already many and still long.
    fn grow(&mut self, candidates: &[Candidate]) {
        let (mut states, start) = (States::one(self.cycles), self.cost());
        let (mut cost, mut best) = (start, (self.time(start, &states), self.key.clone()));
        for price in PRICES {
            for candidate in candidates {
                let slot = candidate.history.slot;
                if self.key.contains(&slot) || self.effort > MAX_EFFORT {
                    continue;
                }
                let refined = states.refined(candidate);
                if refined.count > MAX_STATES || refined.novelty() > MAX_NOVELTY {
                    continue;
                }
                // A share of its promise is taken on trust, since some registers help only together.
                let with = self.cost_toggled(slot);
                let saved = ((cost - with) / (cost + self.dispatch)).max(candidate.promise / start / 2.0);
                if saved >= price * (refined.count as f64 / states.count as f64).ln() {
                    self.key.insert(slot);
                    (states, cost) = (refined, with);
                    if self.time(cost, &states) <= best.0 {
                        best = (self.time(cost, &states), self.key.clone());
                    }
                }
            }
        }
        self.key = best.1;
    }

    /// Drops the registers that spare next to nothing, widest first: those are the likeliest to hold data.
    fn prune(&mut self, candidates: &[Candidate]) {
        let mut order: Vec<&Candidate> = candidates.iter().rev().collect();
        order.sort_by_key(|candidate| std::cmp::Reverse(candidate.history.width));
        let (mut cost, limit) = (self.cost(), self.effort + MAX_EFFORT / 2);
        for History { slot, width, .. } in order.into_iter().map(|candidate| candidate.history) {
            if self.key.contains(slot) && self.effort < limit {
                let without = self.cost_toggled(*slot);
                if without - cost < if *width > 8 { MIN_WIDE_GAIN } else { MIN_GAIN } {
                    self.key.remove(slot);
                    cost = without;
                }
            }
        }
    }
}
