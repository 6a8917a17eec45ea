//! What can be settled only once the whole design has been lowered.

mod clocking;
mod counters;
mod exposure;
mod nets;
mod sensitivity;
mod statics;
mod storage;
mod unroll;
mod writers;
mod written;

use crate::elaborator::Elaborator;
use crate::error::Result;

impl Elaborator<'_> {
    pub fn run_passes(&mut self) -> Result<()> {
        self.settle_assertion_controls();
        self.settle_statics();
        self.localize_counters();
        self.fill_hollows()?;
        self.settle_sensitivity();
        self.resolve_nets()
    }
}
