//! Starts each statement of a sequence as early as the ones before it allow.
//!
//! A statement waits for those that drive a cell which it names, and for those that read a cell which it drives. All
//! continuous logic counts as one cell. A statement that drives nothing is there to let time pass, so nothing
//! moves across it.

use calyx_ir::{self as ir, Id};
use rustc_hash::{FxHashMap, FxHashSet};

use super::wiring::{Access, Ports, is_hole, owner};

/// The cells that the continuous assignments read and drive.
pub struct Continuous {
    reads: FxHashSet<Id>,
    writes: FxHashSet<Id>,
}

fn cells(ports: &Ports) -> FxHashSet<Id> {
    ports.values().filter(|port| !is_hole(port)).map(owner).collect()
}

impl Continuous {
    pub fn of(component: &ir::Component) -> Self {
        let access = Access::of_assignments(&component.continuous_assignments);
        Self { reads: cells(&access.reads), writes: cells(&access.writes) }
    }
}

/// The cycle in which each statement starts, given its accesses and its latency.
pub fn schedule(statements: impl Iterator<Item = (Access, u64)>, continuous: &Continuous) -> Vec<u64> {
    // The cycle at which each cell was last driven, and last named.
    let mut written = FxHashMap::<Id, u64>::default();
    let mut named = FxHashMap::<Id, u64>::default();
    let mut continuous_free = 0;
    let mut earliest = 0;
    let mut latest = 0;
    let mut starts = Vec::new();
    for (access, latency) in statements {
        let reads = cells(&access.reads);
        let writes = cells(&access.writes);
        let after_writers = reads.iter().filter_map(|cell| written.get(cell));
        let after_users = writes.iter().filter_map(|cell| named.get(cell));
        let mut start = after_writers.chain(after_users).copied().fold(earliest, u64::max);

        let meets_continuous = !reads.is_disjoint(&continuous.writes)
            || !writes.is_disjoint(&continuous.writes)
            || !writes.is_disjoint(&continuous.reads);
        if meets_continuous {
            start = start.max(continuous_free);
            continuous_free = start + latency;
        }
        if writes.is_empty() && latency > 0 {
            start = latest;
            earliest = start + latency;
        }
        let end = start + latency;
        latest = latest.max(end);
        written.extend(writes.iter().map(|&cell| (cell, end)));
        for &cell in reads.iter().chain(&writes) {
            let last = named.entry(cell).or_default();
            *last = end.max(*last);
        }
        starts.push(start);
    }
    starts
}
