//! Which processes are compiled, and what the others do with the variables.

use std::collections::BTreeMap;

use fud3_sim_ir::{Design, ExprKind, Layout, Node, Process, ProcessId, ProcessKind, Stmt, Trigger, Usage, VarId};
use rustc_hash::FxHashMap;

use crate::action::{Target, Write};
use crate::graph::{Graph, NodeId, Op, Slot};
use crate::kernel::Timing;
use crate::lower::Lowered;
use crate::refusal::Refusal;

/// Finds the variable that a word of the state belongs to.
pub(crate) struct Owners(pub Layout);

impl Owners {
    pub fn of(&self, word: u32) -> VarId {
        self.0.owner(word as usize)
    }

    /// The word that tells whether this bit is known, if it has four states.
    pub fn known_word(&self, bit: u32) -> Option<u32> {
        (self.0.plane_gap(self.of(bit)) > 0).then_some(bit + 1)
    }

    /// The word itself, or the one whose known bits it tells.
    pub fn value_word(&self, word: u32) -> u32 {
        self.0.value_word(self.of(word), word as usize).map_or(word, |word| word as u32)
    }

    /// The variables that some nodes depend on, sorted.
    pub fn read_by(&self, graph: &Graph, roots: impl Iterator<Item = NodeId>) -> Vec<VarId> {
        let cone = graph.cone(roots);
        let read = |id: NodeId| match graph[id].op {
            Op::Word(Slot::State(word)) => Some(self.of(word)),
            Op::Read(memory) => Some(self.of(memory.base)),
            _ => None,
        };
        let mut vars: Vec<VarId> = graph.ids().filter(|id| cone[id.index()]).filter_map(read).collect();
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    /// The variable of a write that takes effect in its own time step.
    pub fn of_undelayed(&self, write: &Write) -> Option<VarId> {
        if write.timing == Timing::Delayed { None } else { self.of_target(write.target) }
    }

    pub fn of_target(&self, target: Target) -> Option<VarId> {
        match target {
            Target::Word(Slot::State(word)) => Some(self.of(word)),
            Target::Word(Slot::Scratch(_)) => None,
            Target::Element(memory, _) => Some(self.of(memory.base)),
        }
    }
}

/// What the interpreted processes do with a variable.
#[derive(Clone, Copy, Default)]
pub(crate) struct Interest {
    /// Its value matters at some time, if only at the end.
    pub needed: bool,
    /// A waveform shows it.
    pub shown: bool,
    /// It is read while the design runs.
    pub read: bool,
    /// A change of it must be made known.
    pub watched: bool,
    /// It is written while the design runs.
    pub written: bool,
    /// The first clocked process that writes it, and the first that does so with a blocking assignment.
    pub first_writer: Option<ProcessId>,
    pub first_assigner: Option<ProcessId>,
}

pub(crate) struct Partition<'a> {
    pub design: &'a Design,
    pub owners: Owners,
    pub compiled: BTreeMap<ProcessId, Lowered>,
    /// The combinational and clocked processes that stay in the interpreter.
    pub refused: Vec<(ProcessId, Refusal)>,
    pub interest: Vec<Interest>,
}

impl<'a> Partition<'a> {
    pub fn new(design: &'a Design, layout: &Layout, waves: bool) -> Self {
        let mut interest = vec![Interest::default(); design.vars.len()];
        if waves {
            for signal in design.scopes.iter().flat_map(|scope| &scope.signals) {
                interest[signal.var.index()] = Interest { needed: true, shown: true, ..Interest::default() };
            }
        }
        let owners = Owners(layout.clone());
        let compiled = BTreeMap::new();
        let refused = Vec::new();
        Self { design, owners, compiled, refused, interest }
    }

    /// Whether the variable must hold its value whenever logic has settled.
    pub fn is_observed(&self, var: VarId) -> bool {
        self.interest[var.index()].read || self.interest[var.index()].shown
    }

    /// The variables that the interpreter needs, and all that they are combinational functions of, since it
    /// computes them again when it takes over. So does it the checks that combinational processes make.
    pub fn needed_afterwards(&self, graph: &Graph) -> Vec<bool> {
        let mut needed: Vec<bool> = self.interest.iter().map(|interest| interest.needed).collect();
        let mut makers: FxHashMap<VarId, Vec<&Lowered>> = FxHashMap::default();
        let mut pending = Vec::new();
        for process in self.compiled.values().filter(|process| process.triggers.is_empty()) {
            let vars = process.drivers.iter().map(|driver| self.owners.of(driver.word));
            vars.clone().for_each(|var| makers.entry(var).or_default().push(process));
            if vars.clone().any(|var| needed[var.index()]) || graph.possible(process.failing) != 0 {
                pending.push(process);
            }
        }
        while let Some(process) = pending.pop() {
            for var in process.inputs.keys().map(|&word| self.owners.of(word)).chain(process.memories.iter().copied()) {
                needed[var.index()] = true;
                pending.extend(makers.remove(&var).into_iter().flatten());
            }
        }
        needed
    }

    pub fn interpret(&mut self, id: ProcessId, reason: Refusal) {
        self.compiled.remove(&id);
        let process = &self.design.processes[id.index()];
        let usage = Usage::of_process(self.design, process);
        let comb = process.kind.is_logic();
        let clocked = matches!(process.kind, ProcessKind::Clocked(_));
        self.refused.extend((comb || clocked).then_some((id, reason)));
        let postponed = process.kind == ProcessKind::Postponed;
        let lasts =
            comb || clocked || postponed || process.kind == ProcessKind::Thread && self.reaches(process, &usage, waits);
        for var in &usage.reads {
            let interest = &mut self.interest[var.index()];
            interest.needed = true;
            interest.read |= lasts;
            interest.watched |= comb || postponed;
        }
        usage.waits.iter().for_each(|var| self.interest[var.index()].watched = true);
        let note = |first: &mut Option<ProcessId>| *first = Some(first.map_or(id, |other| other.min(id)));
        for var in &usage.writes {
            let interest = &mut self.interest[var.index()];
            interest.written |= lasts;
            if clocked {
                note(&mut interest.first_writer);
            }
            if clocked && usage.non_blocking.binary_search(var).is_err() {
                note(&mut interest.first_assigner);
            }
        }
    }

    /// The words and bits that trigger a compiled process, and that a thread may pulse.
    pub fn pulsed_bits(&self, id: ProcessId) -> Vec<(u32, u32)> {
        let ProcessKind::Clocked(triggers) = &self.design.processes[id.index()].kind else { return Vec::new() };
        let plain: Option<Vec<_>> = triggers.iter().map(Trigger::plain_bits).collect();
        let written = plain.into_iter().flatten().filter(|(var, _)| self.interest[var.index()].written);
        written.filter_map(|(var, bit)| Some((self.owners.0.offset(var)? as u32 + bit / 64, bit % 64))).collect()
    }

    /// Whether a node of the process, or of a routine that it calls, passes the test.
    fn reaches(&self, process: &Process, usage: &Usage, mut test: impl FnMut(Node) -> bool) -> bool {
        let called = usage.routines.iter().flat_map(|routine| &self.design.routines[routine.index()].body);
        process.body.iter().chain(called).any(|stmt| Node::Stmt(stmt).any(&mut test))
    }
}

/// Whether it can make a thread outlast time 0.
fn waits(node: Node) -> bool {
    match node {
        Node::Stmt(Stmt::NonBlocking { delay, .. }) => delay.is_some(),
        Node::Stmt(Stmt::Delay(delay)) => crate::delay::ticks(delay) != Some(0),
        Node::Stmt(stmt) => {
            matches!(stmt, Stmt::Await(_) | Stmt::Wait(_) | Stmt::Inertial { .. } | Stmt::Force(..))
        }
        Node::Expr(expr) => matches!(&expr.kind, ExprKind::Builtin(call) if call.callee.watches_arguments()),
        Node::Place(_) => false,
    }
}
