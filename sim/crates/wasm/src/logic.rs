//! The kernels that together stand for every combinational and clocked process.

use fud3_sim_ir::{Design, Layout, Process, ProcessKind, Scope, ScopeKind, Signal, SignalKind, Trigger, Usage, VarId};
use fud3_sim_netlist::{EffectSite, Kernel, Netlist, Optimizations, Refusal};

use crate::{Error, arithmetic};

/// How many processes may close combinational loops. Each costs a pass over the design's variables.
const MAX_LOOPED: usize = 4096;
const MAX_TRIGGER_BITS: u32 = 1024;

pub(crate) struct Logic {
    pub settle: Kernel,
    pub trigger: Kernel,
    /// The combinational processes that a netlist cannot order, such as the gates of a latch. Machine code leaves
    /// them to the interpreter. Here they take turns with `settle` until they change nothing.
    pub loops: Vec<Kernel>,
    pub effects: Vec<EffectSite>,
}

impl Logic {
    /// Every signal holds its value whenever logic has settled, and so does each variable in `shown`.
    pub fn new(design: &Design, layout: &Layout, shown: impl Iterator<Item = VarId>) -> Result<Self, Error> {
        let mut optimizations = Optimizations::ALL;
        optimizations.dead_state = false;
        optimizations.delays = false;
        optimizations.calls = false;
        let mut design = design.clone();
        design.processes.retain(|process| process.kind != ProcessKind::Thread);
        design.processes.iter_mut().for_each(split_triggers);
        arithmetic::expand(&mut design);
        show(&mut design, shown);
        let netlist = Netlist::new(&design, layout, true, optimizations);

        let refused: Vec<_> = netlist.refused().map(|(id, reason)| (&design.processes[id.index()], reason)).collect();
        // The first is the cause of any that follow from it.
        let is_fatal = |(process, _): &&(&Process, _)| process.kind != ProcessKind::Comb || refused.len() > MAX_LOOPED;
        let fatal = refused.iter().find(is_fatal).map(|&(process, reason)| refusal(&design, process, reason));
        let looped: Vec<Process> = refused.iter().take(MAX_LOOPED).map(|&(process, _)| process.clone()).collect();
        let written: Vec<VarId> = looped.iter().flat_map(|it| Usage::of_process(&design, it).writes).collect();
        show(&mut design, written.into_iter());
        let mut loops = Vec::new();
        for process in looped {
            design.processes = vec![process];
            let alone = Netlist::new(&design, layout, true, optimizations);
            if let Some((_, reason)) = alone.refused().next() {
                return Err(refusal(&design, &design.processes[0], reason));
            }
            loops.push(alone.settle_kernel());
        }
        if let Some(error) = fatal {
            return Err(error);
        }
        let settle = netlist.settle_kernel();
        let trigger = netlist.trigger_kernel();
        Ok(Self { settle, trigger, loops, effects: netlist.effects().to_vec() })
    }
}

/// A netlist looks for changes only in single bits.
fn split_triggers(process: &mut Process) {
    let ProcessKind::Clocked(triggers) = &mut process.kind else { return };
    let split = |trigger: Trigger| match trigger.value.width() {
        width @ 2..=MAX_TRIGGER_BITS => {
            (0..width).map(|bit| Trigger { value: trigger.value.clone().slice(bit, 1), ..trigger.clone() }).collect()
        }
        _ => vec![trigger],
    };
    *triggers = std::mem::take(triggers).into_iter().flat_map(split).collect();
}

/// A netlist keeps what a waveform would show, so these get names.
fn show(design: &mut Design, vars: impl Iterator<Item = VarId>) {
    let signal = |var| Signal {
        name: String::new(),
        var,
        kind: SignalKind::Variable,
        signed: false,
        range: None,
        first_indices: Vec::new(),
        form: None,
        declared: None,
        is_inout: false,
    };
    let signals = vars.map(signal).collect();
    design.scopes.push(Scope { signals, ..Scope::new("", None, ScopeKind::Block) });
}

fn refusal(design: &Design, process: &Process, reason: Refusal) -> Error {
    let reason = reason.describe(design);
    let scope = design.scope_path(process.scope);
    let message = format!("the WebAssembly engine cannot run this process in `{scope}`, which {reason}");
    Error::at(design, process.location, message)
}
