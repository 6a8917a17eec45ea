//! The standard states and ops of fud3, and the natives behind them.
//!
//! This crate has no privileges: a user's `.fud` file or crate can do all that it does.

mod activity;
mod builtin;
mod calyx;
pub mod cocotb;
pub mod coverage;
mod data;
mod jq;
mod pages;
mod panics;
mod reports;
mod sim;
pub mod testing;
mod text;
mod waveform;

use std::sync::Arc;

use fud3_executor::Native;
pub use pages::{is_page, report_page};

pub use activity::{Activity, Frame, MAIN};
pub use data::{Memories, MemoryNotation};
pub use sim::{CLibrary, MachineCode, PlannedRun, Run, calls_c, compile_step, explanation};

macro_rules! library {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../library/", $name)))),*]
    };
}

/// The name and text of each built-in file.
///
/// Those that end in `.fud` make one scope, and their order breaks the planner's ties.
/// The others are resources, which the former name by paths such as `./tb.sv`.
pub const FILES: &[(&str, &str)] = library![
    "states.fud",
    "calyx.fud",
    "simulate.fud",
    "sim.fud",
    "foreign.fud",
    "lint.fud",
    "testing.fud",
    "verilator.fud",
    "icarus.fud",
    "vcs.fud",
    "cider.fud",
    "jq.fud",
    "pages.fud",
    "coverage.fud",
    "frontends.fud",
    "axi.fud",
    "firrtl.fud",
    "flamegraph.fud",
    "profiler.fud",
    "vivado.fud",
    "synthesize.fud",
    "yosys.fud",
    "ice40.fud",
    "hls.fud",
    "xilinx.fud",
    "tb.sv",
    "cc.sh",
    "default.xdc",
    "synth.tcl",
    "package.tcl"
];

/// The natives that the library calls.
pub fn natives() -> Vec<Arc<dyn Native>> {
    let builtins = [
        calyx::NATIVES,
        cocotb::NATIVES,
        coverage::NATIVES,
        data::NATIVES,
        jq::NATIVES,
        pages::NATIVES,
        reports::NATIVES,
        sim::NATIVES,
        testing::NATIVES,
        waveform::NATIVES,
    ]
    .concat();
    builtins.into_iter().map(|builtin| Arc::new(builtin) as Arc<dyn Native>).collect()
}
