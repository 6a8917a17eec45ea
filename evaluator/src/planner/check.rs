//! Decides whether a draft is a valid plan. Both searches answer to it.

use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::oracle::Val;
use super::problem::{Problem, Rigor};
use super::tags::{self, Settled};
use super::{Bind, OpId, PortTag, Rules, Source, StateId};

/// The first rule that a draft breaks.
#[derive(Debug)]
pub(super) enum Flaw {
    Absent(OpId),
    /// The second op depends on the first, or cannot be placed after it.
    Order(OpId, OpId),
    Repeated(OpId),
    UnusedInput(usize),
    SharedFile(OpId, StateId),
    Unbound(Bind),
    /// The reader is an op, or none for a wanted file.
    Demand {
        reader: Option<OpId>,
        file: Source,
        tag: usize,
        demanded: Val,
        found: Val,
    },
    When(OpId, Vec<(PortTag, Val)>),
}

/// A draft that passed.
pub(super) struct Valid {
    pub draft: Draft,
    /// The step that stands for each `--through` op.
    pub through: Vec<usize>,
    pub tags: Settled,
}

pub(super) fn check<R: Rules>(problem: &Problem<R>, draft: Draft, rigor: Rigor) -> Result<Valid, Flaw> {
    let live = draft.live();
    let mut counts: FxHashMap<OpId, usize> = FxHashMap::default();
    draft.among(&live).for_each(|(_, node)| *counts.entry(node.op).or_default() += 1);
    let count = |op| counts.get(&op).copied().unwrap_or(0);

    let mut through = Vec::new();
    let mut tags = Settled::default();
    for (&op, _) in counts.iter().filter(|&(&op, &count)| count > problem.allowance(op)) {
        check_repeats(problem, &draft, op)?;
    }
    if rigor >= Rigor::AskedOps
        && let Some(&(op, _)) = problem.asked.iter().find(|&&(op, times)| count(op) < times)
    {
        return Err(Flaw::Absent(op));
    }
    if rigor >= Rigor::Order {
        through = check_order(problem, &draft, &live)?;
    }
    if rigor >= Rigor::Files {
        check_files(problem, &draft, &live)?;
    }
    if rigor >= Rigor::Binds {
        check_binds(problem, &draft, &live)?;
    }
    if rigor >= Rigor::Tags {
        tags = tags::settle(problem, &draft)?;
        check_copies(problem, &draft, &tags)?;
    }
    Ok(Valid { draft, through, tags })
}

fn check_repeats<R: Rules>(problem: &Problem<R>, draft: &Draft, op: OpId) -> Result<(), Flaw> {
    let mut handed_on: Vec<usize> = Vec::with_capacity(draft.nodes.len());
    for node in &draft.nodes {
        let before = node.parents().map(|parent| handed_on[parent]).max().unwrap_or(0);
        let count = before + usize::from(node.op == op);
        if count > problem.allowance(op) {
            return Err(Flaw::Repeated(op));
        }
        handed_on.push(if problem.oracle.spec(node.op).has_late_tag { 0 } else { count });
    }
    Ok(())
}

fn check_order<R: Rules>(problem: &Problem<R>, draft: &Draft, live: &[bool]) -> Result<Vec<usize>, Flaw> {
    for &op in problem.through {
        let steps = draft.among(live).filter(|(_, node)| node.op == op);
        let ancestry = draft.ancestry(steps.map(|(step, _)| step));
        let mut ancestors = draft.among(&ancestry).map(|(_, node)| node.op);
        if let Some(later) = ancestors.find(|&other| problem.comes_after(other, op)) {
            return Err(Flaw::Order(later, op));
        }
    }
    let mut placed = Vec::new();
    if place(problem.through, draft, live, &mut placed) {
        return Ok(placed);
    }
    Err(Flaw::Order(problem.through[problem.through.len() - 1], problem.through[0]))
}

/// Gives each of `ops` a step of its own, on which no step placed earlier depends.
fn place(ops: &[OpId], draft: &Draft, live: &[bool], placed: &mut Vec<usize>) -> bool {
    let Some((&op, rest)) = ops.split_first() else {
        return true;
    };
    let taken = draft.ancestry(placed.iter().copied());
    let free = draft.among(live).filter(|&(step, node)| node.op == op && !taken[step]);
    let free: Vec<_> = free.map(|(step, _)| step).collect();
    if free.len() < ops.iter().filter(|&&other| other == op).count() {
        return false;
    }
    for step in free {
        placed.push(step);
        if place(rest, draft, live, placed) {
            return true;
        }
        placed.pop();
    }
    false
}

fn check_files<R: Rules>(problem: &Problem<R>, draft: &Draft, live: &[bool]) -> Result<(), Flaw> {
    let mut used = vec![false; problem.inputs.len()];
    for (_, node) in draft.among(live) {
        for (port, &file) in node.inputs.iter().enumerate() {
            if let Source::Input(input) = file {
                used[input] = true;
            }
            let mut twins = (0..port).filter(|&other| node.inputs[other] == file);
            if twins.any(|other| !problem.may_share(node.op, [other, port])) {
                return Err(Flaw::SharedFile(node.op, problem.state_of(&draft.nodes, file)));
            }
        }
    }
    used.iter().position(|&used| !used).map_or(Ok(()), |input| Err(Flaw::UnusedInput(input)))
}

fn check_binds<R: Rules>(problem: &Problem<R>, draft: &Draft, live: &[bool]) -> Result<(), Flaw> {
    for &bind in problem.binds {
        let mut steps = draft.among(live).filter(|(_, node)| node.op == bind.op);
        if !steps.any(|(_, node)| draft.origin(node.inputs[bind.port]) == bind.origin) {
            return Err(Flaw::Unbound(bind));
        }
    }
    Ok(())
}

/// The same op on the same files with the same choices would only make the same files again.
fn check_copies<R: Rules>(problem: &Problem<R>, draft: &Draft, tags: &Settled) -> Result<(), Flaw> {
    let done = problem.done.len();
    let mut alike: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (step, node) in draft.nodes.iter().enumerate().rev() {
        // An earlier step that has run also knows its late tags.
        let is_copy = |&later: &usize| tags.by_step[later].iter().all(|tag| tags.by_step[step].contains(tag));
        if alike.get(node).is_some_and(|steps| steps.iter().any(is_copy)) {
            return Err(Flaw::Repeated(node.op));
        }
        if step >= done {
            alike.entry(node).or_default().push(step);
        }
    }
    Ok(())
}
