//! Skips the logic whose inputs have not changed.
//!
//! The graph is cut into *blocks*, each with a flag. A block runs only if its flag is set, keeps the values that other
//! blocks read, and sets their flags when those values change.
//!
//! 1. `updates` splits the clocked processes by the registers that they write.
//! 2. `cut` gathers nodes and updates into blocks, by when an [`Activity`] says that they change.
//! 3. `readers` finds which blocks each value must wake, and `emit` makes the kernels.

mod cut;
mod emit;
mod profile;
mod readers;
mod updates;

use std::ops::Range;

use fud3_sim_ir::VarId;
use serde::{Deserialize, Serialize};

pub use profile::{Activity, Probe};

use crate::kernel::Kernel;
use crate::netlist::Netlist;

/// The flags in one word of the scratch. An instruction holds a mask of that many.
const FLAGS_PER_WORD: u32 = 32;

/// A netlist's settle and trigger kernels, made of blocks.
pub struct Blocks {
    pub settle: Kernel,
    pub trigger: Kernel,
    pub flags: Flags,
}

/// The scratch words that hold the flags, and what an engine must do with them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Flags {
    /// Each word, with a bit for each block that it has. All must be set when the state has changed in other ways.
    pub all: Vec<(u32, u32)>,
    /// The words of the blocks that the settle kernel runs.
    pub settle: Range<u32>,
    /// Nonzero once a signal has moved. Until then the trigger kernel would do nothing, but for a pulse.
    pub edges: u32,
    /// Each word has a twin this far on, where the trigger kernel leaves the flags that its commit is to set.
    pub twin: u32,
    /// The engine sets this word for an edge that comes while the writes of another still wait.
    pub again: u32,
    /// The flags to set when something else changes a variable, as a word and a mask. Sorted.
    pub of_var: Vec<(VarId, u32, u32)>,
}

impl Netlist {
    pub fn blocks(&self, activity: &Activity) -> Blocks {
        let updates = updates::Updates::new(self);
        emit::emit(self, activity, cut::cut(self, activity, updates))
    }
}
