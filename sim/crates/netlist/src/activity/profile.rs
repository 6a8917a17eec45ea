//! When each node changes, as seen in samples of a run or as guessed before it.

use std::ops::{BitOr, BitOrAssign};

use crate::graph::{NodeId, Op, Slot, mask};
use crate::netlist::Netlist;

/// A set of samples.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Moments([u64; 4]);

impl Moments {
    const COUNT: u32 = 256;
    pub const ALL: Self = Self([u64::MAX; 4]);

    /// Its share of all samples. What was never seen may still happen, so this is never 0.
    #[inline]
    pub fn rate(self) -> f32 {
        (self.0.iter().map(|word| word.count_ones()).sum::<u32>() as f32 + 0.5) / Self::COUNT as f32
    }

    /// About one sample of `2^halvings`, chosen by the seed.
    fn scattered(seed: usize, halvings: u64) -> Self {
        let word =
            |n: u64| (0..halvings).fold(u64::MAX, |word, round| word & scramble((seed as u64) << 8 | n << 4 | round));
        Self([0, 1, 2, 3].map(word))
    }
}

impl BitOr for Moments {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|n| self.0[n] | other.0[n]))
    }
}

impl BitOrAssign for Moments {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

fn scramble(number: u64) -> u64 {
    let product = u128::from(number ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
    let folded = u128::from(product as u64 ^ (product >> 64) as u64) * 0xbf58_476d_1ce4_e5b9;
    folded as u64 ^ (folded >> 64) as u64
}

/// The words that a netlist reads, so that a run can be sampled by copying them.
pub struct Probe(Vec<Slot>);

impl Probe {
    pub fn new(netlist: &Netlist) -> Self {
        let graph = &netlist.graph;
        Self(graph.ids().filter_map(|id| if let Op::Word(slot) = graph[id].op { Some(slot) } else { None }).collect())
    }

    pub fn read(&self, state: &[u64], scratch: &[u64]) -> Vec<u64> {
        self.0.iter().map(|slot| slot.read(state, scratch)).collect()
    }
}

/// It only steers where blocks are cut. A poor one costs time, and never changes a result.
pub struct Activity {
    /// By node: the samples in which it had just changed.
    changes: Vec<Moments>,
    /// By node: in how many it was not zero.
    nonzero: Vec<u16>,
    taken: u32,
}

impl Activity {
    pub fn new(netlist: &Netlist) -> Self {
        let nodes = netlist.graph.len();
        Self { changes: vec![Moments::default(); nodes], nonzero: vec![0; nodes], taken: 0 }
    }

    /// Takes each register to change now and then, by itself, and each value to follow most changes of its operands.
    pub fn guessed(netlist: &Netlist) -> Self {
        let graph = &netlist.graph;
        let mut this = Self::new(netlist);
        for id in graph.ids() {
            this.changes[id.index()] = match graph[id].op {
                Op::Word(_) => Moments::scattered(id.index(), 5),
                _ => {
                    let absorbed = Moments::scattered(id.index(), 3);
                    let stirred = this.changes_of(&graph[id].operands);
                    Moments(std::array::from_fn(|n| stirred.0[n] & !absorbed.0[n]))
                }
            };
        }
        this
    }

    /// Adds [readings](Probe::read) that were taken at one edge after another.
    pub fn add(&mut self, netlist: &Netlist, readings: &[Vec<u64>]) {
        let mut evaluations = readings.iter().map(|reading| evaluate(netlist, reading));
        let Some(mut before) = evaluations.next() else { return };
        for now in evaluations.take((Moments::COUNT - self.taken) as usize) {
            let word = self.taken as usize / 64;
            for (n, (before, now)) in before.iter().zip(&now).enumerate() {
                self.changes[n].0[word] |= u64::from(before != now) << (self.taken % 64);
                self.nonzero[n] += u16::from(*now != 0);
            }
            self.taken += 1;
            before = now;
        }
    }

    pub fn is_complete(&self) -> bool {
        self.taken == Moments::COUNT
    }

    pub(super) fn is_measured(&self) -> bool {
        self.taken > 0
    }

    pub(super) fn changes(&self, id: NodeId) -> Moments {
        self.changes[id.index()]
    }

    /// When any of the nodes changes.
    pub(super) fn changes_of(&self, ids: &[NodeId]) -> Moments {
        ids.iter().fold(Moments::default(), |any, &id| any | self.changes(id))
    }

    /// How often a node is not zero.
    pub(super) fn share_set(&self, id: NodeId) -> f32 {
        (f32::from(self.nonzero[id.index()]) + 1.0) / (self.taken as f32 + 2.0)
    }

    /// How often a selector chooses one of `count` arms.
    pub(super) fn share_of_arm(&self, selector: NodeId, arm: usize, count: usize) -> f32 {
        let set = self.share_set(selector);
        if arm == 0 { 1.0 - set } else { set / (count - 1) as f32 }
    }
}

/// A reading has no memories. What is read from one is taken to change with its index.
fn evaluate(netlist: &Netlist, reading: &[u64]) -> Vec<u64> {
    let mut words = reading.iter().copied();
    netlist.graph.evaluate_with(|node, index| match node.op {
        Op::Word(_) => words.next().unwrap_or(0),
        _ => scramble(index) & mask(node.width),
    })
}
