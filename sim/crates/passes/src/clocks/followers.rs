//! The variables that logic makes of some others, such as a clock.

use fud3_sim_ir::{Design, ProcessKind, Usage, VarId};

use super::free_clocks;

/// For each variable, whether it is a free clock or changes with one, through logic alone.
pub fn followers(design: &Design) -> Vec<bool> {
    let logic = design.processes.iter().filter(|it| it.kind.is_logic() || matches!(it.kind, ProcessKind::Always(_)));
    let usages: Vec<_> = logic.map(|process| Usage::of_process(design, process)).collect();
    spread(design, free_clocks(design), usages.iter())
}

/// For each variable, whether it is one of these or follows from one through this logic.
pub(crate) fn spread<'u>(
    design: &Design,
    mut pending: Vec<VarId>,
    logic: impl Iterator<Item = &'u Usage>,
) -> Vec<bool> {
    let mut outputs = Vec::new();
    let mut readers = vec![Vec::new(); design.vars.len()];
    for usage in logic {
        usage.reads.iter().for_each(|var| readers[var.index()].push(outputs.len()));
        outputs.push(&usage.writes[..]);
    }
    let mut reached = vec![false; design.vars.len()];
    while let Some(var) = pending.pop() {
        reached[var.index()] = true;
        for reader in std::mem::take(&mut readers[var.index()]) {
            pending.extend(std::mem::take(&mut outputs[reader]));
        }
    }
    reached
}
