//! Predicts how much work is left in a cycle once some registers are known, without building any version.
//!
//! It follows which nodes would fold in a few sampled cycles. Each sample is one bit of a mask, so one pass over
//! the graph does them all.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::lane::Work;
use crate::action::{Action, Target};
use crate::cycle::Cycle;
use crate::graph::{Graph, NodeId, Op, Slot, arm, deep, mask};
use crate::schedule::cost;

/// A set of samples.
pub(super) type Among = u128;

/// What the nodes were in each sampled cycle, as far as that decides what folds.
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

pub(super) struct Estimator<'a> {
    graph: &'a Graph,
    work: &'a Work,
    samples: &'a Samples,
    /// The nodes that the cycle computes.
    nodes: Vec<Computed>,
    words: Vec<(NodeId, Slot)>,
    choices: FxHashMap<(NodeId, usize), Vec<Among>>,
    known: Vec<Among>,
    needed: Vec<Among>,
}

struct Computed {
    id: NodeId,
    cost: u32,
    kind: Kind,
}

enum Kind {
    /// The operands, and for each the samples in which it alone decides the result.
    Gate([(NodeId, Among); 2]),
    /// The selector, and each arm with the samples that chose it.
    Pick(NodeId, Vec<(NodeId, Among)>),
    /// The operands that are not constant.
    Other(SmallVec<[NodeId; 4]>),
}

impl<'a> Estimator<'a> {
    pub fn new(graph: &'a Graph, work: &'a Work, samples: &'a Samples) -> Self {
        let cone = graph.cone(work.roots());
        let (mut nodes, mut words, mut known) = (Vec::new(), Vec::new(), vec![0; graph.len()]);
        for id in graph.ids().filter(|id| cone[id.index()]) {
            let kind = match (graph[id].op, &graph[id].operands[..]) {
                (Op::Const(_), _) => {
                    known[id.index()] = Among::MAX;
                    continue;
                }
                (Op::Word(slot), _) => {
                    words.push((id, slot));
                    continue;
                }
                (Op::And, &[a, b]) => Kind::Gate([a, b].map(|id| (id, samples.zeros[id.index()]))),
                (Op::Or, &[a, b]) => Kind::Gate([a, b].map(|id| (id, samples.ones[id.index()]))),
                (Op::Pick, &[selector, ref arms @ ..]) if !graph.all_constant(arms) => {
                    Kind::Pick(selector, arms.iter().copied().zip(samples.choices(selector, arms.len())).collect())
                }
                (_, operands) => {
                    Kind::Other(operands.iter().copied().filter(|&id| graph.value(id).is_none()).collect())
                }
            };
            nodes.push(Computed { id, cost: cost(graph, id), kind });
        }
        Self { graph, work, samples, nodes, words, choices: FxHashMap::default(), known, needed: vec![0; graph.len()] }
    }

    /// How many nodes one estimate visits.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The mean size of a version, roughly in machine instructions.
    pub fn cost(&mut self, key: &FxHashSet<Slot>) -> f64 {
        self.find_known(key);
        self.nodes.iter().for_each(|node| self.needed[node.id.index()] = 0);
        let all = self.samples.all();
        self.work.obstacles.iter().for_each(|id| self.needed[id.index()] = all);
        let total = self.cost_of_actions(&self.work.actions, all, key) + self.cost_of_values();
        total as f64 / f64::from(all.count_ones())
    }

    fn find_known(&mut self, key: &FxHashSet<Slot>) {
        for &(id, slot) in &self.words {
            self.known[id.index()] = if key.contains(&slot) { Among::MAX } else { 0 };
        }
        for node in &self.nodes {
            let known = |id: NodeId| self.known[id.index()];
            self.known[node.id.index()] = match &node.kind {
                Kind::Other(_) if matches!(self.graph[node.id].op, Op::Read(_)) => 0,
                Kind::Other(operands) => operands.iter().fold(Among::MAX, |all, &id| all & known(id)),
                &Kind::Gate([(a, a_decides), (b, b_decides)]) => {
                    known(a) & (known(b) | a_decides) | known(b) & b_decides
                }
                Kind::Pick(selector, arms) => {
                    known(*selector) & arms.iter().fold(0, |any, &(id, chosen)| any | known(id) & chosen)
                }
            };
        }
    }

    fn cost_of_actions(&mut self, actions: &[Action], reached: Among, key: &FxHashSet<Slot>) -> u64 {
        let mut total = 0;
        for action in actions.iter().filter(|_| reached != 0) {
            total += match action {
                Action::Write(write) => {
                    write.operands().for_each(|id| self.needed[id.index()] |= reached);
                    let is_key = matches!(write.target, Target::Word(slot) if key.contains(&slot));
                    weigh(if is_key { reached & !self.known[write.value.index()] } else { reached }, 2)
                }
                Action::Branch(selector, arms) => {
                    self.needed[selector.index()] |= reached;
                    let open = !self.known[selector.index()];
                    let within = |(n, arm): (usize, &Vec<Action>)| {
                        let choices = self.choices.entry((*selector, arms.len()));
                        let chosen = choices.or_insert_with(|| self.samples.choices(*selector, arms.len()))[n];
                        deep(|| self.cost_of_actions(arm, reached & (open | chosen), key))
                    };
                    weigh(reached & open, 2) + arms.iter().enumerate().map(within).sum::<u64>()
                }
            };
        }
        total
    }

    fn cost_of_values(&mut self) -> u64 {
        let (known, needed, mut total) = (&self.known, &mut self.needed, 0);
        for node in self.nodes.iter().rev() {
            let among = needed[node.id.index()] & !known[node.id.index()];
            if among == 0 {
                continue;
            }
            // With a known selector or gate, a node is only another name for its operand.
            let passes = match &node.kind {
                Kind::Other(operands) => {
                    operands.iter().for_each(|id| needed[id.index()] |= among);
                    0
                }
                Kind::Gate(operands) => {
                    operands.iter().for_each(|(id, _)| needed[id.index()] |= among);
                    operands.iter().fold(0, |any, (id, _)| any | known[id.index()])
                }
                Kind::Pick(selector, arms) => {
                    needed[selector.index()] |= among;
                    arms.iter()
                        .for_each(|(id, chosen)| needed[id.index()] |= among & (!known[selector.index()] | chosen));
                    known[selector.index()]
                }
            };
            total += weigh(among & !passes, node.cost);
        }
        total
    }
}

fn weigh(samples: Among, cost: u32) -> u64 {
    u64::from(samples.count_ones()) * u64::from(cost)
}
