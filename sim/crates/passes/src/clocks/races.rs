//! Finds the logic whose non-blocking assignments keep it from racing a clock edge.
//!
//! A latch that a clock opens changes in the same step as that clock. With `<=`, the registers of that edge sample it
//! first, however many gates lie between the clock and the latch, or between the latch and them.

use fud3_sim_ir::{self as ir, Design, Edge, Node, Process, ProcessKind, Stmt, Trigger, Usage, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Writers;

type Vars = FxHashSet<VarId>;

#[derive(Default)]
pub(crate) struct Races {
    /// What a process waits for an edge of.
    edges: Vars,
    /// The variables of `edges`, and every variable from which logic computes one.
    timing: Vars,
    /// The clocks, their sources, and the outputs of the gates that read a clock or a source.
    clocks: Vars,
    /// The variables that a process reads after an edge, and every variable from which logic computes one.
    sampled: Vars,
}

/// A process that has no edge.
struct Logic {
    usage: Usage,
    is_continuous: bool,
}

impl Races {
    pub fn of(design: &Design, writers: &[Writers]) -> Self {
        let mut this = Self::default();
        let mut logic = Vec::new();
        let is_bit = |var: &VarId| design.vars[var.index()].ty.width() == Some(1);
        for process in &design.processes {
            let usage = Usage::of(design, process.body.iter().map(Node::Stmt));
            match process.kind {
                ProcessKind::Comb => logic.push(Logic { usage, is_continuous: true }),
                ProcessKind::Always(_) | ProcessKind::Level(_) => logic.push(Logic { usage, is_continuous: false }),
                _ => this.add_sampler(design, process, &usage),
            }
        }
        let sets_bits = |usage: &Usage| usage.non_blocking.is_empty() && usage.writes.iter().all(is_bit);
        let gates = || logic.iter().filter(|it| it.is_continuous || sets_bits(&it.usage)).map(|it| &it.usage);
        this.timing = spread(&this.edges, gates().map(|it| (&it.writes[..], &it.reads[..])));

        // An enable comes from hardware, and the source of a clock from outside. The search stops at a gate's latch.
        let wires = logic.iter().filter(|it| it.is_continuous).map(|it| (&it.usage.writes[..], &it.usage.reads[..]));
        let upstream = spread(&this.clocks, wires);
        this.clocks.extend(upstream.into_iter().filter(|var| is_bit(var) && writers[var.index()].hardware == 0));
        this.clocks = spread(&this.clocks, gates().map(|it| (&it.reads[..], &it.writes[..])));

        // Logic that races stays as it is, and so holds back whatever feeds it.
        let passing = logic.iter().map(|it| &it.usage).filter(|it| it.non_blocking.is_empty() || !this.is_clocked(it));
        this.sampled = spread(&this.sampled, passing.map(|it| (&it.writes[..], &it.reads[..])));
        this
    }

    fn add_sampler(&mut self, design: &Design, process: &Process, usage: &Usage) {
        let mut triggers: Vec<&Trigger> = Vec::new();
        match &process.kind {
            ProcessKind::Clocked(list) => triggers.extend(list),
            _ => ir::walk(&process.body, &mut |node| {
                if let Node::Stmt(Stmt::Await(list)) = node {
                    triggers.extend(list);
                }
            }),
        }
        let edges = triggers.iter().filter(|trigger| trigger.edge != Edge::Change);
        let edges = Usage::of(design, edges.map(|trigger| Node::Expr(&trigger.value))).reads;
        if !edges.is_empty() {
            let data: Vars =
                usage.reads.iter().copied().filter(|var| usage.waits.binary_search(var).is_err()).collect();
            // A reset is read as well as waited for.
            self.clocks.extend(edges.iter().filter(|var| !data.contains(var)));
            self.edges.extend(edges);
            self.sampled.extend(data);
        }
    }

    fn is_clocked(&self, usage: &Usage) -> bool {
        usage.reads.iter().any(|var| self.clocks.contains(var))
    }

    /// Whether an edge could tell if the non-blocking assignments of a block were blocking.
    pub fn affect(&self, design: &Design, body: &[Stmt], usage: &Usage) -> bool {
        let assigns = |vars: &Vars| usage.non_blocking.iter().any(|var| vars.contains(var));
        // The latch of a clock gate only looks at its clock, whereas this makes a later one of it.
        let mut delays_clock = |node| match node {
            Node::Stmt(Stmt::NonBlocking { value, .. }) => self.is_clocked(&Usage::of(design, [Node::Expr(value)])),
            _ => false,
        };
        self.is_clocked(usage)
            && (assigns(&self.sampled)
                || assigns(&self.edges)
                || assigns(&self.timing) && body.iter().any(|stmt| Node::Stmt(stmt).any(&mut delays_clock)))
    }
}

/// These variables and all that they lead to. A link leads from any of its first variables to all of its second.
fn spread<'a>(start: &Vars, links: impl Iterator<Item = (&'a [VarId], &'a [VarId])>) -> Vars {
    let mut leaving = FxHashMap::<VarId, Vec<usize>>::default();
    let mut ends = Vec::new();
    for (from, to) in links {
        from.iter().for_each(|&var| leaving.entry(var).or_default().push(ends.len()));
        ends.push(to);
    }
    let mut reached = start.clone();
    let mut pending = Vec::from_iter(start.iter().copied());
    while let Some(var) = pending.pop() {
        for link in leaving.remove(&var).into_iter().flatten() {
            pending.extend(std::mem::take(&mut ends[link]).iter().filter(|&&var| reached.insert(var)));
        }
    }
    reached
}
