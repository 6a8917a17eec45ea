//! Enters and leaves the versions, and connects each to the successors that it turns out to have.

use std::sync::Arc;

use fud3_sim_netlist::scratch::Status;
use fud3_sim_netlist::{Key, Next, mask};
use rustc_hash::FxHashMap;

use crate::call::Buffers;
use crate::chain::Chain;
use crate::code::Code;
use crate::version::Version;

/// One run's view of the versions of a whole cycle.
#[derive(Default)]
pub(crate) struct Dispatcher {
    key: Key,
    versions: Vec<Arc<Version>>,
    by_state: FxHashMap<Box<[u64]>, usize>,
    chain: Chain,
    /// The state of the key when it was last looked at.
    pub state: Vec<u64>,
}

impl Dispatcher {
    pub fn new(key: Key) -> Self {
        Self { key, ..Self::default() }
    }

    /// Takes those of the versions that are new.
    pub fn update(&mut self, versions: &[Arc<Version>]) {
        for version in &versions[self.versions.len()..] {
            self.by_state.insert(version.description.state.values.clone(), self.versions.len());
            self.chain.push(version.body.clone());
            self.versions.push(version.clone());
        }
    }

    /// Runs up to `limit` cycles for as long as there are versions for them, and returns how many.
    pub fn run(&mut self, starter: &Code, buffers: &mut Buffers, state: &mut [u64], limit: u64) -> u64 {
        self.key.read(state, &buffers.scratch, &mut self.state);
        let Some(&(mut from)) = self.by_state.get(&self.state[..]) else { return 0 };
        let mut cycles = 0;
        loop {
            let (begun, last) = self.chain.run(starter, from, buffers, state, limit - cycles);
            let description = &self.versions[last].description;
            self.state.copy_from_slice(&description.state.values);
            cycles += begun;
            if buffers.status() == Status::Declined as u64 {
                cycles -= 1;
                break;
            }
            let outcome = self.chain.outcome(last, &buffers.scratch);
            for &(n, next) in &description.changes {
                self.state[n as usize] = match next {
                    Next::Const(value) => value,
                    Next::Outcome(at) => outcome[at as usize / 64] >> (at % 64) & mask(self.key.0[n as usize].1),
                };
            }
            let goes_on = buffers.status() == Status::Quiet as u64 && cycles < limit;
            let Some(&next) = goes_on.then(|| self.by_state.get(&self.state[..])).flatten() else { break };
            self.chain.connect(last, outcome, next);
            from = next;
        }
        for ((slot, _), &value) in self.key.0.iter().zip(&self.state) {
            slot.write(state, &mut buffers.scratch, value);
        }
        cycles
    }
}
