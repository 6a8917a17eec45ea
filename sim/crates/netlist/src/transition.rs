//! The steps that an engine takes with a netlist, whatever its clocks do: settling and triggering.

use fud3_sim_ir::Edge;
use rustc_hash::FxHashMap;

use crate::action::{self, Action, Target, Write, when};
use crate::graph::{Graph, NodeId, Op, Rewriter, Slot, mask};
use crate::kernel::{Kernel, Timing};
use crate::netlist::Netlist;
use crate::schedule::schedule;
use crate::scratch::{FAILING, Scratch};

impl Netlist {
    /// Stores the outputs and the latches. The changes that must be made known go to the log.
    pub fn settle_kernel(&self) -> Kernel {
        let mut graph = self.graph.sibling();
        let mut view = Rewriter::new(&self.graph, FxHashMap::default());
        let failing = view.copy(&mut graph, self.logic.failing);
        let mut actions = vec![Write::word(&mut graph, Slot::Scratch(FAILING), failing).into()];
        for output in &self.logic.outputs {
            let write = output.write(&mut graph, &mut view);
            if self.is_watched(output.word) {
                let changes = changes(&mut graph, &write);
                actions.extend(when(&graph, changes, vec![Write { timing: Timing::Logged, ..write }.into()]));
            } else {
                actions.push(write.into());
            }
        }
        self.kernel(&graph, actions, &self.scratch)
    }

    /// Once logic has settled: logs the writes of the processes whose signals have had an edge since it last ran.
    pub fn trigger_kernel(&self) -> Kernel {
        let (mut graph, mut view) = self.stored();
        let signals = &self.logic.signals;
        let mut copy = |graph: &mut Graph, id| view.copy(graph, id);
        let before: Vec<NodeId> = signals.iter().map(|signal| graph.word(signal.seen, 1)).collect();
        let after: Vec<NodeId> = signals.iter().map(|signal| copy(&mut graph, signal.value)).collect();
        let mut conditions = Vec::new();
        let mut triggered = Vec::new();
        for clocked in &self.logic.clocked {
            let fires = fires(&mut graph, &clocked.triggers, &before, &after, &mut copy);
            let pulses: Vec<NodeId> = clocked.pulses.iter().map(|&flag| graph.word(Slot::Scratch(flag), 1)).collect();
            let fires = graph.any(pulses.into_iter().chain([fires]));
            conditions.extend((!conditions.contains(&fires)).then_some(fires));
            let own = action::translate(&clocked.actions, &mut graph, &mut copy);
            triggered.extend(when(&graph, fires, own));
        }
        let any = graph.any(conditions);
        let mut actions = when(&graph, any, triggered);
        actions.extend(signals.iter().zip(after).map(|(signal, now)| Write::word(&mut graph, signal.seen, now).into()));
        self.kernel(&graph, actions, &self.scratch)
    }

    /// An empty graph, and a way of copying to it that reads the current outputs instead of computing them again.
    fn stored(&self) -> (Graph, Rewriter<'_>) {
        let mut graph = self.graph.sibling();
        let mut view = Rewriter::new(&self.graph, FxHashMap::default());
        for output in self.logic.outputs.iter().filter(|_| self.optimizations.reuse) {
            let node = &self.graph[output.value];
            if output.bits == mask(node.width) && !node.operands.is_empty() {
                view.replace(output.value, graph.word(Slot::State(output.word), node.width));
            }
        }
        (graph, view)
    }

    pub(crate) fn kernel(&self, graph: &Graph, actions: Vec<Action>, scratch: &Scratch) -> Kernel {
        schedule(graph, &actions, scratch.clone(), self.state_words, self.optimizations)
    }
}

/// Whether a write may change its target.
pub(crate) fn changes(graph: &mut Graph, write: &Write) -> NodeId {
    let Target::Word(slot) = write.target else { return graph.flag(true) };
    let old = graph.word(slot, graph.width(write.value));
    let old = graph.binary(Op::And, old, write.bits);
    graph.differs(old, write.value)
}

/// Whether a process is triggered when the signals go from `before` to `after`.
pub(crate) fn fires(
    graph: &mut Graph,
    triggers: &[(Edge, usize, NodeId)],
    before: &[NodeId],
    after: &[NodeId],
    copy: &mut impl FnMut(&mut Graph, NodeId) -> NodeId,
) -> NodeId {
    let mut edges = Vec::new();
    for &(edge, signal, guard) in triggers {
        let before = before[signal];
        let after = after[signal];
        let edge = match edge {
            Edge::Change => graph.binary(Op::Xor, before, after),
            Edge::Rise | Edge::Fall => {
                let (low, high) = if edge == Edge::Rise { (before, after) } else { (after, before) };
                let low = graph.not(low);
                graph.binary(Op::And, low, high)
            }
        };
        let guard = copy(graph, guard);
        edges.push(graph.binary(Op::And, edge, guard));
    }
    graph.any(edges)
}
