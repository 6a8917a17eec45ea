//! Coverage: the [`Point`]s that runs have reached or missed, and the cover [`groups`] that a run fills.
//!
//! A [`Coverage`] is the result of one run, or of many that have been merged. It is saved as JSON, and exported as LCOV.

mod database;
mod file;
pub mod groups;
mod lcov;

pub use self::database::{Coverage, Hits, Kind, Point, Total};
