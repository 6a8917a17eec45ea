//! Non-blocking assignments with a delay, as in `q <= #1 d`, which some designs put on every register.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fud3_sim_ir::{Design, Expr, Node, ProcessKind, Stmt, VarId};

use crate::action::{self, Action, Write};
use crate::kernel::Timing;
use crate::netlist::Netlist;
use crate::partition::Owners;

/// The one delay that is compiled: the most common in clocked processes, or 0 if they have none.
pub(crate) fn most_common(design: &Design) -> u64 {
    let clocked = design.processes.iter().filter(|process| matches!(process.kind, ProcessKind::Clocked(_)));
    let mut counts = BTreeMap::<u64, usize>::new();
    for stmt in clocked.flat_map(|process| &process.body) {
        Node::Stmt(stmt).any(&mut |node| {
            if let Node::Stmt(Stmt::NonBlocking { delay: Some(delay), .. }) = node
                && let Some(ticks @ 1..) = ticks(delay)
            {
                *counts.entry(ticks).or_default() += 1;
            }
            false
        });
    }
    counts.into_iter().min_by_key(|&(_, count)| Reverse(count)).map_or(0, |(ticks, _)| ticks)
}

pub(crate) fn ticks(delay: &Expr) -> Option<u64> {
    delay.as_bits()?.to_u64()
}

/// The variables that the actions write after the delay. Sorted.
pub(crate) fn targets(actions: &[Action], owners: &Owners) -> Vec<VarId> {
    let mut vars = Vec::new();
    action::for_each_write(actions, &mut |write, _| {
        if write.timing == Timing::Delayed {
            vars.extend(owners.of_target(write.target));
        }
    });
    vars.sort_unstable();
    vars.dedup();
    vars
}

impl Netlist {
    /// Reorders the writes of an edge, so that the delayed ones win even if all are done at once.
    pub(crate) fn put_delayed_last(&self, actions: &mut Vec<Action>) {
        let delayed = targets(actions, &self.owners);
        let must_lead = |write: &Write| {
            write.timing != Timing::Delayed
                && self.owners.of_target(write.target).is_some_and(|var| delayed.binary_search(&var).is_ok())
        };
        let mut rest = actions.clone();
        action::retain(actions, &mut |write| must_lead(write));
        action::retain(&mut rest, &mut |write| !must_lead(write));
        actions.append(&mut rest);
    }

    /// The variables whose changes can act between two edges, through a trigger, a latch, a check, or logic that an
    /// interpreted process waits for. Sorted.
    pub(crate) fn sensed_vars(&self) -> Vec<VarId> {
        let outputs = self.logic.outputs.iter().filter(|output| output.holds || self.is_watched(output.word));
        let signals = self.logic.signals.iter().map(|signal| signal.value);
        let roots = outputs.map(|output| output.value).chain(signals).chain([self.logic.failing]);
        self.owners.read_by(&self.graph, roots)
    }
}
