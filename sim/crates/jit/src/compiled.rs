//! What every run of a design needs: the kernels that are not specialized, and how the scheduler is to use them.

use std::sync::Arc;

use fud3_sim_ir::{Design, Layout, ProcessId, VarId};
use fud3_sim_netlist::{CallSite, Cycle, EffectSite, Kernel, Netlist, Pulse};
use fud3_sim_passes::bench::Bench;
use serde::{Deserialize, Serialize};

use crate::code::{self, Code};
use crate::codegen::{self, Object, Shape};
use crate::steps::{self, Steps, StoredSteps};
use crate::{Error, Options};

/// A design with more nodes gains more by skipping its idle blocks than from a clock loop. In four states, the same
/// design has about three times as many.
const MAX_LOOPED: usize = 25_000;

/// The graphs that kernels are made from. A run that finds its code in the cache never builds them.
pub(crate) struct Model {
    pub netlist: Netlist,
    /// The body of the clock loop, if there is one.
    pub cycle: Option<Cycle>,
}

impl Model {
    pub fn new(design: &Design, options: &Options) -> Self {
        let layout = Layout::new(design);
        let mut netlist = Netlist::new(design, &layout, options.waves, options.optimizations);
        let planes = if design.vars.iter().any(|var| var.ty.plane_gap() > 0) { 3 } else { 1 };
        let is_small = netlist.size() < planes * MAX_LOOPED || !options.optimizations.activity;
        // A waveform needs every time step.
        if options.optimizations.clock_loop && is_small && !options.waves {
            netlist.add_bench(design, &layout);
        }
        Self { cycle: Cycle::new(&netlist), netlist }
    }

    /// Only for what a clock loop has asked for.
    pub fn looped_cycle(&self) -> &Cycle {
        self.cycle.as_ref().expect("the design has a clock loop")
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Interface {
    pub processes: Vec<ProcessId>,
    /// The processes that need the interpreter, and why.
    pub refused: Vec<(ProcessId, String)>,
    pub inputs: Vec<VarId>,
    /// The variables whose changes must be made known, each with its words. Sorted by those.
    pub watched: Vec<(std::ops::Range<usize>, VarId)>,
    /// Those of them that an edge writes.
    pub watched_registers: Vec<VarId>,
    pub effects: Vec<EffectSite>,
    pub calls: Vec<CallSite>,
    pub pulses: Vec<Pulse>,
    pub delay: u64,
    pub bench: Option<Bench>,
    /// As in [`Netlist::draw`].
    pub draw: Option<u32>,
}

/// As it is cached.
#[derive(Serialize, Deserialize)]
pub(crate) struct Stored {
    interface: Interface,
    steps: StoredSteps,
    starter: Object,
    general: Option<Object>,
}

pub(crate) struct Compiled {
    pub interface: Interface,
    pub steps: Arc<Steps>,
    /// Whether those come from a profile.
    pub is_profiled: bool,
    pub starter: Code,
    /// The clock loop that assumes nothing.
    pub general: Option<Code>,
}

impl Stored {
    pub fn compile(design: &Design, model: &Model, options: &Options) -> Result<Self, Error> {
        let netlist = &model.netlist;
        let layout = netlist.layout();
        let compile_steps = || {
            let (kernels, flags) = steps::kernels(netlist, options.optimizations);
            StoredSteps::compile(kernels, flags)
        };
        let compile_loop = |cycle: &Cycle| codegen::compile(&cycle.kernel(netlist), Shape::Loop);
        let (steps, general) = rayon::join(compile_steps, || model.cycle.as_ref().map(compile_loop).transpose());
        let starter = codegen::compile(&Kernel::default(), Shape::Starter)?;

        let words =
            |var: VarId| Some((layout.offset(var)?..layout.offset(var)? + design.vars[var.index()].ty.words()?, var));
        let mut watched: Vec<_> = netlist.watched().filter_map(words).collect();
        watched.sort_unstable_by_key(|(words, _)| words.start);
        let interface = Interface {
            processes: netlist.processes().to_vec(),
            refused: refusals(design, netlist),
            inputs: netlist.inputs(),
            watched,
            watched_registers: netlist.watched_registers(),
            effects: netlist.effects().to_vec(),
            calls: netlist.calls().to_vec(),
            pulses: netlist.pulses().to_vec(),
            delay: netlist.delay(),
            bench: netlist.bench().cloned(),
            draw: netlist.draw(),
        };
        Ok(Self { interface, steps: steps?, starter, general: general? })
    }

    /// `profiled` takes the place of its own steps.
    pub fn load(self, profiled: Option<StoredSteps>) -> Result<Compiled, Error> {
        let objects: Vec<&Object> = [&self.starter].into_iter().chain(&self.general).collect();
        let mut codes = code::load(&objects, |n| ["starter", "loop"][n].into())?.into_iter();
        let starter = codes.next().expect("each object has its code");
        let is_profiled = profiled.is_some();
        let steps = Arc::new(profiled.unwrap_or(self.steps).load()?);
        Ok(Compiled { interface: self.interface, steps, is_profiled, starter, general: codes.next() })
    }
}

/// Those that a clock loop runs need the interpreter only for its side exits.
fn refusals(design: &Design, netlist: &Netlist) -> Vec<(ProcessId, String)> {
    let is_looped = |id: &ProcessId| netlist.bench().is_some_and(|bench| bench.processes.contains(id));
    let refused = netlist.refused().filter(|(id, _)| !is_looped(id)).chain(netlist.side_exits().iter().copied());
    refused.map(|(id, refusal)| (id, refusal.describe(design))).collect()
}
