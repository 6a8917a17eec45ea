//! Cuts the graph into blocks, so that what changes at the same times runs together and the rest sleeps.
//!
//! Nodes are placed from the last to the first, each where it adds the least expected work. A new block runs before all
//! the others, and a node never goes to one that runs after a user of it, so the blocks can form no loop.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::profile::{Activity, Moments};
use super::updates::{Domain, Update, Updates};
use crate::action::Action;
use crate::graph::{Graph, NodeId, Op, deep};
use crate::netlist::Netlist;
use crate::schedule::{MIN_SKIPPED, cost};

/// Roughly in instructions: to enter a block, with a branch that is often mispredicted; to test its flag; to keep a
/// value for another block; and to log a write.
const ENTRY: f32 = 80.0;
const TEST: f32 = 0.5;
const EXPORT: f32 = 12.0;
const WRITE: f32 = 14.0;
/// How many of the latest blocks a node may join, and the most nodes that one of those may have.
const CANDIDATES: usize = 96;
const MAX_JOINED: u32 = 200;
/// A block takes in the nodes that only it uses until it has this many.
const MAX_NODES: u32 = 1000;

/// When a block runs, if its flag is set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    /// Whenever logic settles.
    Settle,
    /// Once it has settled, to look for edges.
    Edges,
    /// At each edge, before the updates.
    Sample,
    /// At each edge of the domain with this number.
    Update(usize),
    /// At each edge, for the updates that several domains share.
    Shared,
}

pub(super) struct Block {
    pub phase: Phase,
    /// When it is expected to run, and roughly how many instructions it then takes.
    pub wakes: Moments,
    pub weight: f32,
    pub nodes: Vec<NodeId>,
    pub updates: Vec<Update>,
}

pub(super) struct Cut {
    /// In the order in which they run.
    pub blocks: Vec<Block>,
    pub domains: IndexSet<Domain, FxBuildHasher>,
}

pub(super) fn cut(netlist: &Netlist, activity: &Activity, updates: Updates) -> Cut {
    let graph = &netlist.graph;
    let settled = settled_roots(netlist);
    let mut cutter = Cutter::new(graph, activity, &settled, &updates.all);
    cutter.place_updates(updates.all);
    settled.iter().for_each(|&root| cutter.uses[base(graph, root).index()].is_exported = true);
    let is_settled = graph.cone(settled);
    for phase in [Phase::Sample, Phase::Settle] {
        cutter.first_of_phase = cutter.blocks.len();
        for id in graph.ids().rev().filter(|id| is_settled[id.index()] == (phase == Phase::Settle)) {
            cutter.place_node(id, phase);
        }
    }
    let mut blocks = cutter.blocks;
    blocks.reverse();
    blocks.sort_by_key(|block| block.phase);
    blocks.iter_mut().for_each(|block| block.nodes.reverse());
    Cut { blocks, domains: updates.domains }
}

/// What must be up to date whenever logic has settled.
fn settled_roots(netlist: &Netlist) -> Vec<NodeId> {
    let logic = &netlist.logic;
    let signals = logic.signals.iter().map(|signal| signal.value);
    let guards = logic.clocked.iter().flat_map(|clocked| &clocked.triggers).map(|&(.., guard)| guard);
    logic.outputs.iter().map(|output| output.value).chain(signals).chain(guards).chain([logic.failing]).collect()
}

/// Each block takes slices for itself, so that it can sleep through changes of the other bits.
pub(super) fn base(graph: &Graph, mut id: NodeId) -> NodeId {
    while let Op::Slice(_) = graph[id].op {
        id = graph[id].operands[0];
    }
    id
}

fn is_placed(graph: &Graph, id: NodeId) -> bool {
    !matches!(graph[id].op, Op::Const(_) | Op::Word(_) | Op::Slice(_))
}

/// A node with those below it that nothing else uses.
#[derive(Clone, Copy, Default)]
struct Cone {
    wakes: Moments,
    weight: f32,
    /// The least expected work of the cones of its operands, in blocks of their own.
    below: f32,
}

/// The uses of a node that have been placed.
#[derive(Clone, Copy, Default)]
struct Uses {
    /// The first block to run that has one.
    first: Option<usize>,
    is_exported: bool,
    /// How often that block needs the node when it runs.
    need: f32,
}

struct Cutter<'a> {
    graph: &'a Graph,
    activity: &'a Activity,
    cones: Vec<Cone>,
    uses: Vec<Uses>,
    /// The last runs first.
    blocks: Vec<Block>,
    sizes: Vec<u32>,
    first_of_phase: usize,
}

impl<'a> Cutter<'a> {
    fn new(graph: &'a Graph, activity: &'a Activity, settled: &[NodeId], updates: &[Update]) -> Self {
        let parts = updates.iter().flat_map(|update| &update.parts);
        let roots = parts.flat_map(|(_, actions)| crate::action::roots(actions)).chain(settled.iter().copied());
        let cones = cones(graph, activity, roots);
        let uses = vec![Uses::default(); graph.len()];
        Self { graph, activity, cones, uses, blocks: Vec::new(), sizes: Vec::new(), first_of_phase: 0 }
    }

    fn place_updates(&mut self, mut updates: Vec<Update>) {
        updates.sort_by_key(Update::domain);
        for update in updates {
            let phase = update.domain().map_or(Phase::Shared, Phase::Update);
            if self.blocks.last().is_some_and(|block| block.phase != phase) {
                self.first_of_phase = self.blocks.len();
            }
            let mut needs = Vec::new();
            let weight = update.parts.iter().map(|(_, actions)| self.weigh(actions, 1.0, &mut needs)).sum();
            let mut wakes = if phase == Phase::Shared { Moments::ALL } else { Moments::default() };
            needs.iter().for_each(|&(id, _)| wakes |= self.activity.changes(id));
            let cost = |block: &Block| block.growth(wakes, weight);
            let block = self.cheapest(0, phase, (None, Block::new(phase).total(wakes, weight)), cost);
            self.grow(block, wakes, weight, 3);
            needs.into_iter().for_each(|(id, need)| self.add_use(id, block, need));
            self.blocks[block].updates.push(update);
        }
    }

    /// The expected work of actions that are reached so often. Adds what they read, with how often.
    fn weigh(&self, actions: &[Action], reached: f32, needs: &mut Vec<(NodeId, f32)>) -> f32 {
        let mut weight = 0.0;
        for action in actions {
            match action {
                Action::Write(write) => {
                    needs.extend(write.operands().map(|id| (id, reached)));
                    weight += reached * WRITE;
                }
                Action::Branch(selector, arms) => {
                    needs.push((*selector, reached));
                    weight += reached;
                    for (n, arm) in arms.iter().enumerate() {
                        let reached = reached * self.activity.share_of_arm(*selector, n, arms.len());
                        weight += deep(|| self.weigh(arm, reached, needs));
                    }
                }
            }
        }
        weight
    }

    fn place_node(&mut self, id: NodeId, phase: Phase) {
        let graph = self.graph;
        let uses = self.uses[id.index()];
        if !is_placed(graph, id) || uses.first.is_none() && !uses.is_exported {
            return;
        }
        let cone = self.cones[id.index()];
        let operands = &graph[id].operands[..];
        let wakes = self.activity.changes_of(operands);
        let weight = cost(graph, id) as f32;
        // Its operands may follow it into the block, or stay outside.
        let added = |block: &Block, need: f32, extra: f32| {
            let alone = block.growth(wakes, need * weight + extra) + cone.below;
            alone.min(block.growth(cone.wakes, need * cone.weight + extra))
        };

        let empty = Block::new(phase);
        let mut best = (None, added(&empty, 1.0, EXPORT) + empty.total(Moments::default(), 0.0));
        let only_user = uses.first.filter(|&user| {
            let is_in_time = phase == Phase::Sample || self.blocks[user].phase == phase;
            is_in_time && !uses.is_exported && self.sizes[user] < MAX_NODES
        });
        if let Some(user) = only_user
            && let work = added(&self.blocks[user], uses.need, 0.0)
            && work <= best.1
        {
            best = (Some(user), work);
        }
        let block = self.cheapest(uses.first.unwrap_or(0), phase, best, |block| added(block, 1.0, EXPORT));

        let is_private = only_user == Some(block);
        let need = if is_private { uses.need } else { 1.0 };
        self.grow(block, wakes, need * weight + if is_private { 0.0 } else { EXPORT }, 1);
        self.blocks[block].nodes.push(id);
        for (n, &operand) in operands.iter().enumerate() {
            self.add_use(operand, block, need * self.share_needed(id, n));
        }
    }

    /// How often a node needs one of its operands. Only enough work is put under a branch.
    fn share_needed(&self, id: NodeId, n: usize) -> f32 {
        let node = &self.graph[id];
        let operands = &node.operands[..];
        if self.cones[base(self.graph, operands[n]).index()].weight < MIN_SKIPPED as f32 {
            return 1.0;
        }
        match node.op {
            Op::Pick if n > 0 => self.activity.share_of_arm(operands[0], n - 1, operands.len() - 1),
            Op::And if node.width == 1 => self.activity.share_set(operands[1 - n]),
            Op::Or if node.width == 1 => 1.0 - self.activity.share_set(operands[1 - n]),
            _ => 1.0,
        }
    }

    /// Of the latest blocks from `from` on, the one that beats the best so far. With no block that is a new one.
    fn cheapest(
        &mut self,
        from: usize,
        phase: Phase,
        mut best: (Option<usize>, f32),
        cost: impl Fn(&Block) -> f32,
    ) -> usize {
        let from = from.max(self.first_of_phase).max(self.blocks.len().saturating_sub(CANDIDATES));
        for n in (from..self.blocks.len()).rev().filter(|&n| self.sizes[n] < MAX_JOINED) {
            let cost = cost(&self.blocks[n]);
            if cost < best.1 {
                best = (Some(n), cost);
            }
        }
        best.0.unwrap_or_else(|| {
            self.blocks.push(Block::new(phase));
            self.sizes.push(0);
            self.blocks.len() - 1
        })
    }

    fn grow(&mut self, block: usize, wakes: Moments, weight: f32, size: u32) {
        self.blocks[block].wakes |= wakes;
        self.blocks[block].weight += weight;
        self.sizes[block] += size;
    }

    fn add_use(&mut self, id: NodeId, block: usize, need: f32) {
        let uses = &mut self.uses[base(self.graph, id).index()];
        uses.is_exported |= uses.first.is_some_and(|other| other != block);
        uses.first = uses.first.max(Some(block));
        uses.need = (uses.need + need).min(1.0);
    }
}

impl Block {
    pub fn new(phase: Phase) -> Self {
        Self { phase, wakes: Moments::default(), weight: ENTRY, nodes: Vec::new(), updates: Vec::new() }
    }

    /// Its expected work if it woke at those times too, and did that much more.
    fn total(&self, wakes: Moments, weight: f32) -> f32 {
        (self.wakes | wakes).rate() * (self.weight + weight) + TEST
    }

    /// What that would add.
    #[inline]
    pub fn growth(&self, wakes: Moments, weight: f32) -> f32 {
        (self.wakes | wakes).rate() * (self.weight + weight) - self.wakes.rate() * self.weight
    }
}

fn cones(graph: &Graph, activity: &Activity, roots: impl Iterator<Item = NodeId>) -> Vec<Cone> {
    let mut users = vec![0u32; graph.len()];
    roots.for_each(|root| users[base(graph, root).index()] += 1);
    for id in graph.ids().rev().filter(|&id| is_placed(graph, id)) {
        if users[id.index()] > 0 {
            graph[id].operands.iter().for_each(|&operand| users[base(graph, operand).index()] += 1);
        }
    }

    // A small cone shares its block with others.
    let overhead = EXPORT + ENTRY / 4.0;
    let mut cones = vec![Cone::default(); graph.len()];
    for id in graph.ids().filter(|&id| is_placed(graph, id)) {
        let mut cone =
            Cone { wakes: activity.changes_of(&graph[id].operands), weight: cost(graph, id) as f32, below: 0.0 };
        let operands = graph[id].operands.iter().map(|&operand| base(graph, operand));
        for operand in operands.filter(|&operand| is_placed(graph, operand) && users[operand.index()] == 1) {
            let inner = cones[operand.index()];
            let whole = inner.wakes.rate() * (inner.weight + overhead);
            let root = activity.changes_of(&graph[operand].operands).rate() * (cost(graph, operand) as f32 + overhead);
            cone.wakes |= inner.wakes;
            cone.weight += inner.weight;
            cone.below += whole.min(root + inner.below);
        }
        cones[id.index()] = cone;
    }
    cones
}
