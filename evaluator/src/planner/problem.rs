//! A request with one guess for each file, and the part of the graph that bears on it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Node;
use super::oracle::{Oracle, Val};
use super::routes::Routes;
use super::{Bind, Graph, Kind, OpId, PortTag, Request, Rules, Source, StateId, TagRule};

/// How many of a state's files that finished steps have already read stay on offer. Without a
/// limit, each round of a loop would try the files of all the rounds before it.
const HISTORY: usize = 4;

/// How many of the rules of a valid plan are enforced. Each level includes those before it.
/// The lower levels serve to find a plan that is nearly right, and say what is wrong with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rigor {
    States,
    AskedOps,
    Order,
    Files,
    Binds,
    Tags,
}

/// One guess at the states of a request's files, with the preferred ops that are being tried.
#[derive(Clone)]
pub(super) struct Guess {
    pub inputs: Vec<Kind<Val>>,
    pub wanted: Vec<Kind<Val>>,
    pub preferred: Vec<OpId>,
}

pub(super) struct Problem<'a, R: Rules> {
    pub graph: &'a Graph,
    pub oracle: &'a Oracle<'a, R>,
    pub rigor: Rigor,
    pub inputs: &'a [Kind<Val>],
    pub wanted: &'a [Kind<Val>],
    pub through: &'a [OpId],
    pub binds: &'a [Bind],
    /// The steps that have run, and their settled tags.
    pub done: Vec<Node>,
    pub done_tags: Vec<Vec<(PortTag, Val)>>,
    /// Their outputs that a new step may read, newest first.
    pub done_files: Vec<Source>,
    /// The ops that the plan must hold, and how often.
    pub asked: Vec<(OpId, usize)>,
    /// The ops on a route from the inputs to the wanted files.
    pub routes: Routes<'a>,
    pub distances: Vec<Option<u64>>,
    /// For each state, the tags that can decide between plans.
    pub relevant: Vec<Vec<usize>>,
}

impl<'a, R: Rules> Problem<'a, R> {
    pub fn new(
        oracle: &'a Oracle<'a, R>,
        request: &'a Request<R::Value>,
        guess: &'a Guess,
        rigor: Rigor,
    ) -> Result<Self, R::Error> {
        let graph = oracle.graph;
        let from: Vec<_> = guess.inputs.iter().map(|kind| kind.state).collect();
        let to: Vec<_> = guess.wanted.iter().map(|kind| kind.state).collect();
        let mut routes = Routes::all(graph).between(&from, &to);
        for &op in routes.ops.iter().chain(request.done.iter().map(|step| &step.op)) {
            oracle.load(op)?;
        }
        let is_off =
            |op| oracle.spec(op).when.as_ref().is_some_and(Vec::is_empty) && oracle.when(op, Vec::new()) == Ok(false);
        if rigor == Rigor::Tags && routes.ops.iter().any(|&op| is_off(op)) {
            routes = routes.only(|op| !is_off(op)).between(&from, &to);
        }

        let node = |step: &super::Step<_>| Node { op: step.op, inputs: step.inputs.clone() };
        let done: Vec<_> = request.done.iter().map(node).collect();
        let made = done.iter().flat_map(|node| &graph.op(node.op).outputs);
        let at_hand: Vec<_> = from.iter().copied().chain(made.map(|port| port.state)).collect();
        Ok(Self {
            graph,
            oracle,
            rigor,
            inputs: &guess.inputs,
            wanted: &guess.wanted,
            through: &request.through,
            binds: &request.binds,
            done_tags: request.done.iter().map(|step| oracle.intern_all(&step.tags)).collect(),
            done_files: files_on_offer(graph, &done),
            done,
            asked: asked_ops(request, guess),
            distances: routes.distances(&at_hand, |op| oracle.spec(op).weight),
            relevant: relevant_tags(oracle, &routes, &guess.wanted),
            routes,
        })
    }

    pub fn state_of(&self, nodes: &[Node], file: Source) -> StateId {
        match file {
            Source::Input(input) => self.inputs[input].state,
            Source::Output { step, port } => self.graph.op(nodes[step].op).outputs[port].state,
        }
    }

    /// How often `op` may occur on one path between late tags.
    pub fn allowance(&self, op: OpId) -> usize {
        self.through.iter().filter(|&&named| named == op).count().max(1)
    }

    /// Whether `--through` names `op` only after its last mention of `other`.
    pub fn comes_after(&self, op: OpId, other: OpId) -> bool {
        let first = self.through.iter().position(|&named| named == op);
        let last = self.through.iter().rposition(|&named| named == other);
        first.zip(last).is_some_and(|(first, last)| first > last)
    }

    /// Two ports of an op may share a file only if the user has bound both.
    pub fn may_share(&self, op: OpId, ports: [usize; 2]) -> bool {
        let is_bound = |port| self.binds.iter().any(|bind| (bind.op, bind.port) == (op, port));
        self.rigor < Rigor::Files || ports.into_iter().all(is_bound)
    }
}

/// One bit for each of the first few inputs and asked ops, which every plan has to take in.
pub(super) fn duty(index: usize) -> u128 {
    u32::try_from(index).ok().and_then(|shift| 1u128.checked_shl(shift)).unwrap_or(0)
}

fn asked_ops<V>(request: &Request<V>, guess: &Guess) -> Vec<(OpId, usize)> {
    let mut asked: Vec<(OpId, usize)> = Vec::new();
    for &op in &request.through {
        match asked.iter_mut().find(|(other, _)| *other == op) {
            Some((_, times)) => *times += 1,
            None => asked.push((op, 1)),
        }
    }
    for op in request.binds.iter().map(|bind| bind.op).chain(guess.preferred.iter().copied()) {
        if asked.iter().all(|&(other, _)| other != op) {
            asked.push((op, 1));
        }
    }
    asked
}

fn files_on_offer(graph: &Graph, done: &[Node]) -> Vec<Source> {
    let read: FxHashSet<Source> = done.iter().flat_map(|node| &node.inputs).copied().collect();
    let mut offered: FxHashMap<StateId, usize> = FxHashMap::default();
    let mut files = Vec::new();
    for (step, node) in done.iter().enumerate().rev() {
        for (port, output) in graph.op(node.op).outputs.iter().enumerate() {
            let file = Source::Output { step, port };
            if read.contains(&file) {
                let count = offered.entry(output.state).or_default();
                *count += 1;
                if *count > HISTORY {
                    continue;
                }
            }
            files.push(file);
        }
    }
    files
}

/// The tags that a `when` or a demand reads, and those that they are computed from.
fn relevant_tags<R: Rules>(oracle: &Oracle<R>, routes: &Routes, wanted: &[Kind<Val>]) -> Vec<Vec<usize>> {
    let graph = oracle.graph;
    let of_input = |op: OpId, at: &PortTag| (graph.op(op).inputs[at.port].state, at.tag);
    let mut pending = Vec::new();
    for kind in wanted {
        pending.extend(kind.tags.iter().map(|&(tag, _)| (kind.state, tag)));
    }
    for &op in &routes.ops {
        let spec = oracle.spec(op);
        let read = spec.demands.iter().map(|(at, _)| at).chain(spec.when.iter().flatten());
        pending.extend(read.map(|at| of_input(op, at)));
    }
    let mut relevant = vec![Vec::new(); graph.states.len()];
    while let Some((state, tag)) = pending.pop() {
        if relevant[state.0].contains(&tag) {
            continue;
        }
        relevant[state.0].push(tag);
        for &(op, port) in &routes.makers[state.0] {
            for (at, rule) in &oracle.spec(op).tags {
                if let TagRule::Computed(reads) = rule
                    && *at == (PortTag { port, tag })
                {
                    pending.extend(reads.iter().map(|at| of_input(op, at)));
                }
            }
        }
    }
    relevant
}
