//! Refuses combinational loops, as the specification does. One through an external module is not seen.

use fud3_sim_ir::{Design, ProcessKind, Usage, VarId};
use fud3_sim_link::structural::Order;
use fud3_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::Result;

const MOST_NAMED: usize = 12;

/// `spans` has the variables of nets, one of which at least is in any loop.
pub(super) fn check(design: &Design, spans: &FxHashMap<VarId, Span>) -> Result<()> {
    let mut inputs = vec![Vec::new(); design.vars.len()];
    for process in design.processes.iter().filter(|process| process.kind == ProcessKind::Comb) {
        let usage = Usage::of_process(design, process);
        usage.writes.iter().for_each(|var| inputs[var.index()].extend(usage.reads.iter().map(|read| read.index())));
    }
    let cycle = Order::new(inputs.len(), 0..inputs.len(), |var| inputs[var].iter().copied()).cycle;
    let nets: Vec<VarId> =
        cycle.into_iter().map(|var| VarId(var as u32)).filter(|var| spans.contains_key(var)).collect();
    let Some(&first) = nets.first() else { return Ok(()) };
    let mut names: Vec<String> = nets.iter().take(MOST_NAMED).map(|&var| design.var_path(var)).collect();
    names.extend((nets.len() > MOST_NAMED).then(|| "…".into()));
    let error = Diagnostic::error(spans[&first], format!("`{}` is part of a combinational loop", names[0]));
    Err(error.help(format!("each of these depends on the next: {}, {}", names.join(", "), names[0])))
}
