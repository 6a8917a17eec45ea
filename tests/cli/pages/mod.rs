//! The pages, in a real browser. `SCREENSHOTS=FOLDER` keeps pictures of them.

mod address;
pub mod browser;
mod coverage;
mod open;
mod report;
mod simulation;
mod simulators;
mod viewer;
mod waveforms;
