//! The compiled part of a design, as dataflow from its state to the writes of each edge.

use fud3_sim_ir::{Design, Edge, Layout, ProcessId, Type, VarId};
use fud3_sim_passes::bench::Bench;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::action::{self, Action, Write};
use crate::bench::CompiledBench;
use crate::graph::{Graph, NodeId, Op, Rewriter, Slot};
use crate::kernel::Timing;
use crate::link::{Drivers, Linker};
use crate::liveness::Liveness;
use crate::lower::{CallSite, Context, EffectSite, Lowered};
use crate::partition::{Owners, Partition};
use crate::refusal::Refusal;
use crate::scratch::Scratch;
use crate::{Optimizations, delay};

pub struct Netlist {
    pub(crate) graph: Graph,
    pub(crate) logic: Logic,
    pub(crate) owners: Owners,
    /// For each variable, whether an interpreted process must hear of its changes.
    pub(crate) watched: Vec<bool>,
    /// For each variable, whether something else may write it between an edge and its commit.
    pub(crate) contested: Vec<bool>,
    pub(crate) optimizations: Optimizations,
    pub(crate) scratch: Scratch,
    pub(crate) state_words: usize,
    delay: u64,
    processes: Vec<ProcessId>,
    refused: Vec<(ProcessId, Refusal)>,
    pub(crate) effects: Vec<EffectSite>,
    pub(crate) calls: Vec<CallSite>,
    pub(crate) bench: Option<CompiledBench>,
}

/// The roots of a netlist's graph.
pub(crate) struct Logic {
    pub signals: Vec<Signal>,
    pub clocked: Vec<Clocked>,
    pub outputs: Vec<Output>,
    pub pulses: Vec<Pulse>,
    /// Whether a combinational process reaches a failure.
    pub failing: NodeId,
}

/// A bit whose edges trigger something.
#[derive(Clone, Copy)]
pub(crate) struct Signal {
    pub value: NodeId,
    /// Holds the value that it had when it was last looked at.
    pub seen: Slot,
}

/// A bit that triggers something, and that a thread may set and reset before a kernel looks at it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pulse {
    pub word: u32,
    pub bit: u32,
    /// The scratch word that tells the trigger kernel of a pulse.
    pub flag: u32,
}

pub(crate) struct Clocked {
    /// The flags of the pulses that trigger it.
    pub pulses: Vec<u32>,
    /// Each is an edge, the index of its signal, and a guard.
    pub triggers: Vec<(Edge, usize, NodeId)>,
    pub actions: Vec<Action>,
}

/// A combinational word that has to be stored.
#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub word: u32,
    pub bits: u64,
    pub value: NodeId,
    /// A latch: its value depends on what is stored.
    pub holds: bool,
}

impl Output {
    /// The write that stores it, in the graph that `view` copies to.
    pub fn write(&self, graph: &mut Graph, view: &mut Rewriter) -> Write {
        let value = view.copy(graph, self.value);
        Write::part(graph, Slot::State(self.word), value, self.bits)
    }
}

/// Words are numbered in 32 bits, of which an engine may use the top two as marks. A clock loop adds some.
const MAX_STATE_WORDS: usize = (1 << 30) - (1 << 24);

impl Netlist {
    /// With `waves`, every named signal holds its value whenever logic has settled.
    pub fn new(design: &Design, layout: &Layout, waves: bool, optimizations: Optimizations) -> Self {
        let mut context = Context::new(design, layout, optimizations);
        let mut partition = Partition::new(design, layout, waves);
        for id in (0..design.processes.len() as u32).map(ProcessId) {
            let lowered = match layout.words() {
                MAX_STATE_WORDS.. => Err(Refusal::Other("is part of a design with too much state")),
                _ => context.lower(id),
            };
            match lowered {
                Ok(lowered) => drop(partition.compiled.insert(id, lowered)),
                Err(reason) => partition.interpret(id, reason),
            }
        }
        let Context { mut graph, mut scratch, delay, .. } = context;
        let mut logic = link_without_loops(&mut partition, &mut graph, &mut scratch);
        if optimizations.dead_state {
            Liveness::new(&graph, &logic, &partition).prune(&mut logic);
        }
        if optimizations.words {
            graph = logic.copied(&graph, true);
        }
        let compact = logic.copied(&graph, false);
        let delays = |clocked: &Clocked| !delay::targets(&clocked.actions, &partition.owners).is_empty();
        Self {
            delay: if logic.clocked.iter().any(delays) { delay } else { 0 },
            graph: compact,
            logic,
            watched: partition.interest.iter().map(|interest| interest.watched).collect(),
            contested: partition.interest.iter().map(|interest| interest.written || waves).collect(),
            optimizations,
            scratch,
            state_words: layout.words(),
            processes: partition.compiled.keys().copied().collect(),
            calls: partition.compiled.values().flat_map(|process| process.calls.clone()).collect(),
            effects: partition.compiled.into_values().flat_map(|process| process.effects).collect(),
            refused: partition.refused,
            owners: partition.owners,
            bench: None,
        }
    }

    /// The processes that it stands for.
    pub fn processes(&self) -> &[ProcessId] {
        &self.processes
    }

    /// The combinational and clocked processes that it leaves to the interpreter, each with the reason.
    pub fn refused(&self) -> impl Iterator<Item = (ProcessId, Refusal)> {
        self.refused.iter().copied()
    }

    /// The ticks by which its [delayed](Timing::Delayed) writes follow their edge, or 0 if it has none.
    pub fn delay(&self) -> u64 {
        self.delay
    }

    /// In the order in which they are to be run.
    pub fn effects(&self) -> &[EffectSite] {
        &self.effects
    }

    pub fn calls(&self) -> &[CallSite] {
        &self.calls
    }

    pub fn pulses(&self) -> &[Pulse] {
        &self.logic.pulses
    }

    /// What its clock loop needs of the scheduler, if it has one.
    pub fn bench(&self) -> Option<&Bench> {
        self.bench.as_ref().map(|bench| &bench.words)
    }

    /// For each process in that loop, the first thing in it that the loop stops for, other than a wait or an end.
    pub fn side_exits(&self) -> &[(ProcessId, Refusal)] {
        self.bench.as_ref().map_or(&[], |bench| &bench.lowered.refusals)
    }

    /// The scratch words of an [`Op::Call`] that takes a seed and two bounds, and draws a number as `$urandom_range`.
    pub fn draw(&self) -> Option<u32> {
        self.bench.as_ref()?.lowered.draw
    }

    /// Of the design's variables, and of those that its clock loop adds.
    pub fn layout(&self) -> &Layout {
        &self.owners.0
    }

    /// The name and the type of a variable that its clock loop has added.
    pub fn added_var(&self, var: VarId) -> Option<(String, &Type)> {
        let vars = &self.bench.as_ref()?.vars;
        vars.name_of(var).zip(vars.type_of(var))
    }

    /// How many values it computes.
    pub fn size(&self) -> usize {
        self.graph.len()
    }

    /// The variables that it reads, or that an edge writes. Sorted.
    pub fn inputs(&self) -> Vec<VarId> {
        let mut vars = self.owners.read_by(&self.graph, self.graph.ids());
        vars.extend(self.registers());
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    /// The variables whose changes must be made known.
    pub fn watched(&self) -> impl Iterator<Item = VarId> {
        (0..).zip(&self.watched).filter_map(|(var, &watched)| watched.then_some(VarId(var)))
    }

    pub(crate) fn is_watched(&self, word: u32) -> bool {
        self.watched[self.owners.of(word).index()]
    }

    /// The variables that an edge can write, and whose changes must be made known.
    pub fn watched_registers(&self) -> Vec<VarId> {
        let mut vars = self.registers();
        if let Some(bench) = &self.bench {
            action::for_each_write(&bench.lowered.actions, &mut |it, _| vars.extend(self.owners.of_target(it.target)));
        }
        vars.retain(|var| self.watched[var.index()]);
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    /// The variables that an edge can write.
    pub fn registers(&self) -> Vec<VarId> {
        let mut vars = Vec::new();
        for clocked in &self.logic.clocked {
            action::for_each_write(&clocked.actions, &mut |write, _| vars.extend(self.owners.of_target(write.target)));
        }
        vars.sort_unstable();
        vars.dedup();
        vars
    }
}

/// A loop between words is tried again between bits. One that remains has to iterate, so one of its processes
/// goes to the interpreter.
fn link_without_loops(partition: &mut Partition, graph: &mut Graph, scratch: &mut Scratch) -> Logic {
    let mut bitwise = FxHashSet::default();
    loop {
        let drivers = partition.resolve_conflicts(graph);
        if partition.resolve_glitches() {
            continue;
        }
        let mut logic = gather(partition, &drivers, graph, scratch);
        let mut linker = Linker::new(&drivers, &bitwise);
        logic.translate(graph, &mut |graph, id| linker.link(graph, id));
        // A loop that nothing reads must fail too, if it never settles.
        linker.link_the_rest(graph);
        let loops = linker.loops;
        if loops.is_empty() && !partition.resolve_early_effects(graph, &logic) {
            return logic;
        }
        for links in &loops {
            let unbroken = links.iter().all(|(id, _)| bitwise.contains(id) && partition.compiled.contains_key(id));
            if unbroken {
                let (process, word) = links[0];
                partition.interpret(process, Refusal::Loop(partition.owners.of(word)));
            }
        }
        bitwise.extend(loops.into_iter().flatten().map(|(process, _)| process));
    }
}

/// The roots, before linking.
fn gather(partition: &Partition, drivers: &Drivers, graph: &mut Graph, scratch: &mut Scratch) -> Logic {
    let mut outputs = Vec::new();
    for (&word, drivers) in drivers {
        let observed = partition.is_observed(partition.owners.of(word));
        for (_, driver) in drivers.iter().filter(|(_, driver)| observed || driver.holds) {
            let width = graph.width(driver.value);
            let bits = driver.bits;
            let holds = driver.holds;
            let net = graph.add(Op::Net(word), width, &[]);
            let value = Write::part(graph, Slot::State(word), net, bits).value;
            outputs.push(Output { word, bits, value, holds });
        }
    }
    outputs.sort_unstable_by_key(|output| (output.word, output.bits));
    outputs.dedup_by(|high, low| {
        let joins = (high.word, high.holds) == (low.word, low.holds);
        if joins {
            low.bits |= high.bits;
            let net = graph.add(Op::Net(low.word), graph.width(low.value), &[]);
            low.value = Write::part(graph, Slot::State(low.word), net, low.bits).value;
        }
        joins
    });

    let failing = graph.any(partition.compiled.values().map(|process| process.failing));
    let mut logic = Logic { signals: Vec::new(), clocked: Vec::new(), outputs, pulses: Vec::new(), failing };
    let mut numbers = FxHashMap::default();
    let mut flags = FxHashMap::default();
    for (&id, process) in partition.compiled.iter().filter(|(_, process)| !process.triggers.is_empty()) {
        let mut number = |value| {
            *numbers.entry(value).or_insert_with(|| {
                logic.signals.push(Signal { value, seen: Slot::Scratch(scratch.allocate(1)) });
                logic.signals.len() - 1
            })
        };
        let triggers = process.triggers.iter().map(|sense| (sense.edge, number(sense.signal), sense.guard)).collect();
        let flag = |(word, bit)| {
            *flags.entry((word, bit)).or_insert_with(|| {
                let flag = scratch.allocate(1);
                logic.pulses.push(Pulse { word, bit, flag });
                flag
            })
        };
        let pulses = partition.pulsed_bits(id).into_iter().map(flag).collect();
        logic.clocked.push(Clocked { triggers, pulses, actions: edge_actions(process, graph) });
    }
    logic
}

/// What a clocked process leaves in the variables of its blocking assignments is written like the rest.
fn edge_actions(process: &Lowered, graph: &mut Graph) -> Vec<Action> {
    let kept = process.drivers.iter().map(|driver| {
        Action::Write(Write {
            timing: Timing::Logged,
            ..Write::part(graph, Slot::State(driver.word), driver.value, driver.bits)
        })
    });
    process.actions.iter().cloned().chain(kept).collect()
}

impl Logic {
    /// Moves the roots to a graph that has only what they use.
    fn copied(&mut self, graph: &Graph, vectorizes: bool) -> Graph {
        let mut copy = graph.sibling();
        let mut rewriter = Rewriter::new(graph, FxHashMap::default()).vectorizing(vectorizes);
        self.translate(&mut copy, &mut |copy, id| rewriter.copy(copy, id));
        copy
    }

    /// Replaces every root, and merges the signals that turn out to be the same.
    fn translate(&mut self, graph: &mut Graph, copy: &mut impl FnMut(&mut Graph, NodeId) -> NodeId) {
        let mut numbers = FxHashMap::default();
        let mut signals = Vec::new();
        for clocked in &mut self.clocked {
            for (_, number, guard) in &mut clocked.triggers {
                let Signal { value, seen } = self.signals[*number];
                let value = copy(graph, value);
                *number = *numbers.entry(value).or_insert_with(|| {
                    signals.push(Signal { value, seen });
                    signals.len() - 1
                });
                *guard = copy(graph, *guard);
            }
            clocked.actions = action::translate(&clocked.actions, graph, copy);
        }
        self.signals = signals;
        self.outputs.iter_mut().for_each(|output| output.value = copy(graph, output.value));
        self.failing = copy(graph, self.failing);
    }
}
