//! What a simulator leaves behind: the harness's status, and its own log.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// How a run ended, and after how many cycles.
#[derive(Debug, PartialEq)]
pub(super) enum Ending {
    Done(u64),
    Limit(u64),
    /// The design called `$finish`.
    Finish(u64),
}

impl Ending {
    pub fn read(folder: &Path) -> Result<Ending> {
        let status = fs::read_to_string(folder.join("status")).unwrap_or_default();
        let ending = status.trim().split_once(' ').and_then(|(word, cycles)| {
            let cycles = cycles.trim().parse().ok()?;
            match word {
                "done" => Some(Ending::Done(cycles)),
                "limit" => Some(Ending::Limit(cycles)),
                "finish" => Some(Ending::Finish(cycles)),
                _ => None,
            }
        });
        ending.context("the simulator stopped before fud3's harness could report a cycle count")
    }
}

/// The lines of a log that the design printed, without the simulator's and the compiler's own.
pub(super) fn design_output(log: &str) -> impl Iterator<Item = &str> {
    const STARTS: [&str; 4] = ["DATA (path", "VCD info:", "- S i m u l a t i o n", "- Verilator:"];
    const PARTS: [&str; 3] = [": Verilog $finish", ": $finish called at", "changed in the 1364-2005 standard"];
    log.lines().filter(|line| {
        !STARTS.iter().any(|start| line.starts_with(start)) && !PARTS.iter().any(|part| line.contains(part))
    })
}

/// Whether a line reports `$error`, after which Icarus and VCS carry on and exit with 0.
pub(super) fn is_error(line: &str) -> bool {
    let place = line.strip_prefix("ERROR: ").and_then(|rest| rest.split(':').nth(1));
    place.is_some_and(|number| number.parse::<u32>().is_ok()) || line.starts_with("Error: \"")
}
