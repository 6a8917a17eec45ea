//! What every run of a design needs: the kernels that are not specialized, and how the scheduler is to use them.

use fud3_sim_ir::{Design, Layout, ProcessId, VarId};
use fud3_sim_netlist::{CallSite, Cycle, EffectSite, Kernel, Netlist, Pulse};
use fud3_sim_passes::clocks::free_clocks;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::code::{self, Code};
use crate::codegen::{self, Object, Shape};
use crate::{Error, Options};

/// The graphs that kernels are made from. A run that finds its code in the cache never builds them.
pub(crate) struct Model {
    pub netlist: Netlist,
    /// For the first of [`Interface::clocks`].
    pub cycles: Vec<Cycle>,
    pub clocks: Vec<VarId>,
    pub layout: Layout,
}

impl Model {
    pub fn new(design: &Design, options: &Options) -> Self {
        let layout = Layout::new(design);
        let netlist = Netlist::new(design, &layout, options.waves, options.optimizations);
        let mut clocks = free_clocks(design);
        clocks.retain(|&clock| !netlist.registers().contains(&clock));
        clocks.truncate(MAX_CLOCKS);
        // A waveform needs every time step.
        let looped = if options.optimizations.clock_loop && !options.waves { &clocks[..] } else { &[] };
        let cycles = looped.iter().map(|&clock| Cycle::new(&netlist, word_of(&layout, clock))).collect();
        Self { cycles, netlist, clocks, layout }
    }

    pub fn roles(&self) -> Vec<Role> {
        let mut roles = vec![Role::Settle, Role::Trigger, Role::Starter];
        roles.extend((0..self.clocks.len()).map(Role::Edge));
        roles.extend((0..self.cycles.len()).map(Role::Loop));
        roles
    }

    pub fn kernel(&self, role: Role) -> (Kernel, Shape) {
        let netlist = &self.netlist;
        match role {
            Role::Settle => (netlist.settle_kernel(), Shape::Once),
            Role::Trigger => (netlist.trigger_kernel(), Shape::Once),
            Role::Starter => (Kernel::default(), Shape::Starter),
            Role::Edge(n) => (netlist.settle_kernel_after(word_of(&self.layout, self.clocks[n])), Shape::Once),
            Role::Loop(n) => (self.cycles[n].kernel(netlist), Shape::Loop),
        }
    }
}

/// Any more keep interrupting each other, so that code of their own gains nothing.
const MAX_CLOCKS: usize = 3;

fn word_of(layout: &Layout, clock: VarId) -> u32 {
    layout.offset(clock).expect("a clock is a bit") as u32
}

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
    pub calls: Vec<CallSite>,
    pub pulses: Vec<Pulse>,
    pub delay: u64,
    /// The clocks that have code of their own.
    pub clocks: Vec<VarId>,
}

/// As it is cached.
#[derive(Serialize, Deserialize)]
pub(crate) struct Stored {
    interface: Interface,
    objects: Vec<(Role, Object)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Role {
    Settle,
    Trigger,
    Starter,
    /// Settles after an edge of the clock of this number.
    Edge(usize),
    Loop(usize),
}

pub(crate) struct Compiled {
    pub interface: Interface,
    pub settle: Code,
    pub trigger: Code,
    pub starter: Code,
    /// In the order of [`Interface::clocks`].
    pub edges: Vec<Code>,
    pub loops: Vec<Code>,
}

impl Stored {
    pub fn compile(design: &Design, model: &Model) -> Result<Self, Error> {
        let Model { netlist, clocks, layout, .. } = model;
        let object = |role| {
            let (kernel, shape) = model.kernel(role);
            Ok((role, codegen::compile(&kernel, shape)?))
        };
        let objects = model.roles().into_par_iter().map(object).collect::<Result<_, Error>>()?;

        let words =
            |var: VarId| Some((layout.offset(var)?..layout.offset(var)? + design.vars[var.index()].ty.words()?, var));
        let mut watched: Vec<_> = netlist.watched().filter_map(words).collect();
        watched.sort_unstable_by_key(|(words, _)| words.start);
        let interface = Interface {
            processes: netlist.processes().to_vec(),
            refused: netlist.refused().map(|(process, refusal)| (process, refusal.describe(design))).collect(),
            inputs: netlist.inputs(),
            watched,
            watched_registers: netlist.watched_registers(),
            effects: netlist.effects().to_vec(),
            calls: netlist.calls().to_vec(),
            pulses: netlist.pulses().to_vec(),
            delay: netlist.delay(),
            clocks: clocks.clone(),
        };
        Ok(Self { interface, objects })
    }

    pub fn load(self) -> Result<Compiled, Error> {
        let objects: Vec<&Object> = self.objects.iter().map(|(_, object)| object).collect();
        let mut codes = code::load(&objects, |n| format!("{:?}", self.objects[n].0))?.into_iter();
        let [settle, trigger, starter] = [(); 3].map(|()| codes.next().expect("every design has these"));
        let edges = codes.by_ref().take(self.interface.clocks.len()).collect();
        Ok(Compiled { interface: self.interface, settle, trigger, starter, edges, loops: codes.collect() })
    }
}
