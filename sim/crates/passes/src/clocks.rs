//! All that is worked out about a design's clocks.

mod followers;
mod free;
mod races;
mod roles;

pub use followers::followers;
pub(crate) use followers::spread;
pub use free::{FreeClock, free_clock_threads, free_clocks};
pub(crate) use races::Races;
pub use roles::{Likeness, Roles, is_clock_name, reset_level};
