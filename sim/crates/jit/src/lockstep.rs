//! Runs the lanes of a cycle one after another, each in the version for its own state.

use std::sync::Arc;

use fud3_sim_netlist::scratch::Status;
use fud3_sim_netlist::{self as netlist, Key};
use rustc_hash::FxHashMap;

use crate::call::Buffers;
use crate::chain::Chain;
use crate::code::Code;
use crate::misses::{Misses, Streak};
use crate::version::Version;

/// One run's view of the versions of some lanes.
#[derive(Default)]
pub(crate) struct Lockstep {
    lanes: Vec<Lane>,
    chain: Chain,
    /// By link.
    checks: Vec<Option<Arc<Code>>>,
    /// The lanes in which any version has a check.
    checking: Vec<usize>,
    /// The lanes that have a word in their keys, and do not write it.
    borrowers: FxHashMap<u32, Vec<usize>>,
    /// The lanes whose next version must be found by their state.
    lost: Vec<usize>,
    values: Vec<u64>,
    /// How often a lane has run its general version for want of a better.
    general_runs: u64,
}

#[derive(Default)]
struct Lane {
    key: Key,
    by_state: FxHashMap<Box<[u64]>, usize>,
    general: Option<usize>,
    /// Whether it was lost with this outcome, and nothing else has had a hand in its key since.
    is_predictable: bool,
    outcome: Vec<u64>,
    streak: Streak,
    /// Cycles until it next looks for a version.
    wait: u32,
}

impl Lockstep {
    pub fn new(lanes: &[netlist::Lane]) -> Self {
        let mut borrowers: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
        for (n, lane) in lanes.iter().enumerate() {
            lane.borrowed().for_each(|word| borrowers.entry(word).or_default().push(n));
        }
        let lanes = lanes.iter().map(|lane| Lane { key: lane.key.clone(), ..Lane::default() }).collect();
        Self { lanes, borrowers, ..Self::default() }
    }

    /// Takes those of the versions that are new.
    pub fn update(&mut self, versions: &[Arc<Version>]) {
        for Version { description, check, body } in versions[self.chain.len()..].iter().map(Arc::as_ref) {
            let number = description.state.lane as usize;
            let values = &description.state.values;
            let link = self.chain.len();
            let lane = &mut self.lanes[number];
            lane.by_state.insert(values.clone(), link);
            lane.general = lane.general.or(values.is_empty().then_some(link));
            lane.streak = Default::default();
            lane.wait = Default::default();
            self.chain.push(body.clone());
            self.checks.push(check.clone());
            self.checking.extend((check.is_some() && !self.checking.contains(&number)).then_some(number));
        }
    }

    pub fn is_ready(&self) -> bool {
        self.lanes.iter().all(|lane| lane.general.is_some())
    }

    /// How many cycles' worth of general code has run since it was last asked.
    pub fn take_plain_cycles(&mut self) -> u64 {
        std::mem::take(&mut self.general_runs) / self.lanes.len() as u64
    }

    /// Runs until the limit or a raised status, and returns the cycles that were done.
    pub fn run(&mut self, buffers: &mut Buffers, state: &mut [u64], limit: u64, misses: &mut Misses) -> u64 {
        self.lost = (0..self.lanes.len()).collect();
        self.lanes.iter_mut().for_each(|lane| lane.is_predictable = false);
        for cycle in 0..limit {
            while let Some(lane) = self.lost.pop() {
                self.find(lane, state, &buffers.scratch, misses);
            }
            if self.declines(buffers, state) {
                return cycle;
            }
            self.cycle(buffers, state);
            if buffers.status() != Status::Quiet as u64 {
                return cycle + 1;
            }
        }
        limit
    }

    #[inline]
    fn declines(&self, buffers: &mut Buffers, state: &mut [u64]) -> bool {
        let checks = self.checking.iter().filter_map(|&lane| self.checks[self.chain.position(lane)].as_ref());
        checks.for_each(|check| _ = buffers.run(check, state, 1));
        buffers.status() == Status::Declined as u64
    }

    #[inline]
    fn cycle(&mut self, buffers: &mut Buffers, state: &mut [u64]) {
        let mark = buffers.mark();
        self.chain.take_turns(buffers, state, |lane, outcome| {
            self.lanes[lane].is_predictable = true;
            outcome.clone_into(&mut self.lanes[lane].outcome);
            self.lost.push(lane);
        });
        buffers.apply_log(mark, state, |word| {
            for &lane in self.borrowers.get(&(word as u32)).into_iter().flatten() {
                self.lanes[lane].is_predictable = false;
                self.lost.push(lane);
            }
        });
    }

    fn find(&mut self, number: usize, state: &[u64], scratch: &[u64], misses: &mut Misses) {
        let lane = &mut self.lanes[number];
        let general = lane.general.expect("it is ready");
        let is_predictable = std::mem::take(&mut lane.is_predictable);
        lane.wait = lane.wait.saturating_sub(1);
        if lane.wait == 0 {
            lane.key.read(state, scratch, &mut self.values);
            if let Some(&next) = lane.by_state.get(&self.values[..]) {
                let from = is_predictable.then(|| self.chain.position(number));
                if let Some(from) = from.filter(|&from| from != general || lane.key.0.is_empty()) {
                    self.chain.connect(from, &lane.outcome, next);
                }
                lane.streak = Streak::default();
                return self.chain.seek(number, next);
            }
            misses.count(number, &self.values);
            lane.wait = lane.streak.lengthen();
        }
        self.chain.seek(number, general);
        self.general_runs += 1;
    }
}
