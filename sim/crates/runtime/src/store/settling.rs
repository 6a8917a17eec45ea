//! Which combinational processes must run.

use fud3_sim_ir::words::{deposit, mask, window};

use rustc_hash::FxHashSet;

use crate::program::Program;

/// The most time steps that a block sleeps. No accelerator can be attached meanwhile, since that would run it.
const LONGEST_SLEEP: u32 = 1000;

#[derive(Clone, Default)]
pub(crate) struct Settling {
    /// A bit for each rank that must run.
    awake: Vec<u64>,
    /// A bit for each rank that the interpreter runs, and no accelerator.
    interpreted: Vec<u64>,
    /// Whether any of `awake` is set.
    is_needed: bool,
    /// The blocks whose outputs need not follow from their inputs, since those have yet to change.
    asleep: FxHashSet<u32>,
    steps_of_sleep: u32,
}

impl Settling {
    pub fn new(program: &Program) -> Self {
        let words = program.logic.ranked.len().div_ceil(64);
        Self { awake: vec![0; words], interpreted: vec![u64::MAX; words], ..Self::default() }
    }

    #[inline]
    pub fn wake(&mut self, rank: u32) {
        let word = rank as usize / 64;
        let bit = self.interpreted[word] & 1 << (rank % 64);
        self.awake[word] |= bit;
        self.is_needed |= bit != 0;
    }

    #[inline]
    pub fn is_needed(&self) -> bool {
        self.is_needed
    }

    /// Notes whether a sweep over all ranks has left any awake.
    pub fn end_sweep(&mut self) {
        self.is_needed = self.awake.iter().any(|&bits| bits != 0);
    }

    pub fn put_to_sleep(&mut self, rank: u32) {
        self.asleep.insert(rank);
        self.steps_of_sleep = 0;
    }

    #[inline]
    pub fn has_sleepers(&self) -> bool {
        !self.asleep.is_empty()
    }

    #[inline]
    pub fn note_run(&mut self, rank: u32) {
        if self.has_sleepers() {
            self.asleep.remove(&rank);
        }
    }

    /// Wakes the blocks that have slept for too long.
    #[inline]
    pub fn begin_step(&mut self) {
        if self.has_sleepers() {
            self.steps_of_sleep += 1;
            if self.steps_of_sleep > LONGEST_SLEEP {
                std::mem::take(&mut self.asleep).into_iter().for_each(|rank| self.wake(rank));
            }
        }
    }

    pub fn is_interpreted(&self, rank: u32) -> bool {
        self.interpreted[rank as usize / 64] >> (rank % 64) & 1 == 1
    }

    pub fn set_interpreted(&mut self, rank: u32, is_interpreted: bool) {
        deposit(&mut self.interpreted, rank, 1, is_interpreted.into());
    }

    /// The first of these ranks that must run.
    pub fn first_awake(&self, ranks: std::ops::Range<u32>) -> Option<u32> {
        ranks.clone().step_by(64).find_map(|at| {
            let bits = window(&self.awake, at.into()) & mask(ranks.end - at);
            (bits != 0).then(|| at + bits.trailing_zeros())
        })
    }

    /// Clears and returns the first rank from `from` on that must run.
    #[inline]
    pub fn take_next(&mut self, from: u32) -> Option<u32> {
        let mut word = from as usize / 64;
        let mut bits = self.awake.get(word)? & u64::MAX << (from % 64);
        while bits == 0 {
            word += 1;
            bits = *self.awake.get(word)?;
        }
        self.awake[word] ^= bits & bits.wrapping_neg();
        Some(word as u32 * 64 + bits.trailing_zeros())
    }
}
