//! Counts the states that a set of registers went through.

use rustc_hash::FxHashMap;

use super::profile::History;

/// A register's history, with its values numbered.
pub(super) struct Trace {
    /// Each is a cycle, and the bits in which the number then changed.
    flips: Vec<(u32, u16)>,
    /// How many values it took.
    pub values: usize,
    /// Of its value, in bits.
    pub entropy: f64,
}

impl Trace {
    pub fn new(history: &History, cycles: u32) -> Self {
        let mut numbers = FxHashMap::default();
        let mut shares = Vec::<f64>::new();
        let mut last = 0;
        let ends = history.changes.iter().skip(1).map(|&(from, _)| from).chain([cycles]);
        let flip = |(&(from, value), to): (&(u32, u64), u32)| {
            let number = *numbers.entry(value).or_insert_with(|| {
                shares.push(0.0);
                shares.len() as u16 - 1
            });
            shares[usize::from(number)] += f64::from(to - from) / f64::from(cycles);
            (from, std::mem::replace(&mut last, number) ^ number)
        };
        let flips = history.changes.iter().zip(ends).map(flip).collect();
        Self { flips, values: shares.len(), entropy: shares.iter().map(|share| -share * share.log2()).sum() }
    }
}

/// The state of a key in each recorded cycle, numbered in the order of first appearance.
#[derive(Clone)]
pub(super) struct States {
    of_cycle: Vec<u32>,
    pub count: usize,
}

impl States {
    pub fn one(cycles: u32) -> Self {
        Self { of_cycle: vec![0; cycles as usize], count: 1 }
    }

    /// With one more register in the key, unless that makes more than `limit`.
    pub fn refined(&self, trace: &Trace, limit: usize) -> Option<Self> {
        if trace.values == 1 {
            return Some(self.clone());
        }
        // It holds the flips at first, so that the loop has no branch on when they come.
        let mut of_cycle = vec![0; self.of_cycle.len()];
        trace.flips.iter().for_each(|&(cycle, flip)| of_cycle[cycle as usize] = flip.into());
        // Most states see one value of the register, so the last answer for each spares most look-ups.
        let mut numbers = FxHashMap::default();
        let mut recent = vec![(u32::MAX, 0); self.count];
        let mut value = 0;
        for (cell, &old) in of_cycle.iter_mut().zip(&self.of_cycle) {
            value ^= *cell;
            let recent = &mut recent[old as usize];
            if recent.0 != value {
                let next = numbers.len() as u32;
                *recent = (value, *numbers.entry(u64::from(old) << 16 | u64::from(value)).or_insert(next));
                if numbers.len() > limit {
                    return None;
                }
            }
            *cell = recent.1;
        }
        Some(Self { of_cycle, count: numbers.len() })
    }

    /// The share of the last quarter of the cycles whose state had not been met before it.
    pub fn novelty(&self) -> f64 {
        let (early, late) = self.of_cycle.split_at(self.of_cycle.len() * 3 / 4);
        let met = early.iter().max().copied().unwrap_or(0);
        late.iter().filter(|&&state| state > met).count() as f64 / late.len() as f64
    }

    /// A cycle for each state.
    pub fn by_frequency(&self) -> Vec<u32> {
        let mut states = vec![(0, 0); self.count];
        for (cycle, &state) in (0..).zip(&self.of_cycle) {
            states[state as usize] = (states[state as usize].0 + 1, cycle);
        }
        states.sort_unstable_by(|a, b| b.cmp(a));
        states.into_iter().map(|(_, cycle)| cycle).collect()
    }
}
