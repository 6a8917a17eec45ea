//! The pages, in a real browser. `SCREENSHOTS=FOLDER` keeps pictures of them.

pub mod browser;
mod coverage;
mod open;
mod report;
mod simulation;
mod viewer;
mod waveforms;
