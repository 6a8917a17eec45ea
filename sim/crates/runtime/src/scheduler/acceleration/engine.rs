//! What follows from an accelerator's lists of processes and inputs.

use std::sync::Arc;

use fud3_sim_ir::{PlaceKind, ProcessId, Usage, VarId};

use crate::Accelerator;
use crate::program::{ListId, Program};
use crate::store::Role;

pub(crate) struct Engine {
    pub accelerator: Box<dyn Accelerator>,
    /// By process.
    pub owns: Vec<bool>,
    /// By variable.
    pub roles: Arc<[Role]>,
    /// By variable: whether the accelerator's combinational logic writes it.
    pub is_driven: Vec<bool>,
    /// The ranks of that logic.
    pub ranks: Vec<u32>,
    /// The sensitivity lists that only the accelerator's processes share.
    pub lists: Vec<ListId>,
    /// The free clocks that no interpreted logic reads.
    pub clocks: Vec<VarId>,
    /// The variables that count in polling loops, and that the accelerator's processes use.
    pub counters: Vec<VarId>,
    pub shows_all_signals: bool,
    pub delay: u64,
}

impl Engine {
    pub fn new(accelerator: Box<dyn Accelerator>, program: &Program) -> Self {
        let logic = &program.logic;
        let mut owns = vec![false; program.design.processes.len()];
        accelerator.processes().iter().for_each(|process| owns[process.index()] = true);

        let ranks: Vec<u32> = accelerator.processes().iter().filter_map(|id| logic.ranks[id.index()]).collect();
        let mut is_driven = vec![false; program.design.vars.len()];
        ranks.iter().flat_map(|&rank| &logic.outputs[rank as usize]).for_each(|var| is_driven[var.index()] = true);

        let is_owned = |processes: &[ProcessId]| !processes.is_empty() && processes.iter().all(|id| owns[id.index()]);
        let lists = (0..).zip(&program.lists.all).filter(|(_, list)| is_owned(&list.processes));

        let clocks = program.codes.all.iter().filter_map(|code| Some(code.clock?.0.var));
        let sampled = program.postponed().flat_map(|process| Usage::of_process(&program.design, process).reads);
        let sampled: Vec<VarId> = sampled.collect();
        let clocks = clocks.filter(|clock| !sampled.contains(clock));
        let is_compiled = |rank: u32| owns[logic.ranked[rank as usize].process.index()];
        Self {
            roles: roles(accelerator.inputs(), &owns, program),
            is_driven,
            ranks,
            lists: lists.map(|(id, _)| id).collect(),
            clocks: clocks.filter(|&clock| logic.readers(clock).all(is_compiled)).collect(),
            counters: counters_used_by(accelerator.processes(), program),
            shows_all_signals: accelerator.shows_all_signals(),
            delay: accelerator.delay(),
            owns,
            accelerator,
        }
    }
}

fn roles(inputs: &[VarId], owns: &[bool], program: &Program) -> Arc<[Role]> {
    let mut roles = vec![Role::None; program.design.vars.len()];
    inputs.iter().for_each(|var| roles[var.index()] = Role::Input);
    let lists = program.lists.all.iter().filter(|list| list.processes.iter().any(|process| owns[process.index()]));
    for trigger in lists.flat_map(|list| &list.plain).flatten() {
        if roles[trigger.var.index()] == Role::Input {
            roles[trigger.var.index()] = Role::Trigger;
        }
    }
    roles.into()
}

fn counters_used_by(processes: &[ProcessId], program: &Program) -> Vec<VarId> {
    let counters = program.lists.all.iter().flat_map(|list| &list.poll).flat_map(|poll| &poll.counters);
    let vars: Vec<VarId> = counters
        .filter_map(|counter| if let PlaceKind::Var(var) = counter.place.kind { Some(var) } else { None })
        .collect();
    if vars.is_empty() {
        return vars;
    }
    let usages = processes.iter().map(|id| Usage::of_process(&program.design, &program.design.processes[id.index()]));
    usages.flat_map(|usage| usage.reads.into_iter().chain(usage.writes)).filter(|var| vars.contains(var)).collect()
}
