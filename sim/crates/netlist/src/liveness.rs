//! Finds the registers, memories and latches on which nothing that can be seen depends.

use fud3_sim_ir::VarId;

use crate::action::{self, Write};
use crate::graph::{Graph, NodeId, Op, Slot};

use crate::netlist::Logic;
use crate::partition::{Owners, Partition};

pub(crate) struct Liveness<'a> {
    owners: &'a Owners,
    live: Vec<bool>,
}

impl<'a> Liveness<'a> {
    pub fn new(graph: &Graph, logic: &Logic, partition: &'a Partition) -> Self {
        let owners = &partition.owners;
        let vars = partition.interest.len();
        // What each variable's next value is computed from.
        let mut sources: Vec<Vec<NodeId>> = vec![Vec::new(); vars];
        let mut pending = vec![logic.failing];
        for output in &logic.outputs {
            sources[owners.of(output.word).index()].push(output.value);
        }
        for clocked in &logic.clocked {
            let triggers = clocked.triggers.iter().flat_map(|&(_, signal, guard)| [logic.signals[signal].value, guard]);
            action::for_each_write(&clocked.actions, &mut |write, selectors| {
                let list = sole_effect(write, owners).map_or(&mut pending, |var| &mut sources[var.index()]);
                list.extend(write.operands().chain(selectors.iter().copied()).chain(triggers.clone()));
            });
        }

        let mut live = partition.needed_afterwards(graph);
        (0..vars).filter(|&var| live[var]).for_each(|var| pending.append(&mut sources[var]));
        let mut seen = vec![false; graph.len()];
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut seen[id.index()], true) {
                continue;
            }
            pending.extend(&graph[id].operands);
            let var = match graph[id].op {
                Op::Word(Slot::State(word)) => owners.of(word),
                Op::Read(memory) => owners.of(memory.base),
                _ => continue,
            };
            live[var.index()] = true;
            pending.append(&mut sources[var.index()]);
        }
        Self { owners, live }
    }

    fn is_live(&self, var: VarId) -> bool {
        self.live[var.index()]
    }

    pub fn prune(&self, logic: &mut Logic) {
        logic.outputs.retain(|output| self.is_live(self.owners.of(output.word)));
        logic.clocked.retain_mut(|clocked| {
            let live = |var| self.is_live(var);
            action::retain(&mut clocked.actions, &mut |write| sole_effect(write, self.owners).is_none_or(live));
            !clocked.actions.is_empty()
        });
    }
}

/// The variable that a write changes, if that is all it does. A delayed one also keeps the run going until it is due.
fn sole_effect(write: &Write, owners: &Owners) -> Option<VarId> {
    owners.of_undelayed(write)
}
