//! Finds the processes that would behave differently as dataflow, and hands them to the interpreter.
//!
//! Compiled processes run before the interpreted ones of the same edge, and their blocking assignments take effect
//! late, with the non-blocking ones. The standard would allow most of what that changes. But a run switches engines
//! whenever its machine code is ready, so even a design with races must not be able to tell.

use fud3_sim_ir::{ProcessId, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::action::{self, Target};
use crate::graph::{Graph, Slot};
use crate::link::Drivers;
use crate::lower::{Driver, Lowered};
use crate::netlist::Logic;
use crate::partition::Partition;
use crate::refusal::Refusal;

impl Partition<'_> {
    /// Before linking. Returns the combinational drivers that remain.
    pub fn resolve_conflicts(&mut self, graph: &Graph) -> Drivers {
        let traffic = loop {
            let traffic = Traffic::new(self, graph);
            let conflict = |(&id, process)| Some((id, self.conflict(&traffic, id, process)?));
            let conflicts: Vec<_> = self.compiled.iter().filter_map(conflict).collect();
            if conflicts.is_empty() {
                break traffic;
            }
            conflicts.into_iter().for_each(|(id, reason)| self.interpret(id, reason));
        };
        let mut drivers = Drivers::default();
        for (&id, process) in self.compiled.iter().filter(|(_, process)| process.triggers.is_empty()) {
            // What is still shared is seen by nobody, like the counter of several loops.
            for driver in process.drivers.iter().filter(|driver| !self.is_shared(&traffic, driver)) {
                drivers.entry(driver.word).or_default().push((id, *driver));
            }
        }
        drivers
    }

    fn conflict(&self, traffic: &Traffic, id: ProcessId, process: &Lowered) -> Option<Refusal> {
        let clocked = !process.triggers.is_empty();
        for driver in &process.drivers {
            let var = self.owners.of(driver.word);
            let mut readers = traffic.words[&driver.word].readers.iter().filter(|&(_, bits)| bits & driver.bits != 0);
            let interest = self.interest[var.index()];
            let indexed = traffic.computed_reads.contains(&var);
            if self.is_shared(traffic, driver) && (interest.needed || indexed || readers.clone().next().is_some()) {
                return Some(Refusal::Shared(var));
            }
            let races = |&(other, _): &(ProcessId, u64)| other > id && !self.compiled[&other].triggers.is_empty();
            if clocked && (interest.read || indexed || readers.any(races)) {
                return Some(Refusal::PassedOn(var));
            }
        }
        if clocked { self.interpreted_predecessor(id, process).map(Refusal::Follows) } else { None }
    }

    fn is_shared(&self, traffic: &Traffic, driver: &Driver) -> bool {
        let var = self.owners.of(driver.word);
        let word = &traffic.words[&driver.word];
        self.interest[var.index()].written
            || traffic.computed_writes.contains(&var)
            || driver.bits & (word.assigned_twice | word.deferred) != 0
    }

    /// An earlier process in the interpreter, whose writes this one must come after.
    fn interpreted_predecessor(&self, id: ProcessId, process: &Lowered) -> Option<ProcessId> {
        let mut rivals = Vec::new();
        action::for_each_write(&process.actions, &mut |write, _| {
            rivals.extend(self.owners.of_target(write.target).and_then(|var| self.interest[var.index()].first_writer));
        });
        let reads = process.inputs.keys().map(|&word| self.owners.of(word)).chain(process.memories.iter().copied());
        rivals.extend(reads.filter_map(|var| self.interest[var.index()].first_assigner));
        rivals.into_iter().min().filter(|&first| first < id)
    }

    /// After linking: blocking assignments that reach, through combinational logic, something that acts before the
    /// non-blocking ones are done. Returns whether there were any.
    pub fn resolve_early_effects(&mut self, graph: &Graph, logic: &Logic) -> bool {
        let acts_early = |word| self.interest[self.owners.of(word).index()].read;
        let outputs = logic.outputs.iter().filter(|output| output.holds || acts_early(output.word));
        let roots = outputs.map(|output| output.value).chain(logic.signals.iter().map(|signal| signal.value));
        let early = self.owners.read_by(graph, roots);
        let mut culprits = Vec::new();
        for (&id, process) in self.compiled.iter().filter(|(_, process)| !process.triggers.is_empty()) {
            let mut assigned = process.drivers.iter().map(|driver| self.owners.of(driver.word));
            culprits.extend(assigned.find(|var| early.binary_search(var).is_ok()).map(|var| (id, var)));
        }
        culprits.iter().for_each(|&(id, var)| self.interpret(id, Refusal::PassedOn(var)));
        !culprits.is_empty()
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
                traffic.words.entry(word).or_default().readers.push((id, bits));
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
