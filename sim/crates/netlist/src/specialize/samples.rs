//! What the nodes were in a few sampled cycles. Each sample is one bit of a mask, so one operation does them all.

use rustc_hash::FxHashMap;

use crate::cycle::Cycle;
use crate::graph::{Graph, NodeId, Op, arm, mask};

/// A set of samples.
pub(super) type Among = u128;

/// Only as much as decides what folds.
pub(super) struct Samples {
    taken: u32,
    zeros: Vec<Among>,
    ones: Vec<Among>,
    /// The values of the selectors that have more than one bit.
    selectors: FxHashMap<NodeId, Vec<u64>>,
}

impl Samples {
    pub const COUNT: u32 = Among::BITS;

    pub fn new(graph: &Graph) -> Self {
        Self { taken: 0, zeros: vec![0; graph.len()], ones: vec![0; graph.len()], selectors: FxHashMap::default() }
    }

    pub fn take(&mut self, cycle: &Cycle, state: &[u64], scratch: &[u64]) {
        let graph = &cycle.graph;
        if self.taken == 0 {
            let picks = graph.ids().filter(|&id| graph[id].op == Op::Pick).map(|id| graph[id].operands[0]);
            let wide = picks.chain(crate::action::roots(&cycle.actions)).filter(|&id| graph.width(id) > 1);
            self.selectors = wide.map(|id| (id, Vec::new())).collect();
        }
        let values = graph.evaluate(state, scratch);
        for id in graph.ids() {
            self.zeros[id.index()] |= Among::from(values[id.index()] == 0) << self.taken;
            self.ones[id.index()] |= Among::from(values[id.index()] == mask(graph.width(id))) << self.taken;
        }
        self.selectors.iter_mut().for_each(|(id, seen)| seen.push(values[id.index()]));
        self.taken += 1;
    }

    pub fn all(&self) -> Among {
        Among::MAX >> (Self::COUNT - self.taken.max(1))
    }

    pub fn zeros(&self, id: NodeId) -> Among {
        self.zeros[id.index()]
    }

    pub fn ones(&self, id: NodeId) -> Among {
        self.ones[id.index()]
    }

    /// For each of `count` arms, the samples that chose it.
    pub fn choices(&self, selector: NodeId, count: usize) -> Vec<Among> {
        let mut choices = vec![0; count];
        match self.selectors.get(&selector) {
            Some(seen) => (0..).zip(seen).for_each(|(n, &value)| choices[arm(value, count)] |= 1 << n),
            None => (choices[0], choices[1]) = (self.zeros[selector.index()], self.ones[selector.index()]),
        }
        choices
    }
}
