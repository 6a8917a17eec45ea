//! Brings the test bench into the clock loop: the threads that wait for a clock, and the clocked processes that are no
//! plain dataflow.
//!
//! They are lowered as one program, in the order in which the scheduler would run them. Any statement that cannot be
//! compiled becomes a side exit, so it costs a step in the scheduler only when it is reached.
//!
//! `sites` finds where threads wait, `resume` rewrites each as the code from one wait to the next, and `vars` holds the
//! variables that this takes.

mod resume;
mod sites;
mod vars;

use fud3_sim_ir::{Design, Layout, Process, ProcessId, ProcessKind, Stmt, Type, Usage, VarId};
use fud3_sim_passes::bench::{Bench, Strand};
use fud3_sim_passes::clocks::{FreeClock, free_clock_threads};

use self::resume::Resumer;
pub(crate) use self::vars::{QueueVars, Vars, word_of};
use crate::graph::Graph;
use crate::lower::{Context, LoweredBench};
use crate::netlist::Netlist;
use crate::partition::Owners;

/// Each further clock makes every step slower.
const MAX_CLOCKS: usize = 8;
/// A clock that is this many times as slow as the fastest costs less in the scheduler than in the loop.
const SLOW: u64 = 128;

/// One process, or the whole of one strand.
pub(crate) struct Part<'a> {
    pub process: ProcessId,
    pub locals: &'a [Type],
    pub body: Vec<Stmt>,
}

pub(crate) struct CompiledBench {
    pub words: Bench,
    pub vars: Vars,
    pub layout: Layout,
    pub graph: Graph,
    pub lowered: LoweredBench,
}

impl Netlist {
    /// Prepares for a [`Cycle`](crate::Cycle). Does nothing if there is no clock for one.
    pub fn add_bench(&mut self, design: &Design, layout: &Layout) {
        let clocks = self.looped_clocks(design);
        if clocks.is_empty() {
            return;
        }
        let mut vars = Vars::new(design, clocks);
        let refused =
            self.refused().filter(|_| self.optimizations.benches).map(|(id, _)| (id, &design.processes[id.index()]));
        let mut guards = Vec::new();
        let mut parts: Vec<Part> =
            refused.filter_map(|(id, process)| clocked_part(id, process, &mut vars, &mut guards)).collect();
        parts.sort_by_key(|part| part.process);
        let processes = parts.iter().map(|part| part.process).collect();

        let mut strands = Vec::new();
        for strand in sites::strands(design, &vars.clocks).into_iter().filter(|_| self.optimizations.benches) {
            let resumed = Resumer::new(design, &strand, &mut vars).run(&mut guards);
            parts.push(Part { process: strand.process, locals: &[], body: resumed.body });
            strands.push((strand.process, resumed.position, resumed.sites));
        }
        let usage = |part: &Part| Usage::of_process(design, &design.processes[part.process.index()]);
        let usages: Vec<Usage> = parts.iter().map(usage).collect();
        vars.add_shared(design, self, &usages);
        // The scheduler looks at every guard before it runs anything.
        parts.splice(0..0, guards);

        let layout = layout.extended(vars.types());
        let mut context = Context::new(design, &layout, self.optimizations);
        context.delay = self.delay();
        context.scratch = self.scratch.clone();
        context.bench = Some(&vars);
        let mut lowered = context.lower_bench(&parts);
        let Context { graph, scratch, .. } = context;

        let strand = |(process, position, sites)| Strand { process, position: vars::word(&layout, position), sites };
        let words = Bench { processes, strands: strands.into_iter().map(strand).collect(), ..vars.words(&layout) };
        self.scratch = scratch;
        self.state_words = layout.words();
        self.owners = Owners(layout.clone());
        self.watched.resize(design.vars.len() + vars.types().len(), false);
        self.effects.append(&mut lowered.effects);
        // Clocked processes take turns in the design's order, however each was compiled. Threads come after them.
        let is_thread = |id: ProcessId| design.processes[id.index()].kind == ProcessKind::Thread;
        self.effects.sort_by_key(|site| if is_thread(site.process) { usize::MAX } else { site.process.index() });
        self.calls.append(&mut lowered.calls);
        self.bench = Some(CompiledBench { words, vars, layout, graph, lowered });
    }

    /// The fastest free clock, and those that would interrupt it often.
    fn looped_clocks(&self, design: &Design) -> Vec<VarId> {
        let all = free_clock_threads(design);
        let registers = self.registers();
        let is_free = |clock: &&FreeClock| {
            all.iter().filter(|other| other.var == clock.var).count() == 1 && !registers.contains(&clock.var)
        };
        let mut clocks: Vec<&FreeClock> = all.iter().filter(is_free).collect();
        clocks.sort_by_key(|clock| clock.period());
        let Some(&fastest) = clocks.first() else { return Vec::new() };
        // Edges that come by `=` and by `<=` are in different rounds of a time step.
        clocks.retain(|clock| clock.period() / SLOW < fastest.period() && clock.is_deferred == fastest.is_deferred);
        clocks.truncate(if self.optimizations.clocks && self.delay() == 0 { MAX_CLOCKS } else { 1 });
        clocks.into_iter().map(|clock| clock.var).collect()
    }
}

/// `None` if no clock of the loop triggers the process, or one does in a way that the loop cannot follow.
fn clocked_part<'a>(id: ProcessId, process: &'a Process, vars: &mut Vars, guards: &mut Vec<Part>) -> Option<Part<'a>> {
    let ProcessKind::Clocked(triggers) = &process.kind else { return None };
    if !sites::waits_for_clock(triggers, &vars.clocks) || !process.locals.is_empty() && sites::has_guard(triggers) {
        return None;
    }
    let mut body = Vec::new();
    let fires = vars.fires(triggers, &mut body);
    guards.push(Part { process: id, locals: &[], body });
    Some(Part {
        process: id,
        locals: &process.locals,
        body: vec![Stmt::if_else(fires, process.body.clone(), Vec::new())],
    })
}
