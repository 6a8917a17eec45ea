//! The kernels that take one part of a time step each, and the flags that tell them which blocks to run.

use std::ops::Range;

use fud3_sim_ir::VarId;
use fud3_sim_netlist::{Activity, Blocks, Flags, Kernel, Netlist, Optimizations};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::code::{self, Code};
use crate::codegen::{self, Object, Shape};

/// The settle and the trigger kernel, with the flags of their blocks if they have any.
pub(crate) fn kernels(netlist: &Netlist, optimizations: Optimizations) -> ([Kernel; 2], Option<Flags>) {
    if !optimizations.activity {
        return ([netlist.settle_kernel(), netlist.trigger_kernel()], None);
    }
    let Blocks { settle, trigger, flags } = netlist.blocks(&Activity::guessed(netlist));
    ([settle, trigger], Some(flags))
}

/// As they are cached.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSteps {
    settle: Object,
    trigger: Object,
    flags: Option<Flags>,
}

impl StoredSteps {
    pub fn compile([settle, trigger]: [Kernel; 2], flags: Option<Flags>) -> Result<Self, Error> {
        let compile = |kernel| codegen::compile(&kernel, Shape::Once);
        let (settle, trigger) = rayon::join(|| compile(settle), || compile(trigger));
        Ok(Self { settle: settle?, trigger: trigger?, flags })
    }

    pub fn load(self) -> Result<Steps, Error> {
        let codes = code::load(&[&self.settle, &self.trigger], |n| ["settle", "trigger"][n].into())?;
        let [settle, trigger] = codes.try_into().unwrap_or_else(|_| unreachable!("each object has its code"));
        let mut rows = FxHashMap::default();
        for (n, &(var, ..)) in (0..).zip(self.flags.iter().flat_map(|flags| &flags.of_var)) {
            rows.entry(var).or_insert(n..n).end += 1;
        }
        Ok(Steps { settle, trigger, flags: self.flags, rows })
    }
}

/// Each method takes a scratch that is large enough for both kernels.
pub(crate) struct Steps {
    pub settle: Code,
    pub trigger: Code,
    flags: Option<Flags>,
    /// The rows of [`Flags::of_var`] for each variable.
    rows: FxHashMap<VarId, Range<u32>>,
}

impl Steps {
    pub fn has_blocks(&self) -> bool {
        self.flags.is_some()
    }

    /// Makes every block run, whatever the scratch holds.
    pub fn wake_all(&self, scratch: &mut [u64]) {
        let Some(flags) = &self.flags else { return };
        // Other kernels use these words too, and may have left more bits in one than its value has.
        scratch[flags.settle.start as usize..self.settle.needs.or(self.trigger.needs).scratch].fill(0);
        flags.all.iter().for_each(|&(word, bits)| scratch[word as usize] = bits.into());
    }

    /// Wakes the blocks that use a variable. With `again`, the next commit does so too, since it may undo the change.
    #[inline]
    pub fn wake(&self, var: VarId, again: bool, scratch: &mut [u64]) {
        let (Some(flags), Some(rows)) = (&self.flags, self.rows.get(&var)) else { return };
        for &(_, word, bits) in &flags.of_var[rows.start as usize..rows.end as usize] {
            scratch[word as usize] |= u64::from(bits);
            if again {
                scratch[(word + flags.twin) as usize] |= u64::from(bits);
            }
        }
    }

    /// Before the trigger kernel: says whether the writes of an earlier edge still wait.
    #[inline]
    pub fn prepare_trigger(&self, again: bool, scratch: &mut [u64]) {
        if let Some(flags) = &self.flags {
            scratch[flags.again as usize] = again.into();
        }
    }

    /// Wakes the readers of what a commit has changed.
    #[inline]
    pub fn commit(&self, scratch: &mut [u64]) {
        let Some(flags) = &self.flags else { return };
        let count = flags.twin as usize;
        let (words, twins) = scratch[flags.settle.start as usize..][..2 * count].split_at_mut(count);
        words.iter_mut().zip(twins).for_each(|(word, twin)| *word |= std::mem::take(twin));
    }

    #[inline]
    pub fn needs_settling(&self, scratch: &[u64]) -> bool {
        let Some(Flags { settle, .. }) = &self.flags else { return true };
        scratch[settle.start as usize..settle.end as usize].iter().fold(0, |any, word| any | word) != 0
    }

    /// Whether a signal may have moved since the trigger kernel last ran.
    #[inline]
    pub fn needs_trigger(&self, scratch: &[u64]) -> bool {
        self.flags.as_ref().is_none_or(|flags| scratch[flags.edges as usize] != 0)
    }
}
