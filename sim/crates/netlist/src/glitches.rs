//! Keeps glitches away from the logic that would remember them.
//!
//! The interpreter runs each combinational process after its writers, so a latch sees only settled values. A kernel
//! settles all its logic at once, before the interpreted logic and again after it. In between, whatever it has
//! computed from an interpreted value is out of date. So no such value may lead to a process that keeps state.

use fud3_sim_ir::{Expr, ExprKind, Node, Place, PlaceKind, ProcessId, Stmt, Usage, VarId};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, IntoNeighbors, Reversed, VisitMap, Visitable};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::partition::Partition;
use crate::refusal::Refusal;

const BEHIND: Refusal = Refusal::Other("lies between interpreted logic and something that keeps state");

impl Partition<'_> {
    /// Hands to the interpreter the compiled logic that could show a glitch. Returns whether there was any.
    pub fn resolve_glitches(&mut self) -> bool {
        let is_comb = |id: &ProcessId| self.design.processes[id.index()].kind.is_logic();
        let interpreted: Vec<ProcessId> = self.refused.iter().map(|(id, _)| *id).filter(is_comb).collect();
        let latches = self.latches();
        if interpreted.is_empty() && latches.is_empty() {
            return false;
        }
        let flow = Dataflow::new(self, &interpreted);

        // The interpreter goes round blocks that feed each other, even where their bits form no loop.
        let cycles = kosaraju_scc(&flow.graph).into_iter().filter(|cycle| cycle.len() > 1);
        let in_cycle: FxHashSet<NodeIndex> = cycles.flatten().collect();
        let looped = latches.iter().filter(|&&(id, _)| in_cycle.contains(&node(id)));
        let mut moved: Vec<_> = looped.map(|&(id, var)| (id, Refusal::LoopedLatch(var))).collect();

        if moved.is_empty() {
            let stateful = self.refused.iter().filter(|(id, reason)| is_comb(id) && self.keeps_state(*id, reason));
            let stale = reach(&flow.graph, interpreted.iter().copied());
            let heeded =
                reach(Reversed(&flow.graph), stateful.map(|(id, _)| *id).chain(latches.iter().map(|(id, _)| *id)));
            let between =
                self.compiled.keys().filter(|&&id| stale.is_visited(&node(id)) && heeded.is_visited(&node(id)));
            moved = between.map(|&id| (id, BEHIND)).collect();
        }
        let any = !moved.is_empty();
        moved.into_iter().for_each(|(id, reason)| self.interpret(id, reason));
        any
    }

    /// The compiled processes that may leave a variable as it was where something looks at it, each with that variable.
    fn latches(&self) -> Vec<(ProcessId, VarId)> {
        let mut read = FxHashSet::default();
        for process in self.compiled.values() {
            read.extend(process.inputs.keys().map(|&word| self.owners.of(word)));
            read.extend(&process.memories);
        }
        let is_read = |var: VarId| read.contains(&var) || self.interest[var.index()].needed;
        let logic = self.compiled.iter().filter(|(_, process)| process.triggers.is_empty());
        let latches = logic.filter_map(|(&id, process)| {
            let held = process.drivers.iter().filter(|driver| driver.holds);
            Some((id, held.map(|driver| self.owners.of(driver.word)).find(|&var| is_read(var))?))
        });
        latches.collect()
    }

    /// Whether an interpreted process may leave a trace of a run on values that had not settled.
    fn keeps_state(&self, id: ProcessId, reason: &Refusal) -> bool {
        let [assignment @ Stmt::Assign(..)] = &self.design.processes[id.index()].body[..] else { return true };
        let leaves_trace = &mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Builtin(call), .. }) => !call.callee.is_pure(),
            Node::Expr(Expr { kind: ExprKind::Call(_) | ExprKind::After(..), .. }) => true,
            Node::Place(Place { kind: PlaceKind::Element(_, at) | PlaceKind::Select(_, at), .. }) => {
                at.as_bits().is_none()
            }
            _ => false,
        };
        matches!(reason, Refusal::Loop(_) | Refusal::Shared(_)) || Node::Stmt(assignment).any(leaves_trace)
    }
}

/// Leads from each combinational process to those that read what it writes. The first nodes are the processes.
struct Dataflow {
    graph: DiGraph<(), ()>,
    /// A node between the writers and the readers of a variable, where one side is not known bit by bit.
    junctions: FxHashMap<(VarId, Writers), NodeIndex>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Writers {
    All,
    Interpreted,
}

impl Dataflow {
    fn new(partition: &Partition, interpreted: &[ProcessId]) -> Self {
        let Partition { design, owners, .. } = partition;
        let mut flow = Self { graph: DiGraph::new(), junctions: FxHashMap::default() };
        design.processes.iter().for_each(|_| _ = flow.graph.add_node(()));
        for &id in interpreted {
            let usage = Usage::of_process(design, &design.processes[id.index()]);
            usage.reads.iter().for_each(|&var| flow.read(id, var, Writers::All));
            for &var in &usage.writes {
                flow.write(id, var, Writers::All);
                flow.write(id, var, Writers::Interpreted);
            }
        }
        let compiled = || partition.compiled.iter().filter(|(_, process)| process.triggers.is_empty());
        let mut drivers = FxHashMap::<u32, Vec<(ProcessId, u64)>>::default();
        for (&id, process) in compiled() {
            for driver in &process.drivers {
                drivers.entry(driver.word).or_default().push((id, driver.bits));
                flow.write(id, owners.of(driver.word), Writers::All);
            }
        }
        for (&id, process) in compiled() {
            process.memories.iter().for_each(|&var| flow.read(id, var, Writers::All));
            for (&word, &read) in &process.inputs {
                flow.read(id, owners.of(word), Writers::Interpreted);
                for &(writer, _) in drivers.get(&word).into_iter().flatten().filter(|(_, bits)| bits & read != 0) {
                    flow.graph.add_edge(node(writer), node(id), ());
                }
            }
        }
        flow
    }

    fn read(&mut self, reader: ProcessId, var: VarId, writers: Writers) {
        let junction = self.junction(var, writers);
        self.graph.add_edge(junction, node(reader), ());
    }

    fn write(&mut self, writer: ProcessId, var: VarId, writers: Writers) {
        let junction = self.junction(var, writers);
        self.graph.add_edge(node(writer), junction, ());
    }

    fn junction(&mut self, var: VarId, writers: Writers) -> NodeIndex {
        *self.junctions.entry((var, writers)).or_insert_with(|| self.graph.add_node(()))
    }
}

fn node(process: ProcessId) -> NodeIndex {
    NodeIndex::new(process.index())
}

/// These processes, and all that they lead to.
fn reach<G>(graph: G, starts: impl Iterator<Item = ProcessId>) -> G::Map
where
    G: IntoNeighbors<NodeId = NodeIndex> + Visitable,
{
    let mut search = Dfs::from_parts(starts.map(node).collect(), graph.visit_map());
    while search.next(graph).is_some() {}
    search.discovered
}
