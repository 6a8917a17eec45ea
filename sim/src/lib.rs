//! An RTL simulator that compiles designs to machine code in-process.
//!
//! [`Sources`] compile once into a [`Design`], which can be saved, and from which any thread can start a
//! [`Simulation`]. A run begins in the interpreter, and moves to machine code as soon as that is ready. A
//! [`Builder`] makes a design without sources, or adds to one.
//!
//! ```
//! use fud3_sim::{Settings, Sources};
//!
//! let counter = "
//!     module counter #(parameter STEP = 1) (input logic enable);
//!       logic clk = 0;
//!       logic [7:0] count = 0;
//!       always #5 clk = !clk;
//!       always_ff @(posedge clk) if (enable) count <= count + STEP;
//!     endmodule";
//! let design = Sources::new().text("counter.sv", counter).parameter("STEP", "3").compile()?;
//!
//! let mut simulation = design.start(Settings::new())?;
//! simulation.poke("counter.enable", 1)?;
//! simulation.run_for(20)?;
//! let earlier = simulation.snapshot()?;
//! simulation.run_for(100)?;
//! assert_eq!(simulation.peek("counter.count")?, 36);
//!
//! simulation.restore(&earlier)?;
//! assert_eq!(simulation.peek("counter.count")?, 6);
//! # Ok::<(), fud3_sim::Error>(())
//! ```

#![warn(missing_docs)]

mod builder;
mod census;
/// What runs have covered, and its files.
pub mod coverage {
    pub use fud3_sim_coverage::{Coverage, Hits, Kind, Point, Total};
}
#[doc(hidden)]
pub mod debug;
mod design;
mod diagnostic;
mod engine;
mod error;
mod executable;
mod explain;
#[doc(hidden)]
pub mod foreign;
mod hierarchy;
mod instrument;
mod saved;
mod settings;
mod signals;
mod simulation;
mod sources;
mod stack;
#[cfg(feature = "veryl")]
mod veryl;
mod wasm;

pub use builder::{Builder, Memory, Net, Operand};
pub use design::Design;
pub use diagnostic::{Diagnostic, Label};
pub use engine::{CodeCache, Engine};
pub use error::{Error, Result};
pub use fud3_sim_runtime::{Progress, Status};
pub use fud3_sim_verilog_syntax::{Disk, Files};
pub use fud3_source::{Kind, Severity};
pub use hierarchy::{Entry, EntryKind, Hierarchy};
pub use settings::{Captured, Settings};
pub use simulation::{Simulation, Snapshot};
pub use sources::{Sources, Word};

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct Manual;
