//! What follows from an accelerator's lists of processes and inputs.

use std::sync::Arc;

use fud3_sim_ir::{ProcessId, VarId};

use crate::Accelerator;
use crate::program::{ListId, Program};
use crate::scheduler::cycles::ClockLoop;
use crate::store::Role;

pub(in crate::scheduler) struct Engine {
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
    pub clock_loop: Option<ClockLoop>,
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

        Self {
            roles: roles(accelerator.inputs(), &owns, program),
            is_driven,
            ranks,
            lists: lists.map(|(id, _)| id).collect(),
            clock_loop: accelerator.bench().and_then(|bench| ClockLoop::new(bench, &owns, program)),
            shows_all_signals: accelerator.shows_all_signals(),
            delay: accelerator.delay(),
            owns,
            accelerator,
        }
    }
}

fn roles(inputs: &[VarId], owns: &[bool], program: &Program) -> Arc<[Role]> {
    let logic = &program.logic;
    let is_compiled = |rank: u32| owns[logic.ranked[rank as usize].process.index()];
    let role = |var| Role { has_all_readers: logic.readers(VarId(var)).all(is_compiled), ..Role::default() };
    let mut roles: Vec<Role> = (0..program.design.vars.len() as u32).map(role).collect();
    inputs.iter().for_each(|var| roles[var.index()].is_input = true);
    let lists = program.lists.all.iter().filter(|list| list.processes.iter().any(|process| owns[process.index()]));
    for trigger in lists.flat_map(|list| &list.plain).flatten() {
        let role = &mut roles[trigger.var.index()];
        role.is_trigger = role.is_input;
    }
    roles.into()
}
