//! The module's memory: the state, the scratch, constants and the log, in that order.

use fud3_sim_netlist::Slot;
use wasm_encoder::{MemArg, MemArgTarget};

use crate::logic::Logic;

/// In bytes.
pub(crate) const WORD: u32 = 8;

/// The fields of an entry of the log, which stands for a write that is yet to be done.
pub(super) mod entry {
    use super::WORD;

    pub const ADDRESS: u32 = 0;
    pub const BITS: u32 = WORD;
    pub const VALUE: u32 = 2 * WORD;
    pub const SIZE: u32 = 3 * WORD;
}

/// The word at this offset from the address on the stack.
pub(super) fn word(offset: u32) -> MemArg {
    MemArg { offset: offset.into(), align: WORD.ilog2(), target: MemArgTarget::Memory(0), ordering: None }
}

pub(crate) struct Map {
    state_words: u32,
    /// The kernels of loops share the scratch with the others, above all that those keep in it.
    kept_words: u32,
    scratch_words: u32,
    constants: Vec<u64>,
    log_entries: u32,
}

impl Map {
    pub fn new(logic: &Logic) -> Self {
        let kept_words = logic.settle.scratch_words.max(logic.trigger.scratch_words);
        let scratch_words = kept_words + logic.loops.iter().map(|kernel| kernel.scratch_words).max().unwrap_or(0);
        let state_words = logic.settle.state_words as u32;
        Self { state_words, kept_words, scratch_words, constants: Vec::new(), log_entries: 0 }
    }

    pub fn address(&self, slot: Slot) -> u32 {
        match slot {
            Slot::State(word) => word * WORD,
            Slot::Scratch(word) => (self.state_words + word) * WORD,
        }
    }

    /// As [`address`](Self::address), for the kernel of a loop.
    pub(super) fn loop_address(&self, slot: Slot) -> u32 {
        self.address(if let Slot::Scratch(word) = slot { Slot::Scratch(self.kept_words + word) } else { slot })
    }

    /// Returns their address.
    pub fn add_constants(&mut self, words: &[u64]) -> u32 {
        let address = self.log_start();
        self.constants.extend(words);
        address
    }

    /// A kernel has no loop, so each of its stores needs at most one.
    pub(super) fn add_log_entry(&mut self) {
        self.log_entries += 1;
    }

    pub(super) fn constants(&self) -> &[u64] {
        &self.constants
    }

    pub(super) fn constants_start(&self) -> u32 {
        (self.state_words + self.scratch_words) * WORD
    }

    pub(super) fn log_start(&self) -> u32 {
        self.constants_start() + self.constants.len() as u32 * WORD
    }

    pub(super) fn end(&self) -> u32 {
        self.log_start() + self.log_entries * entry::SIZE
    }
}
