//! Predicts how much work is left in a cycle once some registers are known, without building any version.
//!
//! It follows in which samples each value would fold, and in which it would still be needed. Thousands of keys are
//! tried, each much like the last, so only what a change of the key reaches is looked at again.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lane::Work;
use super::samples::{Among, Samples};
use crate::action::{Action, Target};
use crate::graph::{Graph, NodeId, Op, Slot, deep};
use crate::schedule::cost;

/// A store, or a branch.
const ACTION_COST: u32 = 2;

pub(super) struct Estimator {
    /// Each after its inputs. The last stands for the whole cycle.
    items: Vec<Item>,
    registers: FxHashMap<Slot, usize>,
    /// The items for which to find again where they are needed, and where they are known.
    stale_needs: Worklist,
    stale_folds: Worklist,
    /// Summed over the samples.
    total: u64,
    all: Among,
    /// How many inputs and users it has visited.
    pub effort: usize,
}

type Inputs = SmallVec<[(usize, Among); 2]>;

/// A register, a node or an action.
struct Item {
    kind: Kind,
    cost: u32,
    /// Each with a set of samples, whose meaning depends on the kind.
    inputs: Inputs,
    /// Each with the place of this among its inputs.
    users: Vec<(u32, u32)>,
    known: Among,
    /// Where it is needed and not known.
    active: Among,
    /// What it adds to the total, and whether what is known of an input has changed since.
    share: u32,
    is_stirred: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Known if it is in the key.
    Register(bool),
    /// Known where all of its inputs are.
    Operation,
    /// Never known: a read of a memory, or a list of actions.
    Opaque,
    /// Each input alone decides the result in its samples.
    Gate,
    /// A selector, and then arms with the samples that chose them. A branch is a pick of actions.
    Pick,
    /// Costs nothing where its first two inputs, the register and the value, are known.
    Store,
}

impl Estimator {
    pub fn new(graph: &Graph, work: &Work, samples: &Samples) -> Self {
        let items = Default::default();
        let registers = Default::default();
        let numbers = Default::default();
        let mut builder = Builder { graph, samples, items, registers, numbers };
        let cone = graph.cone(work.roots());
        graph.ids().filter(|id| cone[id.index()]).for_each(|id| builder.node(id));
        let mut inputs: Vec<_> = work.side_exits.iter().map(|id| (builder.numbers[id], 0)).collect();
        builder.actions(&work.actions, 0, &mut inputs);
        builder.add(Kind::Opaque, 0, inputs);
        let Builder { items, registers, .. } = builder;
        let [stale_needs, stale_folds] = [(); 2].map(|()| Worklist::full(items.len()));
        Self { items, registers, stale_needs, stale_folds, total: 0, all: samples.all(), effort: 0 }
    }

    /// Puts a register in the key, or takes it out.
    pub fn set(&mut self, slot: Slot, is_known: bool) {
        if let Some(&n) = self.registers.get(&slot) {
            self.items[n].kind = Kind::Register(is_known);
            self.stale_folds.insert(n);
        }
    }

    /// The mean size of a version, roughly in machine instructions.
    pub fn cost(&mut self) -> f64 {
        let mut from = 0;
        while let Some(n) = self.stale_folds.take_first(from) {
            self.update_known(n);
            from = n;
        }
        from = self.items.len() - 1;
        while let Some(n) = self.stale_needs.take_last(from) {
            self.update_needed(n);
            from = n;
        }
        self.total as f64 / f64::from(self.all.count_ones())
    }

    fn update_known(&mut self, n: usize) {
        let item = &self.items[n];
        let of = |input: usize| self.items[input].known;
        let known = match (item.kind, &item.inputs[..]) {
            (Kind::Register(true), _) => Among::MAX,
            (Kind::Operation, inputs) => inputs.iter().fold(Among::MAX, |all, &(input, _)| all & of(input)),
            (Kind::Gate, &[(a, a_decides), (b, b_decides)]) => of(a) & (of(b) | a_decides) | of(b) & b_decides,
            (Kind::Pick, [(selector, _), arms @ ..]) => {
                of(*selector) & arms.iter().fold(0, |any, &(arm, chosen)| any | of(arm) & chosen)
            }
            _ => 0,
        };
        self.effort += 1 + item.inputs.len();
        if std::mem::replace(&mut self.items[n].known, known) != known {
            self.stale_needs.insert(n);
            for place in 0..self.items[n].users.len() {
                let user = self.items[n].users[place].0 as usize;
                self.items[user].is_stirred |= self.items[user].kind == Kind::Pick;
                self.stale_folds.insert(user);
                self.stale_needs.insert(user);
            }
        }
    }

    fn update_needed(&mut self, n: usize) {
        let item = &self.items[n];
        let known = |&(input, _): &(usize, Among)| self.items[input].known;
        if item.inputs.is_empty() {
            return;
        }
        let needs = |&(user, place): &(u32, u32)| match (&self.items[user as usize], place as usize) {
            (Item { kind: Kind::Pick, inputs, active, .. }, arm @ 1..) => active & (!known(&inputs[0]) | inputs[arm].1),
            (user, _) => user.active,
        };
        let needed = item.users.iter().map(needs).reduce(|a, b| a | b).unwrap_or(self.all);
        // With a known selector or gate, a node is only another name for its operand.
        let free = match (item.kind, &item.inputs[..]) {
            (Kind::Gate, [a, b]) => known(a) | known(b),
            (Kind::Pick, [selector, ..]) => known(selector),
            (Kind::Store, [register, value, ..]) => known(register) & known(value),
            _ => 0,
        };
        let active = needed & !item.known;
        let share = (active & !free).count_ones() * item.cost;
        let item = &mut self.items[n];
        self.effort += 1 + item.users.len();
        self.total = self.total + u64::from(share) - u64::from(std::mem::replace(&mut item.share, share));
        if (std::mem::replace(&mut item.active, active) != active) | std::mem::take(&mut item.is_stirred) {
            item.inputs.iter().for_each(|&(input, _)| self.stale_needs.insert(input));
        }
    }
}

struct Builder<'a> {
    graph: &'a Graph,
    samples: &'a Samples,
    items: Vec<Item>,
    registers: FxHashMap<Slot, usize>,
    numbers: FxHashMap<NodeId, usize>,
}

impl Builder<'_> {
    fn add(&mut self, kind: Kind, cost: u32, inputs: impl IntoIterator<Item = (usize, Among)>) -> usize {
        let (n, inputs): (_, Inputs) = (self.items.len(), inputs.into_iter().collect());
        (0..).zip(&inputs).for_each(|(place, &(input, _))| self.items[input].users.push((n as u32, place)));
        self.items.push(Item {
            kind,
            cost,
            inputs,
            users: Vec::new(),
            known: 0,
            active: 0,
            share: 0,
            is_stirred: false,
        });
        n
    }

    fn register(&mut self, slot: Slot) -> usize {
        self.registers.get(&slot).copied().unwrap_or_else(|| {
            let n = self.add(Kind::Register(false), 0, []);
            self.registers.insert(slot, n);
            n
        })
    }

    fn node(&mut self, id: NodeId) {
        let graph = self.graph;
        let samples = self.samples;
        let operands = &graph[id].operands[..];
        let (kind, among) = match (graph[id].op, operands) {
            (Op::Word(slot), _) => {
                let n = self.register(slot);
                self.numbers.insert(id, n);
                return;
            }
            (Op::And, &[a, b]) => (Kind::Gate, vec![samples.zeros(a), samples.zeros(b)]),
            (Op::Or, &[a, b]) => (Kind::Gate, vec![samples.ones(a), samples.ones(b)]),
            (Op::Pick, &[selector, ref arms @ ..]) if !graph.all_constant(arms) => {
                (Kind::Pick, [vec![0], samples.choices(selector, arms.len())].concat())
            }
            (Op::Read(_), _) => (Kind::Opaque, vec![0]),
            _ => (Kind::Operation, vec![0; operands.len()]),
        };
        let inputs: Vec<_> = operands.iter().map(|operand| self.numbers[operand]).zip(among).collect();
        let n = self.add(kind, cost(graph, id), inputs);
        self.numbers.insert(id, n);
    }

    /// Adds an input for each, with the samples that chose them.
    fn actions(&mut self, actions: &[Action], chosen: Among, inputs: &mut Vec<(usize, Among)>) {
        for action in actions {
            let (kind, own) = match action {
                Action::Write(write) => {
                    let register = if let Target::Word(slot) = write.target { Some(self.register(slot)) } else { None };
                    let own = register.into_iter().chain(write.operands().map(|id| self.numbers[&id]));
                    (if register.is_some() { Kind::Store } else { Kind::Opaque }, own.map(|n| (n, 0)).collect())
                }
                Action::Branch(selector, arms) => {
                    let mut own = vec![(self.numbers[selector], 0)];
                    for (arm, chosen) in arms.iter().zip(self.samples.choices(*selector, arms.len())) {
                        deep(|| self.actions(arm, chosen, &mut own));
                    }
                    (Kind::Pick, own)
                }
            };
            inputs.push((self.add(kind, ACTION_COST, own), chosen));
        }
    }
}

/// A set of small numbers, taken out in order.
struct Worklist(Vec<u64>);

impl Worklist {
    fn full(count: usize) -> Self {
        let mut list = Self(vec![0; count.div_ceil(64)]);
        (0..count).for_each(|n| list.insert(n));
        list
    }

    fn insert(&mut self, n: usize) {
        self.0[n / 64] |= 1 << (n % 64);
    }

    /// None is below `from`.
    fn take_first(&mut self, from: usize) -> Option<usize> {
        let word = (from / 64..self.0.len()).find(|&word| self.0[word] != 0)?;
        Some(self.take(word, self.0[word].trailing_zeros()))
    }

    /// None is above `from`.
    fn take_last(&mut self, from: usize) -> Option<usize> {
        let word = (0..=from / 64).rfind(|&word| self.0[word] != 0)?;
        Some(self.take(word, self.0[word].ilog2()))
    }

    fn take(&mut self, word: usize, bit: u32) -> usize {
        self.0[word] &= !(1 << bit);
        64 * word + bit as usize
    }
}
