//! Which states lead to which, tags aside. Each walk is linear in the size of the graph.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Graph, OpId, StateId};

/// The ports of some ops, by state.
pub(super) struct Routes<'a> {
    graph: &'a Graph,
    pub ops: Vec<OpId>,
    pub readers: Vec<Vec<(OpId, usize)>>,
    pub makers: Vec<Vec<(OpId, usize)>>,
}

impl<'a> Routes<'a> {
    pub fn all(graph: &'a Graph) -> Self {
        Self::new(graph, (0..graph.ops.len()).map(OpId).collect())
    }

    pub fn new(graph: &'a Graph, ops: Vec<OpId>) -> Self {
        let mut readers = vec![Vec::new(); graph.states.len()];
        let mut makers = readers.clone();
        for &op in &ops {
            for (port, input) in graph.op(op).inputs.iter().enumerate() {
                readers[input.state.0].push((op, port));
            }
            for (port, output) in graph.op(op).outputs.iter().enumerate() {
                makers[output.state.0].push((op, port));
            }
        }
        Self { graph, ops, readers, makers }
    }

    /// For each state that can be reached, the weight of the heaviest chain of ops that making it
    /// takes at the least. No plan for the state is lighter.
    pub fn distances(&self, from: &[StateId], weight: impl Fn(OpId) -> u64) -> Vec<Option<u64>> {
        let mut distances = vec![None; self.graph.states.len()];
        let mut lacking: Vec<usize> = self.graph.ops.iter().map(|op| op.inputs.len()).collect();
        let made = |op: OpId, start: u64| {
            let end = start.saturating_add(weight(op));
            self.graph.op(op).outputs.iter().map(move |port| Reverse((end, port.state)))
        };
        let mut queue: BinaryHeap<_> = from.iter().map(|&state| Reverse((0, state))).collect();
        let generators = self.ops.iter().filter(|op| lacking[op.0] == 0);
        queue.extend(generators.flat_map(|&op| made(op, 0)));
        while let Some(Reverse((distance, state))) = queue.pop() {
            if distances[state.0].is_some() {
                continue;
            }
            distances[state.0] = Some(distance);
            for &(op, _) in &self.readers[state.0] {
                lacking[op.0] -= 1;
                if lacking[op.0] == 0 {
                    queue.extend(made(op, distance));
                }
            }
        }
        distances
    }

    /// The ops that can be fed from `from` and can contribute to `to`.
    pub fn between(&self, from: &[StateId], to: &[StateId]) -> Self {
        let distances = self.distances(from, |_| 0);
        let mut kept = vec![false; self.graph.ops.len()];
        let mut seen = vec![false; self.graph.states.len()];
        let mut pending = to.to_vec();
        while let Some(state) = pending.pop() {
            if std::mem::replace(&mut seen[state.0], true) {
                continue;
            }
            for &(op, _) in &self.makers[state.0] {
                let inputs = self.graph.op(op).inputs.iter().map(|port| port.state);
                if !kept[op.0] && inputs.clone().all(|state| distances[state.0].is_some()) {
                    kept[op.0] = true;
                    pending.extend(inputs);
                }
            }
        }
        self.only(|op| kept[op.0])
    }

    pub fn only(&self, keep: impl Fn(OpId) -> bool) -> Self {
        Self::new(self.graph, self.ops.iter().copied().filter(|&op| keep(op)).collect())
    }

    pub fn has(&self, op: OpId) -> bool {
        self.ops.binary_search(&op).is_ok()
    }

    /// Passes each state's bits on to every state that it can contribute to.
    pub fn spread(&self, bits: &mut [u128]) {
        let mut pending: Vec<usize> = (0..bits.len()).filter(|&state| bits[state] != 0).collect();
        while let Some(state) = pending.pop() {
            let ops = self.readers[state].iter().map(|&(op, _)| self.graph.op(op));
            for next in ops.flat_map(|op| &op.outputs).map(|port| port.state.0) {
                if bits[state] & !bits[next] != 0 {
                    bits[next] |= bits[state];
                    pending.push(next);
                }
            }
        }
    }
}
