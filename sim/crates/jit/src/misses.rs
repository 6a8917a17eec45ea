//! Counts the states that had no version, to find those that deserve one.

use fud3_sim_netlist::State;
use rustc_hash::FxHashMap;

/// Past this many rare states, their counts are forgotten.
const MAX_COUNTED: usize = 1 << 14;
/// The longest stretch between two looks for a version, while none is found.
const MAX_STRIDE: u32 = 1024;

pub(crate) struct Misses {
    /// How often a state must be met to be compiled.
    enough: u32,
    /// By lane.
    counts: Vec<FxHashMap<Box<[u64]>, u32>>,
    pub wanted: Vec<State>,
}

impl Misses {
    pub fn new(enough: u32) -> Self {
        Self { enough, counts: Vec::new(), wanted: Vec::new() }
    }

    pub fn count(&mut self, lane: usize, values: &[u64]) {
        self.counts.resize_with(self.counts.len().max(lane + 1), FxHashMap::default);
        let counts = &mut self.counts[lane];
        if counts.len() >= MAX_COUNTED {
            counts.clear();
        }
        let count = match counts.get_mut(values) {
            Some(count) => count,
            None => counts.entry(values.into()).or_default(),
        };
        *count = count.saturating_add(1);
        self.wanted.extend((*count == self.enough).then(|| State { lane: lane as u32, values: values.into() }));
    }
}

/// How many looks in a row have found no version.
#[derive(Clone, Copy, Default)]
pub(crate) struct Streak(u32);

impl Streak {
    /// Adds one, and returns the cycles until the next look. An odd number does not keep landing on the same few
    /// states of a loop.
    pub fn lengthen(&mut self) -> u32 {
        self.0 = self.0.saturating_add(1);
        (self.0 / 8).min(MAX_STRIDE) | 1
    }
}
