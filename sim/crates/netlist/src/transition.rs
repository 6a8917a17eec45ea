//! The steps that an engine takes with a netlist: whatever its clocks do: settling and triggering.

use fud3_sim_ir::Edge;

use crate::action::{Action, Target, Write, when};
use crate::graph::{Graph, NodeId, Op, Slot};
use crate::kernel::Kernel;
use crate::netlist::{Clocked, Netlist};
use crate::schedule::schedule;
use crate::scratch::{FAILING, Scratch};

impl Netlist {
    /// Stores the outputs and the latches. The changes that must be made known go to the log.
    pub fn settle_kernel(&self) -> Kernel {
        let mut graph = self.graph.clone();
        let mut actions = vec![Write::word(&mut graph, Slot::Scratch(FAILING), self.logic.failing).into()];
        for output in &self.logic.outputs {
            let write = Write::part(&mut graph, Slot::State(output.word), output.value, output.bits);
            if self.is_watched(output.word) {
                let changes = changes(&mut graph, &write);
                actions.extend(when(&graph, changes, vec![Write { logged: true, ..write }.into()]));
            } else {
                actions.push(write.into());
            }
        }
        self.kernel(&graph, actions, &self.scratch)
    }

    /// Logs the writes of the processes whose signals have had an edge since it last ran.
    pub fn trigger_kernel(&self) -> Kernel {
        let mut graph = self.graph.clone();
        let before: Vec<NodeId> = self.logic.signals.iter().map(|signal| graph.word(signal.seen, 1)).collect();
        let after: Vec<NodeId> = self.logic.signals.iter().map(|signal| signal.value).collect();
        let (mut conditions, mut triggered) = (Vec::new(), Vec::new());
        for clocked in &self.logic.clocked {
            let fires = fires(&mut graph, clocked, &before, &after, &mut |_, guard| guard);
            conditions.extend((!conditions.contains(&fires)).then_some(fires));
            triggered.extend(when(&graph, fires, clocked.actions.clone()));
        }
        let any = graph.any(conditions);
        let mut actions = when(&graph, any, triggered);
        actions.extend(
            self.logic.signals.iter().map(|signal| Action::from(Write::word(&mut graph, signal.seen, signal.value))),
        );
        self.kernel(&graph, actions, &self.scratch)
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
    clocked: &Clocked,
    before: &[NodeId],
    after: &[NodeId],
    copy: &mut impl FnMut(&mut Graph, NodeId) -> NodeId,
) -> NodeId {
    let mut edges = Vec::new();
    for &(edge, signal, guard) in &clocked.triggers {
        let (before, after) = (before[signal], after[signal]);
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
