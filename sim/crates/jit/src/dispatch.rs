//! Enters and leaves the versions, and connects each to the successors that it turns out to have.

use std::sync::Arc;

use fud3_sim_netlist::scratch::Status;
use fud3_sim_netlist::{Key, Next, mask};
use rustc_hash::FxHashMap;

use crate::automaton::{Automaton, State, Version};
use crate::chain::Chain;
use crate::code::{Buffers, Code};

/// One run's view of an automaton.
#[derive(Default)]
pub(crate) struct Dispatcher {
    pub key: Arc<Key>,
    versions: Vec<Arc<Version>>,
    by_state: FxHashMap<State, usize>,
    chain: Chain,
    /// The state of the key when it was last looked at.
    pub state: Vec<u64>,
}

impl Dispatcher {
    pub fn update(&mut self, automaton: &Automaton) {
        let key = automaton.key.clone().unwrap_or_default();
        if !Arc::ptr_eq(&key, &self.key) {
            *self = Self { key, ..Self::default() };
        }
        for version in &automaton.versions[self.versions.len()..] {
            self.by_state.insert(version.description.state.clone(), self.versions.len());
            self.chain.push(version.code.clone());
            self.versions.push(version.clone());
        }
    }

    /// Runs up to `limit` cycles for as long as there are versions for them, and returns how many.
    pub fn run(&mut self, starter: &Code, buffers: &mut Buffers, state: &mut [u64], limit: u64) -> u64 {
        self.state.clear();
        self.state.extend(self.key.0.iter().map(|(slot, _)| slot.read(state, &buffers.scratch)));
        let Some(&(mut from)) = self.by_state.get(&self.state[..]) else { return 0 };
        let mut cycles = 0;
        loop {
            let (begun, last) = self.chain.run(starter, from, buffers, state, limit - cycles);
            let description = &self.versions[last].description;
            self.state.copy_from_slice(&description.state);
            cycles += begun;
            if buffers.status() == Status::Declined as u64 {
                cycles -= 1;
                break;
            }
            let outcome = &buffers.scratch[description.outcome.start as usize..description.outcome.end as usize];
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
