//! The steps of one block: its nodes, its writes, and the flags that those set.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Plan, Result};
use crate::action::{self, Action, Target, Write, when};
use crate::activity::FLAGS_PER_WORD;
use crate::activity::cut::Phase;
use crate::activity::profile::Moments;
use crate::activity::readers::Reader;
use crate::activity::updates::{Domain, words_of};
use crate::graph::{Graph, NodeId, Op, Operands, Slot, deep};
use crate::kernel::{Step, Timing};
use crate::netlist::Output;
use crate::schedule;
use crate::scratch::FAILING;
use crate::transition::{changes, fires};

/// The instructions that a test for a change takes.
const COMPARISON: f32 = 4.0;
/// More tests than this for one value go under a branch.
const MAX_TESTS: usize = 6;
/// A value that changes in a smaller share of its block's runs is stored under a branch.
const SELDOM: f32 = 0.1;
/// The code of an arm that is taken less often lies apart.
const COLD: f32 = 0.05;

/// The flags to set at the end of some actions: for each word, those that each value sets unless it is zero.
type Wakes = BTreeMap<u32, BTreeMap<NodeId, u64>>;

pub(super) struct Body<'a> {
    plan: &'a Plan<'a>,
    block: usize,
    graph: Graph,
    copies: FxHashMap<NodeId, NodeId>,
    /// For the selectors of which that is known, how often each is not zero.
    odds: FxHashMap<NodeId, f32>,
    /// Whether the present update writes no word twice at one edge.
    is_writing_once: bool,
}

/// A write that blocks must hear of.
struct Change {
    /// The bits that it flips.
    flipped: NodeId,
    moments: Moments,
    /// How far the words of the flags to set lie from the flags' own.
    offset: u32,
    /// Whether it may wake a block without looking at the bits. That must never go round a loop.
    may_assume: bool,
}

impl<'a> Body<'a> {
    pub fn new(plan: &'a Plan<'a>, block: usize) -> Self {
        Self {
            plan,
            block,
            graph: plan.netlist.graph.sibling(),
            copies: FxHashMap::default(),
            odds: FxHashMap::default(),
            is_writing_once: false,
        }
    }

    /// Finds which domains have an edge. Also returns how many temporaries that takes.
    pub fn edges(mut self, domains: &IndexSet<Domain, FxBuildHasher>) -> (Vec<Step>, u32) {
        let signals = &self.plan.netlist.logic.signals;
        let before: Vec<NodeId> = signals.iter().map(|signal| self.graph.word(signal.seen, 1)).collect();
        let after: Vec<NodeId> = signals.iter().map(|signal| self.copy(signal.value)).collect();
        let mut fired = Vec::new();
        for domain in domains {
            let triggers: Vec<_> =
                domain.triggers.iter().map(|&(edge, n, guard)| (edge, n, self.copy(guard))).collect();
            let mut causes: Vec<NodeId> =
                domain.pulses.iter().map(|&it| self.graph.word(Slot::Scratch(it), 1)).collect();
            causes.push(fires(&mut self.graph, &triggers, &before, &after, &mut |_, guard| guard));
            fired.push(self.graph.any(causes));
        }
        fired.push(self.graph.any(fired.clone()));

        let flag = Slot::Scratch(self.plan.flags[self.block].word);
        let mut writes = vec![(flag, self.graph.constant(0, FLAGS_PER_WORD))];
        writes.extend(self.plan.fired.clone().map(Slot::Scratch).zip(fired));
        writes.extend(signals.iter().map(|signal| signal.seen).zip(after));
        let actions: Vec<Action> =
            writes.iter().map(|&(slot, it)| Write::word(&mut self.graph, slot, it).into()).collect();
        self.finish(&actions)
    }

    /// Any other block's work, and how many temporaries it takes.
    pub fn work(mut self) -> (Vec<Step>, u32) {
        let plan = self.plan;
        let block = &plan.blocks[self.block];
        let mut actions = Vec::new();
        let mut wakes = Wakes::new();
        for &id in &block.nodes {
            if let Some(&slot) = plan.kept.get(&id) {
                self.keep(id, slot, &mut actions, &mut wakes);
            }
        }
        for result in &plan.results[self.block] {
            match *result {
                Result::Output(output) => self.output(output, &mut actions, &mut wakes),
                Result::Failing => {
                    let failing = self.copy(plan.netlist.logic.failing);
                    actions.push(Write::word(&mut self.graph, Slot::Scratch(FAILING), failing).into());
                }
            }
        }
        for update in &block.updates {
            self.is_writing_once = update.writes_once(&plan.netlist.graph);
            for (domain, own) in &update.parts {
                if block.phase == Phase::Shared {
                    let fired = self.graph.word(Slot::Scratch(plan.fired.start + *domain as u32), 1);
                    let arm = self.arm(own);
                    actions.extend(when(&self.graph, fired, arm));
                } else {
                    self.update(own, &mut actions, &mut wakes);
                }
            }
        }
        if plan.readers.restless.binary_search(&self.block).is_ok() {
            self.wake_always(self.block, &mut wakes);
        }
        self.set_flags(wakes, &mut actions);
        self.finish(&actions)
    }

    fn finish(self, actions: &[Action]) -> (Vec<Step>, u32) {
        let is_cold = |selector, arm| {
            self.odds.get(&selector).is_some_and(|&set| (if arm == 0 { 1.0 - set } else { set }) < COLD)
        };
        schedule::steps(&self.graph, actions, self.plan.netlist.optimizations, &is_cold)
    }

    fn copy(&mut self, id: NodeId) -> NodeId {
        if let Some(&copy) = self.copies.get(&id) {
            return copy;
        }
        let plan = self.plan;
        let node = &plan.netlist.graph[id];
        let copy = match plan.kept.get(&id) {
            Some(&slot) if plan.homes[id.index()] != self.block => self.graph.word(slot, node.width),
            _ => {
                let operands: Operands = node.operands.iter().map(|&operand| deep(|| self.copy(operand))).collect();
                match node.op {
                    Op::Pick => self.graph.pick(operands[0], &operands[1..]),
                    op => self.graph.add(op, node.width, &operands),
                }
            }
        };
        self.copies.insert(id, copy);
        self.odds.insert(copy, plan.activity.share_set(id));
        copy
    }

    /// Stores a value that other blocks read.
    fn keep(&mut self, id: NodeId, slot: Slot, actions: &mut Vec<Action>, wakes: &mut Wakes) {
        let plan = self.plan;
        let value = self.copy(id);
        let write = Write::word(&mut self.graph, slot, value);
        let flipped = self.flipped(&write);
        let change =
            Change { flipped, moments: plan.activity.changes(id), offset: 0, may_assume: plan.activity.is_measured() };
        let readers = plan.readers.of_node(id).iter().copied();
        if self.is_seldom(change.moments) {
            return actions.extend(self.if_changed(write, flipped, change, readers));
        }
        actions.push(write.into());
        self.wake(change, readers, actions, wakes);
    }

    /// Whether a branch on a change would be predicted well.
    fn is_seldom(&self, changes: Moments) -> bool {
        self.plan.activity.is_measured() && changes.rate() < SELDOM * self.plan.blocks[self.block].wakes.rate()
    }

    /// A write and what it wakes, under a cold branch on a value that is seldom nonzero.
    fn if_changed(
        &mut self,
        write: Write,
        cause: NodeId,
        change: Change,
        readers: impl Iterator<Item = Reader>,
    ) -> Vec<Action> {
        let mut wakes = self.tests(&change, readers);
        self.assume(change.flipped, &mut wakes);
        let mut arm = vec![write.into()];
        self.set_flags(wakes, &mut arm);
        self.when_seldom(cause, arm)
    }

    fn when_seldom(&mut self, cause: NodeId, arm: Vec<Action>) -> Vec<Action> {
        let is_set = is_nonzero(&mut self.graph, cause);
        self.odds.insert(is_set, 0.0);
        self.odds.extend(self.graph.negated(is_set).map(|is_zero| (is_zero, 1.0)));
        when(&self.graph, is_set, arm)
    }

    /// Takes a value to be nonzero.
    fn assume(&mut self, value: NodeId, wakes: &mut Wakes) {
        for conditions in wakes.values_mut() {
            if let Some(bits) = conditions.remove(&value) {
                *conditions.entry(self.graph.flag(true)).or_default() |= bits;
            }
        }
    }

    fn output(&mut self, output: Output, actions: &mut Vec<Action>, wakes: &mut Wakes) {
        let plan = self.plan;
        let slot = Slot::State(output.word);
        if plan.kept.get(&output.value) == Some(&slot) {
            return;
        }
        let value = self.copy(output.value);
        let write = Write::part(&mut self.graph, slot, value, output.bits);
        if plan.netlist.is_watched(output.word) {
            let changes = changes(&mut self.graph, &write);
            actions.extend(when(&self.graph, changes, vec![Write { timing: Timing::Logged, ..write }.into()]));
        } else {
            actions.push(write.into());
        }
        if output.holds {
            let change = self.change_by(&write, 0);
            self.wake(change, self.readers_of(&write), actions, wakes);
        }
    }

    fn arm(&mut self, source: &[Action]) -> Vec<Action> {
        let mut actions = Vec::new();
        let mut wakes = Wakes::new();
        deep(|| self.update(source, &mut actions, &mut wakes));
        self.set_flags(wakes, &mut actions);
        actions
    }

    fn update(&mut self, source: &[Action], actions: &mut Vec<Action>, wakes: &mut Wakes) {
        for action in source {
            match action {
                Action::Write(write) => self.write(write, actions, wakes),
                Action::Branch(selector, arms) => {
                    let selector = self.copy(*selector);
                    let arms = arms.iter().map(|arm| self.arm(arm)).collect();
                    actions.extend(action::branch(&self.graph, selector, arms));
                }
            }
        }
    }

    fn write(&mut self, source: &Write, actions: &mut Vec<Action>, wakes: &mut Wakes) {
        let netlist = self.plan.netlist;
        let target = match source.target {
            Target::Word(_) => source.target,
            Target::Element(memory, index) => Target::Element(memory, self.copy(index)),
        };
        let mut write = Write { target, bits: self.copy(source.bits), value: self.copy(source.value), ..*source };
        let Some(var) = netlist.owners.of_undelayed(&write) else {
            // An effect happens at each edge. So does a delayed write, whose readers the scheduler wakes.
            self.wake_always(self.block, wakes);
            return actions.push(write.into());
        };
        write.timing = if netlist.watched[var.index()] { Timing::Logged } else { Timing::Silent };
        let change = self.change_by(&write, self.plan.twin);
        let readers = self.readers_of(&write);
        // A write of what a word holds may be left out, unless it undoes another.
        let is_alone = self.is_writing_once && !netlist.contested[var.index()];
        if is_alone && self.is_seldom(change.moments) {
            let again = self.graph.word(Slot::Scratch(self.plan.again), 1);
            let cause = either(&mut self.graph, change.flipped, again);
            return actions.extend(self.if_changed(write, cause, change, readers));
        }
        actions.push(write.into());
        self.wake(change, readers, actions, wakes);
    }

    fn change_by(&mut self, write: &Write, offset: u32) -> Change {
        let moments = self.plan.readers.changes_of_word(words_of(write.target).start);
        Change { flipped: self.flipped(write), moments, offset, may_assume: false }
    }

    fn readers_of(&self, write: &Write) -> impl Iterator<Item = Reader> + use<'a> {
        let bits = self.graph.possible(write.bits);
        self.plan.readers.of_words(words_of(write.target)).filter(move |reader| reader.bits & bits != 0)
    }

    /// The bits that a write may change.
    fn flipped(&mut self, write: &Write) -> NodeId {
        let graph = &mut self.graph;
        let Target::Word(slot) = write.target else { return write.bits };
        let old = graph.word(slot, graph.width(write.value));
        let old = graph.binary(Op::And, old, write.bits);
        graph.binary(Op::Xor, old, write.value)
    }

    /// Whether a reader runs so often anyway that to wake it at those times too costs less than a test.
    fn is_cheap(&self, reader: Reader, moments: Moments) -> bool {
        let blocks = &self.plan.blocks;
        self.plan.activity.is_measured()
            && blocks[reader.block].growth(moments, 0.0) < COMPARISON * blocks[self.block].wakes.rate()
    }

    /// The flags of the readers, each under a test of the bits that it reads.
    fn tests(&mut self, change: &Change, readers: impl Iterator<Item = Reader>) -> Wakes {
        let mut tests = Wakes::new();
        for reader in readers {
            let flag = self.plan.flags[reader.block];
            let bits = if self.is_cheap(reader, change.moments) { u64::MAX } else { reader.bits };
            let condition = self.graph.with(Op::And, change.flipped, bits);
            *tests.entry(flag.word + change.offset).or_default().entry(condition).or_default() |= 1 << flag.bit;
        }
        tests
    }

    fn wake(
        &mut self,
        change: Change,
        readers: impl Iterator<Item = Reader>,
        actions: &mut Vec<Action>,
        wakes: &mut Wakes,
    ) {
        let plan = self.plan;
        let runs = plan.blocks[self.block].wakes;
        let is_assumed = |&it: &Reader| change.may_assume && it.block != plan.edges && self.is_cheap(it, runs);
        let (assumed, tested): (Vec<Reader>, Vec<Reader>) = readers.partition(is_assumed);
        assumed.into_iter().for_each(|reader| self.wake_always(reader.block, wakes));
        let mut tests = self.tests(&change, tested.into_iter());
        // One branch is cheaper than setting no flags in many words.
        if tests.values().map(BTreeMap::len).sum::<usize>() > MAX_TESTS {
            self.assume(change.flipped, &mut tests);
            let mut arm = Vec::new();
            self.set_flags(tests, &mut arm);
            let changed = is_nonzero(&mut self.graph, change.flipped);
            return actions.extend(when(&self.graph, changed, arm));
        }
        for (word, conditions) in tests {
            for (condition, bits) in conditions {
                *wakes.entry(word).or_default().entry(condition).or_default() |= bits;
            }
        }
    }

    fn wake_always(&mut self, block: usize, wakes: &mut Wakes) {
        let flag = self.plan.flags[block];
        *wakes.entry(flag.word).or_default().entry(self.graph.flag(true)).or_default() |= 1 << flag.bit;
    }

    fn set_flags(&mut self, wakes: Wakes, actions: &mut Vec<Action>) {
        let graph = &mut self.graph;
        for (word, conditions) in wakes {
            let certain = conditions.get(&graph.flag(true)).copied().unwrap_or(0);
            // The values that set the same flags are tested together.
            let mut causes: BTreeMap<u64, NodeId> = BTreeMap::new();
            for (value, bits) in conditions.into_iter().filter(|(_, bits)| bits & !certain != 0) {
                causes.entry(bits & !certain).and_modify(|any| *any = either(graph, *any, value)).or_insert(value);
            }
            let mut set = graph.constant(certain, FLAGS_PER_WORD);
            for (bits, cause) in causes {
                let is_set = is_nonzero(graph, cause);
                let is_set = graph.resize(is_set, FLAGS_PER_WORD);
                let bits = graph.with(Op::Mul, is_set, bits);
                set = graph.binary(Op::Or, set, bits);
            }
            if graph.possible(set) != 0 {
                let target = Target::Word(Slot::Scratch(word));
                actions.push(Write { target, bits: set, value: set, timing: Timing::Now }.into());
            }
        }
    }
}

fn either(graph: &mut Graph, a: NodeId, b: NodeId) -> NodeId {
    let width = graph.width(a).max(graph.width(b));
    let [a, b] = [a, b].map(|value| graph.resize(value, width));
    graph.binary(Op::Or, a, b)
}

fn is_nonzero(graph: &mut Graph, value: NodeId) -> NodeId {
    match (graph[value].op, &graph[value].operands[..]) {
        _ if graph.width(value) == 1 => value,
        (Op::Xor, &[a, b]) => graph.differs(a, b),
        _ => {
            let is_zero = graph.with(Op::Equal, value, 0);
            graph.not(is_zero)
        }
    }
}
