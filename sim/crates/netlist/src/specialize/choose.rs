//! Chooses the key. Each register in it makes the versions shorter and more numerous; the search looks for the
//! set at which a cycle is predicted to be quickest.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Key;
use super::estimate::Estimator;
use super::profile::{History, Profile};
use crate::cycle::Cycle;
use crate::graph::Slot;

/// The instructions that passing from one version to the next takes.
const DISPATCH: f64 = 25.0;
/// With this many instructions in all its versions, a design runs at half speed for want of cache.
const CACHED_INSTRUCTIONS: f64 = 60_000.0;
/// A register that spares fewer instructions than this is not worth the states that it may bring later.
const MIN_GAIN: f64 = 0.3;
/// The search stops refining after it has visited this many nodes.
const MAX_EFFORT: usize = 400_000_000;

impl Profile {
    /// The key and the states that it was seen in, commonest first, unless no key is predicted to pay. With
    /// `regardless`, every register that spares any work is taken.
    pub fn choose(&self, cycle: &Cycle, regardless: bool) -> Option<(Key, Vec<Vec<u64>>)> {
        let mut search = Search::new(self, cycle);
        let mut candidates: Vec<Candidate> =
            self.registers.iter().map(|register| Candidate::new(register, self.cycles)).collect();
        if regardless {
            search.key.extend(self.registers.iter().map(|register| register.slot));
        } else {
            search.rank(&mut candidates);
            search.grow(&candidates);
        }
        search.prune(&candidates);

        candidates.retain(|candidate| search.key.contains(&candidate.history.slot));
        candidates.sort_unstable_by_key(|candidate| candidate.history.slot);
        let states = candidates.iter().fold(States::one(self.cycles), |states, candidate| states.refined(candidate));
        let cost = search.cost();
        let pays = regardless || search.time(cost, &states) < 0.8 * search.plain;
        let key = Key(candidates.iter().map(|candidate| (candidate.history.slot, candidate.history.width)).collect());
        let state = |cycle: u32| candidates.iter().map(|candidate| candidate.history.at(cycle)).collect();
        (pays && !key.0.is_empty()).then(|| (key, states.by_frequency().into_iter().map(state).collect()))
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
    /// The time of a cycle that is not specialized.
    plain: f64,
    effort: usize,
}

impl<'a> Search<'a> {
    fn new(profile: &'a Profile, cycle: &'a Cycle) -> Self {
        let (mut estimator, key) = (Estimator::new(cycle, &profile.samples), FxHashSet::default());
        // Its branches skip about half of it.
        let plain = estimator.cost(&key) / 2.0;
        Self { estimator, cycles: profile.cycles, key, plain, effort: 0 }
    }

    fn cost(&mut self) -> f64 {
        self.effort += self.estimator.size();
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
        let (size, novelty) = (cost + DISPATCH, states.novelty());
        size * (1.0 + states.count as f64 * size / CACHED_INSTRUCTIONS)
            + novelty * (self.plain + 4.0 * self.key.len() as f64)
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

    /// Adds each register that is predicted to help, starting from those that never changed.
    fn grow(&mut self, candidates: &[Candidate]) {
        let (mut states, mut cost) = (States::one(self.cycles), self.cost());
        for _ in 0..3 {
            let before = self.key.len();
            for candidate in candidates {
                let slot = candidate.history.slot;
                if self.key.contains(&slot) {
                    continue;
                }
                let refined = states.refined(candidate);
                let helps = refined.count == states.count
                    || self.effort < MAX_EFFORT && {
                        let hoped = self.cost_toggled(slot).min(cost - candidate.promise).max(0.0);
                        self.time(hoped, &refined) < self.time(cost, &states)
                    };
                if helps {
                    self.key.insert(slot);
                    (states, cost) = (refined, if self.effort < MAX_EFFORT { self.cost() } else { cost });
                }
            }
            if self.key.len() == before {
                break;
            }
        }
    }

    /// Drops the registers that spare next to nothing, widest first: those are the likeliest to hold data.
    fn prune(&mut self, candidates: &[Candidate]) {
        let mut order: Vec<&Candidate> = candidates.iter().rev().collect();
        order.sort_by_key(|candidate| std::cmp::Reverse(candidate.history.width));
        let (mut cost, limit) = (self.cost(), self.effort + MAX_EFFORT / 2);
        for History { slot, .. } in order.into_iter().map(|candidate| candidate.history) {
            if self.key.contains(slot) && self.effort < limit {
                let without = self.cost_toggled(*slot);
                if without - cost < MIN_GAIN {
                    self.key.remove(slot);
                    cost = without;
                }
            }
        }
    }
}
