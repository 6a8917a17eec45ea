//! Chooses between valid plans, and finds the choices that only the user can make.

use std::collections::BTreeSet;

use super::check::Valid;
use super::problem::Problem;
use super::{Ambiguity, Bind, OpId, Rules, Source, StateId};

/// More plans of one score than this add nothing to a question that a user could answer.
const MAX_TIES: usize = 64;

/// Less is better. The fields are compared in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    weight: u64,
    /// Steps that have run and that the plan makes no use of.
    abandoned: usize,
    ops: Vec<OpId>,
    /// Wanted files that are the same file as an earlier one.
    shared: usize,
    /// Reads of a file that a `--through` op has made a newer version of.
    stale: usize,
    /// Pairs of like ports that take their files out of order.
    crossed: usize,
}

/// The plans with the best score so far, in the order in which they were found.
#[derive(Default)]
pub(super) struct Best {
    score: Option<Score>,
    plans: Vec<Valid>,
}

impl Best {
    pub fn weight(&self) -> Option<u64> {
        self.score.as_ref().map(|score| score.weight)
    }

    pub fn offer<R: Rules>(&mut self, problem: &Problem<R>, plan: Valid) {
        let score = Some(score(problem, &plan));
        if self.score.is_none() || score < self.score {
            *self = Self { score, plans: vec![plan] };
        } else if score == self.score && self.plans.len() < MAX_TIES {
            self.plans.push(plan);
        }
    }

    /// The first plan, and the ports at which the others differ from it.
    pub fn into_choice(self) -> Option<(Valid, Vec<Ambiguity>)> {
        let mut plans = self.plans.into_iter();
        let first = plans.next()?;
        let ours = wiring(&first);
        let mut rivals: Vec<_> = plans.map(|plan| wiring(&plan)).collect();
        let mut ambiguities = Vec::new();
        for bind in &ours {
            let mut origins = vec![bind.origin];
            for rival in rivals.extract_if(.., |rival| !rival.contains(bind)) {
                for other in rival.difference(&ours) {
                    let same_port = (other.op, other.port) == (bind.op, bind.port);
                    if same_port && !origins.contains(&other.origin) {
                        origins.push(other.origin);
                    }
                }
            }
            if origins.len() > 1 {
                ambiguities.push(Ambiguity { op: bind.op, port: bind.port, origins });
            }
        }
        Some((first, ambiguities))
    }
}

fn wiring(plan: &Valid) -> BTreeSet<Bind> {
    let draft = &plan.draft;
    let mut binds = BTreeSet::new();
    for (_, node) in draft.among(&draft.live()) {
        for (port, &file) in node.inputs.iter().enumerate() {
            binds.insert(Bind { op: node.op, port, origin: draft.origin(file) });
        }
    }
    binds
}

fn score<R: Rules>(problem: &Problem<R>, plan: &Valid) -> Score {
    let draft = &plan.draft;
    let mut ops: Vec<_> = draft.nodes[problem.done.len()..].iter().map(|node| node.op).collect();
    ops.sort_unstable();
    let distinct: BTreeSet<_> = draft.wanted.iter().collect();
    Score {
        weight: ops.iter().map(|&op| problem.oracle.spec(op).weight).sum(),
        abandoned: draft.live().into_iter().filter(|&live| !live).count(),
        ops,
        shared: draft.wanted.len() - distinct.len(),
        stale: plan.through.iter().map(|&step| stale_reads(problem, plan, step)).sum(),
        crossed: crossings(problem, plan),
    }
}

/// How often a file that `step` was made from is read, where an output of `step` would have done.
fn stale_reads<R: Rules>(problem: &Problem<R>, plan: &Valid, step: usize) -> usize {
    let draft = &plan.draft;
    let outputs = &problem.graph.op(draft.nodes[step].op).outputs;
    let is_remade = |state: StateId| outputs.iter().any(|port| port.state == state);
    let ancestry = draft.ancestry([step]);
    let older: BTreeSet<Source> = (draft.among(&ancestry).flat_map(|(_, node)| &node.inputs))
        .copied()
        .filter(|&file| is_remade(problem.state_of(&draft.nodes, file)))
        .collect();
    let others = draft.nodes.iter().zip(&ancestry).filter(|&(_, &is_ancestor)| !is_ancestor);
    let reads = others.flat_map(|(node, _)| &node.inputs).chain(&draft.wanted);
    reads.filter(|file| older.contains(file)).count()
}

/// What the command line says of a file's place among files of its state.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Seniority {
    first_input: usize,
    through: BTreeSet<usize>,
    maker: Option<(OpId, usize)>,
}

impl Seniority {
    fn follows(&self, other: &Self) -> bool {
        let ours = &self.through;
        let theirs = &other.through;
        if ours.is_empty() || theirs.is_empty() || ours == theirs { self > other } else { ours > theirs }
    }
}

fn crossings<R: Rules>(problem: &Problem<R>, plan: &Valid) -> usize {
    let draft = &plan.draft;
    let of_file = |steps: &[Seniority], file| match file {
        Source::Input(first_input) => Seniority { first_input, ..Seniority::default() },
        Source::Output { step, port } => Seniority { maker: Some((draft.nodes[step].op, port)), ..steps[step].clone() },
    };
    let mut steps: Vec<Seniority> = Vec::with_capacity(draft.nodes.len());
    for (step, node) in draft.nodes.iter().enumerate() {
        let mut own = Seniority { first_input: usize::MAX, ..Seniority::default() };
        own.through.extend(plan.through.iter().position(|&named| named == step));
        for parent in node.inputs.iter().map(|&file| of_file(&steps, file)) {
            own.first_input = own.first_input.min(parent.first_input);
            own.through.extend(parent.through);
        }
        steps.push(own);
    }

    let state = |file| problem.state_of(&draft.nodes, file);
    let mut crossed = 0;
    for files in draft.nodes.iter().map(|node| &node.inputs).chain([&draft.wanted]) {
        for (port, &later) in files.iter().enumerate() {
            let alike = files[..port].iter().filter(|&&file| state(file) == state(later));
            crossed += alike.filter(|&&file| of_file(&steps, file).follows(&of_file(&steps, later))).count();
        }
    }
    crossed
}
