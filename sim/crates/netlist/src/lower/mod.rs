//! Runs a combinational or clocked process symbolically, which turns its statements into dataflow.

mod bench;
mod call;
mod effect;
mod expr;
mod logic;
mod place;
mod queue;
mod random;
mod stmt;

use fud3_sim_ir::{
    Design, Edge, Label, Layout, Node, Plane, ProcessId, ProcessKind, Stmt, Trigger, Type, Usage, VarId,
};
use rustc_hash::FxHashMap;

pub(crate) use bench::LoweredBench;
pub use call::CallSite;
pub use effect::EffectSite;

use crate::Optimizations;
use crate::action::Action;
use crate::bench::Vars;
use crate::cells::{Cell, Cells};
use crate::graph::{Graph, NodeId, Pending, Slot};
use crate::refusal::Refusal;
use crate::scratch::Scratch;

type Lower<T> = Result<T, Refusal>;

/// What one process does. It reads static variables as [`Op::Net`](crate::Op::Net).
pub(crate) struct Lowered {
    /// Empty for a combinational process.
    pub triggers: Vec<Sense>,
    /// The results of its blocking assignments.
    pub drivers: Vec<Driver>,
    /// The bits of each word that it reads before it has assigned them.
    pub inputs: FxHashMap<u32, u64>,
    /// The arrays that it reads by a computed index.
    pub memories: Vec<VarId>,
    /// Its non-blocking assignments and its effects.
    pub actions: Vec<Action>,
    pub effects: Vec<EffectSite>,
    pub calls: Vec<CallSite>,
    /// Whether a combinational process reports a failure.
    pub failing: NodeId,
}

#[derive(Clone, Copy)]
pub(crate) struct Sense {
    pub edge: Edge,
    pub signal: NodeId,
    pub guard: NodeId,
}

#[derive(Clone, Copy)]
pub(crate) struct Driver {
    pub word: u32,
    pub bits: u64,
    /// The whole word. Bits that a path leaves unassigned come from its [`Op::Word`](crate::Op::Word).
    pub value: NodeId,
    /// Whether some path leaves one of `bits` unassigned.
    pub holds: bool,
}

/// What the lowering of every process shares.
pub(crate) struct Context<'a> {
    pub design: &'a Design,
    pub layout: &'a Layout,
    /// For each variable, whether a combinational process writes it. Such an array is wires, not a memory.
    pub combinational: Vec<bool>,
    /// The ticks that a non-blocking assignment may wait, if it waits at all.
    pub delay: u64,
    /// Whether a `case` becomes one pick instead of a chain of comparisons.
    pub switches: bool,
    /// Whether a process may call C.
    pub calls: bool,
    /// What a test bench has beside the design's variables, if this is one.
    pub bench: Option<&'a Vars>,
    pub graph: Graph,
    pub scratch: Scratch,
}

const TOO_LONG: Refusal = Refusal::Other("is too long when unrolled");
const TOO_DEEP: Refusal = Refusal::Other("has a recursion whose depth depends on data");

/// Unrolling stops here, far past any loop that is meant to be hardware.
const MAX_STATEMENTS: u32 = 200_000;
const MAX_NODES: usize = 500_000;
/// Calls, and loop rounds that depend on data.
const MAX_NESTING: u32 = 1024;

/// In a test bench, where more is a side exit.
const MAX_BENCH_NESTING: u32 = 40;

/// The local cell that says whether a failure has been reached, or in a test bench a side exit.
const FAILED: Cell = Cell::Local(0);

struct Lowering<'a, 'b> {
    cx: &'b mut Context<'a>,
    process: ProcessId,
    clocked: bool,
    /// Whether it must give its final values in one run. A lone assignment may feed some of its bits from others.
    settles_at_once: bool,
    cells: Cells,
    /// The first cell of each local of the running process or routine.
    frame: Vec<u32>,
    next_local: u32,
    /// The enclosing blocks, outermost first, with the cell that says whether each is being left. The first,
    /// with no label, is the process.
    blocks: Vec<(Option<Label>, Cell)>,
    inputs: FxHashMap<u32, u64>,
    memories: Vec<VarId>,
    written: FxHashMap<u32, u64>,
    actions: Vec<Action>,
    effects: Vec<EffectSite>,
    calls: Vec<CallSite>,
    /// The branches around the present statement.
    turns: Vec<call::Turn>,
    /// Of a test bench, as in [`LoweredBench`].
    stores: Vec<Pending>,
    draw: Option<u32>,
    refusals: Vec<(ProcessId, Refusal)>,
    statements_left: u32,
    node_limit: usize,
    nesting: u32,
}

impl<'a> Context<'a> {
    pub fn new(design: &'a Design, layout: &'a Layout, optimizations: Optimizations) -> Self {
        let mut combinational = vec![false; design.vars.len()];
        for process in design.processes.iter().filter(|process| process.kind == ProcessKind::Comb) {
            Usage::of_process(design, process).writes.iter().for_each(|var| combinational[var.index()] = true);
        }
        Self {
            design,
            layout,
            combinational,
            delay: if optimizations.delays { crate::delay::most_common(design) } else { 0 },
            switches: optimizations.switches,
            calls: optimizations.calls,
            bench: None,
            graph: Graph::new(optimizations.simplify),
            scratch: Scratch::default(),
        }
    }

    pub fn lower(&mut self, id: ProcessId) -> Result<Lowered, Refusal> {
        let process = &self.design.processes[id.index()];
        let triggers: &[Trigger] = match &process.kind {
            ProcessKind::Comb => &[],
            ProcessKind::Clocked(triggers) if !triggers.is_empty() => triggers,
            ProcessKind::Level(_) => return Err(Refusal::Other("has kept its list, since the pass `logic` is off")),
            ProcessKind::Clocked(_) => return Err(Refusal::Other("waits for nothing, and so never runs")),
            _ => return Err(Refusal::Other("is not combinational or clocked")),
        };
        let mut lowering = Lowering::new(self, id, !triggers.is_empty());
        let triggers = triggers.iter().map(|trigger| lowering.senses(trigger)).collect::<Lower<Vec<_>>>()?.concat();
        lowering.frame = lowering.allocate(&process.locals)?;
        lowering.block(None, &process.body)?;
        Ok(lowering.finish(triggers))
    }
}

impl<'a, 'b> Lowering<'a, 'b> {
    fn new(cx: &'b mut Context<'a>, process: ProcessId, clocked: bool) -> Self {
        let mut cells = Cells::default();
        cells.declare(FAILED, cx.graph.flag(false));
        let lone = !clocked && matches!(cx.design.processes[process.index()].body[..], [Stmt::Assign(..)]);
        Self {
            settles_at_once: !clocked && !lone,
            node_limit: cx.graph.len() + MAX_NODES,
            cx,
            process,
            clocked,
            cells,
            frame: Vec::new(),
            next_local: 1,
            blocks: Vec::new(),
            inputs: FxHashMap::default(),
            memories: Vec::new(),
            written: FxHashMap::default(),
            actions: Vec::new(),
            effects: Vec::new(),
            calls: Vec::new(),
            turns: Vec::new(),
            stores: Vec::new(),
            draw: None,
            refusals: Vec::new(),
            statements_left: MAX_STATEMENTS,
            nesting: 0,
        }
    }

    fn senses(&mut self, trigger: &Trigger) -> Lower<Vec<Sense>> {
        if trigger.value.width() != 1 {
            let reads = Usage::of(self.cx.design, [Node::Expr(&trigger.value)]).reads;
            return Err(reads
                .first()
                .map_or(Refusal::Other("waits for a wide constant"), |&var| Refusal::WideTrigger(var)));
        }
        let guard = match &trigger.guard {
            Some(guard) => self.condition(guard)?,
            None => self.cx.graph.flag(true),
        };
        let sense = |edge, signal| Sense { edge, signal, guard };
        if !trigger.value.ty.is_logic() {
            return Ok(vec![sense(trigger.edge, self.condition(&trigger.value)?)]);
        }
        let bit = self.planes(&trigger.value)?;
        let graph = &mut self.cx.graph;
        // Both follow the bit's value while it is known, and are then one signal.
        let is_high = graph.plane(Plane::Ones, &bit)[0];
        let is_low = graph.low_bits(&bit)[0];
        let is_not_low = graph.not(is_low);
        Ok(match trigger.edge {
            Edge::Change => vec![sense(Edge::Change, bit.value[0]), sense(Edge::Change, bit.known[0])],
            edge => vec![sense(edge, is_high), sense(edge, is_not_low)],
        })
    }

    /// Cells for a frame. Locals that are not made of bits get none, and are refused when they are used.
    fn allocate(&mut self, locals: &[Type]) -> Lower<Vec<u32>> {
        let first = |ty: &Type| {
            let end = u32::try_from(ty.words().unwrap_or(0)).ok().and_then(|words| self.next_local.checked_add(words));
            let end = end.filter(|&end| end < u32::MAX / 2).ok_or(Refusal::Other("has too many locals"))?;
            Ok(std::mem::replace(&mut self.next_local, end))
        };
        locals.iter().map(first).collect()
    }

    fn finish(self, triggers: Vec<Sense>) -> Lowered {
        let driver = |(&word, &bits): (&u32, &u64)| {
            let content = self.cells.get(Cell::Word(Slot::State(word))).expect("a written cell is declared");
            Driver { word, bits, value: content.value, holds: bits & !content.assigned != 0 }
        };
        let mut drivers: Vec<Driver> = self.written.iter().map(driver).collect();
        drivers.sort_unstable_by_key(|driver| driver.word);
        let failing = self.cells.get(FAILED).expect("declared at the start").value;
        let Self { inputs, memories, actions, effects, calls, .. } = self;
        Lowered { triggers, drivers, inputs, memories, actions, effects, calls, failing }
    }
}
