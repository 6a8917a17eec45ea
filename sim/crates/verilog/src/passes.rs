//! What can be settled only once the whole design has been lowered.

mod nets;
mod statics;

use crate::elaborator::Elaborator;
use crate::error::Result;

impl Elaborator<'_> {
    pub fn run_passes(&mut self) -> Result<()> {
        self.settle_assertion_controls();
        self.settle_statics();
        self.resolve_nets()
    }
}
