//! Decides which processes can be compiled, and what the others need to see of them.

use std::collections::BTreeMap;

use fud3_sim_ir::{Design, ExprKind, Layout, Node, Process, ProcessId, ProcessKind, Stmt, Usage, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::action::{self, Target};
use crate::graph::{Graph, Slot};
use crate::link::Drivers;
use crate::lower::{Lowered, Unsupported};

/// Finds the variable that a word of the state belongs to.
pub(crate) struct Owners(Vec<(u32, VarId)>);

impl Owners {
    pub fn new(design: &Design, layout: &Layout) -> Self {
        let sized =
            (0..design.vars.len() as u32).map(VarId).filter(|var| design.vars[var.index()].ty.words() != Some(0));
        let mut starts: Vec<_> = sized.filter_map(|var| Some((layout.offset(var)? as u32, var))).collect();
        starts.sort_unstable();
        Self(starts)
    }

    pub fn of(&self, word: u32) -> VarId {
        self.0[self.0.partition_point(|&(start, _)| start <= word) - 1].1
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
}

pub(crate) struct Partition<'a> {
    design: &'a Design,
    pub owners: Owners,
    pub compiled: BTreeMap<ProcessId, Lowered>,
    /// The combinational and clocked processes that stay in the interpreter.
    pub refused: Vec<(ProcessId, Unsupported)>,
    pub interest: Vec<Interest>,
}

impl<'a> Partition<'a> {
    pub fn new(design: &'a Design, layout: &Layout, waves: bool) -> Self {
        let mut interest = vec![Interest::default(); design.vars.len()];
        for signal in design.scopes.iter().flat_map(|scope| &scope.signals).filter(|_| waves) {
            interest[signal.var.index()] = Interest { needed: true, shown: true, ..Interest::default() };
        }
        let (owners, compiled, refused) = (Owners::new(design, layout), BTreeMap::new(), Vec::new());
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

    pub fn interpret(&mut self, id: ProcessId, reason: Unsupported) {
        self.compiled.remove(&id);
        let process = &self.design.processes[id.index()];
        let usage = Usage::of_process(self.design, process);
        let (comb, clocked) = (process.kind == ProcessKind::Comb, matches!(process.kind, ProcessKind::Clocked(_)));
        self.refused.extend((comb || clocked).then_some((id, reason)));
        let lasts = comb || clocked || self.outlasts_time_zero(process, &usage);
        for var in usage.reads {
            let interest = &mut self.interest[var.index()];
            interest.needed = true;
            interest.read |= lasts;
            interest.watched |= comb;
        }
        usage.waits.iter().for_each(|var| self.interest[var.index()].watched = true);
        usage.writes.iter().for_each(|var| self.interest[var.index()].written |= lasts);
    }

    fn outlasts_time_zero(&self, process: &Process, usage: &Usage) -> bool {
        let mut waits = |node| match node {
            Node::Stmt(Stmt::NonBlocking { delay, .. }) => delay.is_some(),
            Node::Stmt(stmt) => {
                matches!(
                    stmt,
                    Stmt::Delay(_) | Stmt::Await(_) | Stmt::Wait(_) | Stmt::Inertial { .. } | Stmt::Force(..)
                )
            }
            Node::Expr(expr) => matches!(&expr.kind, ExprKind::Builtin(call) if call.callee.watches_arguments()),
            Node::Place(_) => false,
        };
        let called = usage.routines.iter().flat_map(|routine| &self.design.routines[routine.index()].body);
        process.kind == ProcessKind::Thread
            && process.body.iter().chain(called).any(|stmt| Node::Stmt(stmt).any(&mut waits))
    }

    /// Hands over to the interpreter each process whose blocking assignments could be seen in an order that
    /// dataflow does not keep. Returns the combinational drivers that remain.
    pub fn settle_conflicts(&mut self, graph: &Graph) -> Drivers {
        loop {
            let (drivers, conflicts) = self.conflicts(graph);
            if conflicts.is_empty() {
                return drivers;
            }
            conflicts.into_iter().for_each(|(process, reason)| self.interpret(process, reason));
        }
    }

    fn conflicts(&mut self, graph: &Graph) -> (Drivers, BTreeMap<ProcessId, Unsupported>) {
        let traffic = Traffic::new(self, graph);
        let (mut drivers, mut conflicts, mut unseen) = (Drivers::default(), BTreeMap::new(), Vec::new());
        for (&id, process) in &self.compiled {
            for driver in &process.drivers {
                let var = self.owners.of(driver.word);
                let (interest, word) = (self.interest[var.index()], &traffic.words[&driver.word]);
                let shared = interest.written
                    || traffic.computed_writes.contains(&var)
                    || driver.bits & (word.assigned_twice | word.deferred) != 0;
                let read = driver.bits & word.read != 0 || traffic.computed_reads.contains(&var);
                let read_by_others = word.readers.iter().any(|&(other, bits)| other != id && bits & driver.bits != 0)
                    || traffic.computed_reads.contains(&var);
                if shared && !read && !interest.needed {
                    // Such as a loop's counter that several processes share.
                    unseen.push((id, driver.word));
                } else if shared {
                    conflicts.insert(id, Unsupported("assigns a variable that another process writes too"));
                } else if process.triggers.is_empty() {
                    drivers.entry(driver.word).or_default().push((id, *driver));
                } else if read_by_others || interest.read {
                    conflicts.insert(id, Unsupported("passes a value on with a blocking assignment"));
                }
            }
        }
        if conflicts.is_empty() {
            for (id, word) in unseen {
                self.compiled.entry(id).and_modify(|process| process.drivers.retain(|driver| driver.word != word));
            }
        }
        (drivers, conflicts)
    }
}

/// How the compiled processes use each word.
#[derive(Default)]
struct Traffic {
    words: FxHashMap<u32, WordTraffic>,
    /// Memories that are accessed by a computed index.
    computed_reads: FxHashSet<VarId>,
    computed_writes: FxHashSet<VarId>,
}

#[derive(Default)]
struct WordTraffic {
    assigned: u64,
    assigned_twice: u64,
    deferred: u64,
    read: u64,
    readers: Vec<(ProcessId, u64)>,
}

impl Traffic {
    fn new(partition: &Partition, graph: &Graph) -> Self {
        let mut traffic = Self::default();
        for (&id, process) in &partition.compiled {
            for driver in &process.drivers {
                let word = traffic.words.entry(driver.word).or_default();
                word.assigned_twice |= word.assigned & driver.bits;
                word.assigned |= driver.bits;
            }
            for (&word, &bits) in &process.inputs {
                let word = traffic.words.entry(word).or_default();
                word.read |= bits;
                word.readers.push((id, bits));
            }
            traffic.computed_reads.extend(&process.memories);
            action::for_each_write(&process.actions, &mut |write, _| match write.target {
                Target::Word(Slot::State(word)) => {
                    traffic.words.entry(word).or_default().deferred |= graph.possible(write.bits)
                }
                target => traffic.computed_writes.extend(partition.owners.of_target(target)),
            });
        }
        traffic
    }
}
