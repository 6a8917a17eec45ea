//! Passes from version to version, remembering for each outcome which one follows.

use std::sync::Arc;

use fud3_sim_netlist::scratch::Status;
use fud3_sim_netlist::{Key, Next, mask};
use rustc_hash::FxHashMap;

use crate::automaton::{Automaton, State, Version};
use crate::code::Buffers;

/// A version with more successors than this finds the others by their states.
const MAX_LINKS: usize = 12;

/// One run's view of an automaton.
#[derive(Default)]
pub(crate) struct Dispatcher {
    pub key: Arc<Key>,
    nodes: Vec<Node>,
    by_state: FxHashMap<State, usize>,
    /// The state that was last looked for.
    pub state: Vec<u64>,
}

struct Node {
    version: Arc<Version>,
    /// Rows of an outcome's words, each followed by the node that it leads to.
    links: Vec<u64>,
}

impl Dispatcher {
    pub fn update(&mut self, automaton: &Automaton) {
        let key = automaton.key.clone().unwrap_or_default();
        if !Arc::ptr_eq(&key, &self.key) {
            *self = Self { key, ..Self::default() };
        }
        for version in &automaton.versions[self.nodes.len()..] {
            self.by_state.insert(version.description.state.clone(), self.nodes.len());
            self.nodes.push(Node { version: version.clone(), links: Vec::new() });
        }
    }

    /// Runs up to `limit` cycles for as long as there are versions for them, and returns how many.
    pub fn run(&mut self, buffers: &mut Buffers, state: &mut [u64], limit: u64) -> u64 {
        self.state.clear();
        self.state.extend(self.key.0.iter().map(|(slot, _)| slot.read(state, &buffers.scratch)));
        let Some(&(mut at)) = self.by_state.get(&self.state[..]) else { return 0 };
        let mut cycles = 0;
        loop {
            let node = &self.nodes[at];
            buffers.run(&node.version.code, state, 1);
            cycles += 1;
            let outcome = &node.version.description.outcome;
            let outcome = &buffers.scratch[outcome.start as usize..outcome.end as usize];
            let goes_on = buffers.status() == Status::Quiet as u64 && cycles < limit;
            if goes_on && let Some(next) = follow(&node.links, outcome) {
                at = next;
            } else if buffers.status() == Status::Declined as u64 {
                self.state.copy_from_slice(&node.version.description.state);
                cycles -= 1;
                break;
            } else {
                let Some(next) = self.link(at, outcome).filter(|_| goes_on) else { break };
                at = next;
            }
        }
        for ((slot, _), &value) in self.key.0.iter().zip(&self.state) {
            slot.write(state, &mut buffers.scratch, value);
        }
        cycles
    }

    /// Works out the state that follows an outcome, and its node if it has one.
    #[cold]
    fn link(&mut self, from: usize, outcome: &[u64]) -> Option<usize> {
        let Node { version, links } = &mut self.nodes[from];
        self.state.copy_from_slice(&version.description.state);
        for &(n, next) in &version.description.changes {
            self.state[n as usize] = match next {
                Next::Const(value) => value,
                Next::Outcome(at) => outcome[at as usize / 64] >> (at % 64) & mask(self.key.0[n as usize].1),
            };
        }
        let next = *self.by_state.get(&self.state[..])?;
        if links.len() < MAX_LINKS * (outcome.len() + 1) && follow(links, outcome).is_none() {
            links.extend(outcome.iter().copied().chain([next as u64]));
        }
        Some(next)
    }
}

#[inline]
fn follow(links: &[u64], outcome: &[u64]) -> Option<usize> {
    let next = match *outcome {
        [word] => links.as_chunks().0.iter().find(|[known, _]| *known == word).map(|&[_, next]| next),
        _ => {
            let mut rows = links.chunks_exact(outcome.len() + 1);
            rows.find(|row| row.iter().zip(outcome).all(|(a, b)| a == b)).map(|row| row[outcome.len()])
        }
    };
    next.map(|next| next as usize)
}
