//! What a design has reported as wrong.

use std::collections::BTreeMap;

use fud3_sim_ir::{Location, Severity};

use crate::RunError;

/// How many failures are kept for the caller. All are printed and counted.
const KEPT: usize = 100;

#[derive(Clone, Default)]
pub(crate) struct Failures {
    first: Vec<RunError>,
    count: u64,
    /// The ranks of logic that failed when they last ran, each with what it has yet to report.
    deferred: BTreeMap<u32, Vec<Report>>,
    /// The same for a warning that X or Z have left a check open, until one has been shown.
    pub doubts: BTreeMap<u32, (String, Location)>,
    pub has_doubted: bool,
}

/// A report that is yet to be made.
#[derive(Clone)]
pub(crate) struct Report {
    pub severity: Severity,
    pub message: Vec<u8>,
    pub scope: String,
    pub location: Location,
}

impl Failures {
    pub fn first(&self) -> &[RunError] {
        &self.first
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn add(&mut self, failure: RunError) {
        self.count += 1;
        if self.first.len() < KEPT {
            self.first.push(failure);
        }
    }

    pub fn defer(&mut self, rank: u32, report: Report) {
        self.deferred.entry(rank).or_default().push(report);
    }

    /// Forgets how a combinational process failed, since it is about to run again.
    #[inline]
    pub fn forget(&mut self, rank: u32) {
        if self.is_logic_failing() {
            self.deferred.remove(&rank);
        }
        if !self.doubts.is_empty() {
            self.doubts.remove(&rank);
        }
    }

    /// Whether any combinational process failed when it last ran.
    #[inline]
    pub fn is_logic_failing(&self) -> bool {
        !self.deferred.is_empty()
    }

    /// The reports that each failing process has yet to make.
    pub fn take_deferred(&mut self) -> Vec<Vec<Report>> {
        self.deferred.values_mut().map(std::mem::take).collect()
    }
}
