//! Specialization on control state.
//!
//! In any one cycle most of a design is idle, and a few registers say which part is not. Given their values, the
//! guards fold away and a short kernel remains. Those registers are the [`Key`], chosen from a [`Profile`] of the
//! running design, and each of their states that is met often gets a [`Version`].
//!
//! The states of parts that run independently would multiply, so each such part is a [`Lane`] with a key of its own.

mod choose;
mod divide;
mod estimate;
mod lane;
mod plan;
mod profile;
mod samples;
mod states;
mod version;

use serde::{Deserialize, Serialize};

pub use lane::{Lane, LaneVersion};
pub use plan::{Plan, State};
pub use profile::Profile;
pub use version::{Next, Version};

use crate::graph::Slot;

/// The control registers, each with its width.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key(pub Vec<(Slot, u32)>);

impl Key {
    /// Replaces `values` with what its registers hold.
    pub fn read(&self, state: &[u64], scratch: &[u64], values: &mut Vec<u64>) {
        values.clear();
        values.extend(self.0.iter().map(|(slot, _)| slot.read(state, scratch)));
    }
}
