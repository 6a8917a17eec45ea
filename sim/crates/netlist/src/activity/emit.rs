//! Gives each block a flag and each shared value a word, and joins the blocks into kernels.

mod body;

use std::ops::Range;

use fud3_sim_ir::VarId;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::body::Body;
use super::cut::{Block, Cut, Phase, base};
use super::profile::Activity;
use super::readers::Readers;
use super::updates::words_of;
use super::{Blocks, FLAGS_PER_WORD, Flags};
use crate::action;
use crate::graph::{NodeId, Op, Slot, mask};
use crate::kernel::{Address, Kernel, Operand, Source, Step, Store, Temp, Timing};
use crate::netlist::{Netlist, Output};
use crate::schedule;
use crate::scratch::Scratch;

/// The code of a block that runs at a smaller share of all edges lies apart, so that the rest is dense.
const COLD: f32 = 0.03;

/// A word of the scratch, and the bit in it.
#[derive(Clone, Copy)]
struct Flag {
    word: u32,
    bit: u32,
}

/// What a block stores beside its shared values.
#[derive(Clone, Copy)]
enum Result {
    Output(Output),
    Failing,
}

/// All that a block must know of the others.
struct Plan<'a> {
    netlist: &'a Netlist,
    activity: &'a Activity,
    blocks: Vec<Block>,
    /// The block that looks for edges.
    edges: usize,
    /// By node: its block.
    homes: Vec<usize>,
    /// By block.
    results: Vec<Vec<Result>>,
    flags: Vec<Flag>,
    twin: u32,
    readers: Readers,
    /// Where each value is kept that another block reads.
    kept: FxHashMap<NodeId, Slot>,
    /// The scratch words that say whether each domain has an edge, and after them whether any has.
    fired: Range<u32>,
    /// As [`Flags::again`].
    again: u32,
}

pub(super) fn emit(netlist: &Netlist, activity: &Activity, Cut { blocks, domains }: Cut) -> Blocks {
    let mut scratch = netlist.scratch.clone();
    let mut plan = Plan::new(netlist, activity, blocks);
    plan.find_readers();
    plan.allocate(&mut scratch, domains.len() as u32);

    let body = |block: usize| match block == plan.edges {
        true => Body::new(&plan, block).edges(&domains),
        false => Body::new(&plan, block).work(),
    };
    let bodies: Vec<(Vec<Step>, u32)> = (0..plan.blocks.len()).into_par_iter().map(body).collect();
    let mut joiner = Joiner { plan: &plan, bodies: bodies.into_iter(), next: 0, temps: 0 };
    let settle = joiner.phase(Phase::Settle);
    let mut trigger = joiner.take();
    let mut fired = joiner.phase(Phase::Sample);
    for (domain, word) in plan.fired.clone().enumerate().take(domains.len()) {
        fired.push(when_set(word, joiner.phase(Phase::Update(domain))));
    }
    while joiner.next < plan.blocks.len() {
        fired.extend(joiner.take());
    }
    trigger.push(when_set(plan.fired.end - 1, fired));

    let mut kernel = |steps| Kernel {
        parts: schedule::split(steps, &mut scratch),
        state_words: netlist.state_words,
        scratch_words: scratch.words,
    };
    Blocks { settle: kernel(settle), trigger: kernel(trigger), flags: plan.flags() }
}

impl<'a> Plan<'a> {
    fn new(netlist: &'a Netlist, activity: &'a Activity, mut blocks: Vec<Block>) -> Self {
        let graph = &netlist.graph;
        // One block stores the results that are only copies of registers.
        let copier = blocks.partition_point(|block| block.phase == Phase::Settle);
        blocks.splice(copier..copier, [Block::new(Phase::Settle), Block::new(Phase::Edges)]);
        let mut homes = vec![copier; graph.len()];
        for (n, block) in blocks.iter().enumerate() {
            block.nodes.iter().for_each(|id| homes[id.index()] = n);
        }
        let mut results = vec![Vec::new(); blocks.len()];
        let home = |id| homes[base(graph, id).index()];
        netlist.logic.outputs.iter().for_each(|&output| results[home(output.value)].push(Result::Output(output)));
        results[home(netlist.logic.failing)].push(Result::Failing);
        Self {
            netlist,
            activity,
            blocks,
            edges: copier + 1,
            homes,
            results,
            flags: Vec::new(),
            twin: 0,
            readers: Readers::default(),
            kept: FxHashMap::default(),
            fired: 0..0,
            again: 0,
        }
    }

    fn find_readers(&mut self) {
        let Netlist { graph, logic, .. } = self.netlist;
        for (n, block) in self.blocks.iter().enumerate() {
            let mut operands: Vec<NodeId> = block.nodes.iter().flat_map(|&id| &graph[id].operands).copied().collect();
            for (_, actions) in block.updates.iter().flat_map(|update| &update.parts) {
                operands.extend(action::roots(actions));
            }
            operands.extend(self.results[n].iter().map(|result| match result {
                Result::Output(output) => output.value,
                Result::Failing => logic.failing,
            }));
            if n == self.edges {
                operands.extend(logic.signals.iter().map(|signal| signal.value));
                operands.extend(logic.clocked.iter().flat_map(|it| &it.triggers).map(|&(.., guard)| guard));
            }
            operands.into_iter().for_each(|operand| self.readers.add(graph, self.activity, &self.homes, n, operand));
            for &id in &block.nodes {
                if let Op::Read(memory) = graph[id].op {
                    self.readers.add_memory(n, memory);
                }
            }
        }
    }

    fn allocate(&mut self, scratch: &mut Scratch, domains: u32) {
        // The engine looks at the words of the first two phases, so no other shares them.
        let mut flag = Flag { word: 0, bit: FLAGS_PER_WORD };
        for n in 0..self.blocks.len() {
            if flag.bit == FLAGS_PER_WORD || n == self.edges || n == self.edges + 1 {
                flag = Flag { word: scratch.allocate(1), bit: 0 };
            }
            self.flags.push(flag);
            flag.bit += 1;
        }
        self.twin = scratch.words - self.flags[0].word;
        scratch.allocate(self.twin);
        self.again = scratch.allocate(1);
        self.fired = scratch.allocate(domains + 1)..scratch.words;

        // An output that is stored anyway needs no second word.
        let netlist = self.netlist;
        for output in netlist.logic.outputs.iter().filter(|it| !it.holds && !netlist.is_watched(it.word)) {
            if output.bits == mask(netlist.graph.width(output.value)) && !self.readers.of_node(output.value).is_empty()
            {
                self.kept.insert(output.value, Slot::State(output.word));
            }
        }
        for &id in self.blocks.iter().flat_map(|block| &block.nodes) {
            if !self.readers.of_node(id).is_empty() {
                self.kept.entry(id).or_insert_with(|| Slot::Scratch(scratch.allocate(1)));
            }
        }
    }

    fn flags(&self) -> Flags {
        let owners = &self.netlist.owners;
        let mut wakes: Vec<(VarId, usize)> = self.readers.all().map(|(word, it)| (owners.of(word), it.block)).collect();
        // An update must write again what something else has overwritten.
        for (n, block) in self.blocks.iter().enumerate() {
            for (_, actions) in block.updates.iter().flat_map(|update| &update.parts) {
                action::for_each_write(actions, &mut |write, _| {
                    wakes.extend(words_of(write.target).next().map(|word| (owners.of(word), n)));
                });
            }
        }
        wakes.sort_unstable();
        let same_word =
            |a: &(VarId, usize), b: &(VarId, usize)| a.0 == b.0 && self.flags[a.1].word == self.flags[b.1].word;
        let entry = |wakes: &[(VarId, usize)]| {
            let bits = wakes.iter().fold(0, |bits, &(_, block)| bits | 1 << self.flags[block].bit);
            (wakes[0].0, self.flags[wakes[0].1].word, bits)
        };
        let words = self.flags.chunk_by(|a, b| a.word == b.word);
        let edges = self.flags[self.edges].word;
        Flags {
            all: words.map(|flags| (flags[0].word, mask(flags.len() as u32) as u32)).collect(),
            settle: self.flags[0].word..edges,
            edges,
            twin: self.twin,
            again: self.again,
            of_var: wakes.chunk_by(same_word).map(entry).collect(),
        }
    }
}

/// Takes the bodies in order, and puts each under its flag.
struct Joiner<'a> {
    plan: &'a Plan<'a>,
    /// Each with the number of its temporaries.
    bodies: std::vec::IntoIter<(Vec<Step>, u32)>,
    next: usize,
    temps: u32,
}

impl Joiner<'_> {
    fn take(&mut self) -> Vec<Step> {
        let (mut steps, temps) = self.bodies.next().expect("each block has a body");
        steps.iter_mut().for_each(|step| step.renumber(self.temps));
        self.temps += temps;
        self.next += 1;
        steps
    }

    /// One test passes over all the blocks of a word.
    fn phase(&mut self, phase: Phase) -> Vec<Step> {
        let plan = self.plan;
        let count = plan.blocks[self.next..].iter().take_while(|block| block.phase == phase).count();
        let mut steps = Vec::new();
        for flags in plan.flags[self.next..][..count].chunk_by(|a, b| a.word == b.word) {
            let word = flags[0].word;
            let mut blocks = Vec::new();
            for flag in flags {
                let bits = Operand::constant(1 << flag.bit, FLAGS_PER_WORD);
                let value = Operand::constant(0, FLAGS_PER_WORD);
                let clear = Store { address: Address::Word(Slot::Scratch(word)), bits, value, timing: Timing::Now };
                let is_cold = plan.activity.is_measured() && plan.blocks[self.next].wakes.rate() < COLD;
                let body =
                    is_cold.then_some(Step::Cold).into_iter().chain([Step::Store(clear)]).chain(self.take()).collect();
                blocks.extend(self.when_any(word, 1 << flag.bit, body));
            }
            match flags.len() {
                1 | 2 => steps.extend(blocks),
                count => steps.extend(self.when_any(word, mask(count as u32) << flags[0].bit, blocks)),
            }
        }
        steps
    }

    fn when_any(&mut self, word: u32, bits: u64, steps: Vec<Step>) -> [Step; 2] {
        let width = FLAGS_PER_WORD;
        let temp = Temp(self.temps);
        self.temps += 1;
        let flags = Operand { width, source: Source::Word(Slot::Scratch(word)) };
        let test = Step::Let { temp, width, op: Op::And, operands: vec![flags, Operand::constant(bits, width)] };
        [test, Step::Branch(Operand::temp(temp, width), vec![Vec::new(), steps])]
    }
}

fn when_set(word: u32, steps: Vec<Step>) -> Step {
    Step::Branch(Operand { width: 1, source: Source::Word(Slot::Scratch(word)) }, vec![Vec::new(), steps])
}
