//! The body of a clock loop: the time steps of free-running clocks, fused into one kernel that writes in place.

mod builder;

use rustc_hash::FxHashSet;

use self::builder::Builder;
use crate::action::{self, Action, Target, Write};
use crate::graph::{Graph, Memory, NodeId, Op, Slot};
use crate::kernel::Kernel;
use crate::netlist::Netlist;
use crate::scratch::{STATUS, Status};

/// A fall and then a rise of one clock, or the next time step of several. It starts and ends just after a commit,
/// which includes the delayed writes of a rise.
pub struct Cycle {
    pub(crate) graph: Graph,
    /// Whether something would happen that needs the scheduler, so that the actions must not be done.
    pub(crate) declines: NodeId,
    pub(crate) actions: Vec<Action>,
    pub(crate) memories: Vec<Memory>,
}

impl Cycle {
    /// `None` unless the netlist has a [bench](Netlist::add_bench).
    pub fn new(netlist: &Netlist) -> Option<Self> {
        let bench = netlist.bench.as_ref()?;
        let mut graph = netlist.graph.sibling();
        let mut builder = Builder::new(netlist, bench, &mut graph);
        let actions = match &bench.words.timetable {
            Some(timetable) => builder.step(&mut graph, timetable),
            None => builder.period(&mut graph),
        };
        let memories = action::memories(&graph, [&actions[..]]);
        Some(Self { declines: graph.any(builder.side_exits), actions, graph, memories }.compacted())
    }

    pub fn kernel(&self, netlist: &Netlist) -> Kernel {
        let mut graph = self.graph.clone();
        let actions = unless_declined(&mut graph, self.declines, self.actions.clone());
        netlist.kernel(&graph, actions, &netlist.scratch)
    }

    /// The conditions of which any one declines the cycle.
    pub(crate) fn side_exits(&self) -> Vec<NodeId> {
        self.alternatives().filter(|&id| self.graph[id].op != Op::Or && self.graph.possible(id) != 0).collect()
    }

    /// The nodes that only join side exits.
    pub(crate) fn joints(&self) -> FxHashSet<NodeId> {
        self.alternatives().filter(|&id| self.graph[id].op == Op::Or).collect()
    }

    fn alternatives(&self) -> impl Iterator<Item = NodeId> {
        let mut pending = vec![self.declines];
        let mut seen = FxHashSet::default();
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            if self.graph[id].op == Op::Or {
                pending.extend(self.graph[id].operands.iter().filter(|&&operand| seen.insert(operand)));
            }
            Some(id)
        })
    }

    /// Names the register or the memory that holds a word, by its first word.
    pub(crate) fn storage(&self, slot: Slot) -> Slot {
        action::memory_of(&self.memories, slot).map_or(slot, |memory| Slot::State(memory.base))
    }

    pub(crate) fn read(&self, id: NodeId) -> Option<Slot> {
        match self.graph[id].op {
            Op::Word(slot) => Some(self.storage(slot)),
            Op::Read(memory) => Some(self.storage(Slot::State(memory.base))),
            _ => None,
        }
    }

    pub(crate) fn written(&self, write: &Write) -> Slot {
        self.storage(match write.target {
            Target::Word(slot) => slot,
            Target::Element(memory, _) => Slot::State(memory.base),
        })
    }

    /// All that it writes. Sorted.
    pub(crate) fn storages(&self) -> Vec<Slot> {
        let mut storages = Vec::new();
        action::for_each_write(&self.actions, &mut |write, _| storages.push(self.written(write)));
        storages.sort_unstable();
        storages.dedup();
        storages
    }
}

pub(crate) fn unless_declined(graph: &mut Graph, declines: NodeId, mut actions: Vec<Action>) -> Vec<Action> {
    action::drop_idle_writes(graph, &mut actions);
    let declined = vec![raise(graph, Status::Declined)];
    action::branch(graph, declines, vec![actions, declined])
}

pub(crate) fn raise(graph: &mut Graph, status: Status) -> Action {
    let status = graph.constant(status as u64, Status::WIDTH);
    Write::word(graph, Slot::Scratch(STATUS), status).into()
}
