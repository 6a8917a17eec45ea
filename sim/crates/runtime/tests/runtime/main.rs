//! Tests of the runtime, on designs in the IR's text form.

mod accelerator;
mod control;
mod harness;
mod limits;
mod logic;
mod memories;
mod threads;
mod waves;
