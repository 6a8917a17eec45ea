//! Turns the synchronous part of a design into optimized, statically scheduled kernels.
//!
//! 1. `lower` runs each combinational and clocked process symbolically, into a `graph` of word-sized values.
//! 2. `link` joins them into a [`Netlist`]. What dataflow cannot say, `conflicts` leaves to the interpreter.
//! 3. `transition` and `cycle` derive the steps that an engine takes, and `known` folds a [`Cycle`] for the bits that stay
//!    known, and `specialize` for each state of its control registers.
//! 4. `schedule` orders a step's work and puts it under branches, as a [`Kernel`] for any code generator.

mod action;
mod activity;
mod bench;
mod cells;
mod conflicts;
mod cycle;
mod delay;
mod glitches;
mod graph;
mod kernel;
mod known;
mod link;
mod liveness;
mod lower;
mod netlist;
mod optimizations;
mod partition;
mod refusal;
mod schedule;
pub mod scratch;
mod specialize;
mod transition;

pub use activity::{Activity, Blocks, Flags, Probe};
pub use cycle::Cycle;
pub use graph::{Memory, Op, Slot, mask};
pub use kernel::{Address, Kernel, Operand, Source, Step, Store, Temp, Timing};
pub use known::{Knowledge, Survey};
pub use lower::{CallSite, EffectSite};
pub use netlist::{Netlist, Pulse};
pub use optimizations::Optimizations;
pub use refusal::Refusal;
pub use specialize::{Key, Lane, LaneVersion, Next, Plan, Profile, State, Version};
