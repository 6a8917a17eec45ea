//! What every run of a design needs: the kernels that are not specialized, and how the scheduler is to use them.

use fud3_sim_ir::{Design, Layout, ProcessId, VarId};
use fud3_sim_netlist::{Cycle, EffectSite, Kernel, Netlist};
use fud3_sim_runtime::free_clocks;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::code::{self, Code};
use crate::codegen::{self, Object, Shape};
use crate::{Error, Options};

/// The graphs that kernels are made from. A run that finds its code in the cache never builds them.
pub(crate) struct Model {
    pub netlist: Netlist,
    /// In the order of [`Interface::clocks`].
    pub cycles: Vec<Cycle>,
    clocks: Vec<VarId>,
    layout: Layout,
}

impl Model {
    pub fn new(design: &Design, options: &Options) -> Self {
        let layout = Layout::new(design);
        let netlist = Netlist::new(design, &layout, options.waves, options.optimizations);
        // A waveform needs every time step, and two clocks keep interrupting each other.
        let mut clocks = free_clocks(design);
        clocks.retain(|&clock| {
            options.optimizations.clock_loop && !options.waves && !netlist.registers().contains(&clock)
        });
        clocks.truncate(MAX_CLOCK_LOOPS);
        let cycle = |&clock: &VarId| Cycle::new(&netlist, layout.offset(clock).expect("a clock is a bit") as u32);
        Self { cycles: clocks.iter().map(cycle).collect(), netlist, clocks, layout }
    }
}

const MAX_CLOCK_LOOPS: usize = 3;

#[derive(Serialize, Deserialize)]
pub(crate) struct Interface {
    pub processes: Vec<ProcessId>,
    /// The processes that stay in the interpreter, and why.
    pub refused: Vec<(ProcessId, String)>,
    pub inputs: Vec<VarId>,
    /// The variables whose changes must be made known, each with its words. Sorted by those.
    pub watched: Vec<(std::ops::Range<usize>, VarId)>,
    /// Those of them that an edge writes.
    pub watched_registers: Vec<VarId>,
    pub effects: Vec<EffectSite>,
    /// The clocks that have a loop.
    pub clocks: Vec<VarId>,
}

/// As it is cached.
#[derive(Serialize, Deserialize)]
pub(crate) struct Stored {
    interface: Interface,
    /// To settle, to trigger, to start a chain, and then the loop of each clock.
    objects: Vec<Object>,
}

pub(crate) struct Compiled {
    pub interface: Interface,
    pub settle: Code,
    pub trigger: Code,
    pub starter: Code,
    pub loops: Vec<Code>,
}

impl Stored {
    pub fn compile(design: &Design, model: &Model) -> Result<Self, Error> {
        let Model { netlist, cycles, clocks, layout } = model;
        let object = |n: usize| match n {
            0 => codegen::compile(&netlist.settle_kernel(), Shape::Once),
            1 => codegen::compile(&netlist.trigger_kernel(), Shape::Once),
            2 => codegen::compile(&Kernel::default(), Shape::Starter),
            _ => codegen::compile(&cycles[n - 3].kernel(netlist), Shape::Loop),
        };
        let objects = (0..3 + cycles.len()).into_par_iter().map(object).collect::<Result<_, _>>()?;
        let words =
            |var: VarId| Some((layout.offset(var)?..layout.offset(var)? + design.vars[var.index()].ty.words()?, var));
        let mut watched: Vec<_> = netlist.watched().filter_map(words).collect();
        watched.sort_unstable_by_key(|(words, _)| words.start);
        let interface = Interface {
            processes: netlist.processes().to_vec(),
            refused: netlist.refused().map(|(process, reason)| (process, reason.to_owned())).collect(),
            inputs: netlist.inputs(),
            watched,
            watched_registers: netlist.watched_registers(),
            effects: netlist.effects().to_vec(),
            clocks: clocks.clone(),
        };
        Ok(Self { interface, objects })
    }

    pub fn load(self) -> Result<Compiled, Error> {
        let name = |n: usize| ["settle", "trigger", "starter", "cycle"][n.min(3)].to_owned();
        let mut codes = code::load(&self.objects.iter().collect::<Vec<_>>(), name)?.into_iter();
        let [settle, trigger, starter] = [(); 3].map(|()| codes.next().expect("every design has these"));
        Ok(Compiled { interface: self.interface, settle, trigger, starter, loops: codes.collect() })
    }
}
