//! The passes that only look at a program: for what is wrong, and for what is likely a mistake.

mod conflicts;
mod papercuts;
mod references;
mod well_formed;

pub(super) use papercuts::{AS_ERRORS, papercut, synthesis_papercut};
pub(super) use well_formed::well_formed;
