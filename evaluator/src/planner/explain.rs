//! Says why a request has no plan.
//!
//! A gap between states is found by walking the graph. For anything subtler, the search runs again
//! with fewer rules, and the first rule that its plan breaks is the reason.

use std::collections::VecDeque;

use super::check::{Flaw, check};
use super::draft::Draft;
use super::oracle::{Oracle, Val};
use super::problem::{Guess, Problem, Rigor};
use super::rank::Best;
use super::routes::Routes;
use super::search::search;
use super::{Graph, NoPlan, OpId, Origin, PortTag, Request, Rules, Source, StateId};

/// How many names a message lists.
const LISTED: usize = 8;

/// A reason for which no search is needed: a state, an op or an input is on no route.
pub(super) fn gap<V>(graph: &Graph, request: &Request<V>, guess: &Guess) -> Option<NoPlan> {
    let from: Vec<_> = guess.inputs.iter().map(|kind| kind.state).collect();
    let to: Vec<_> = guess.wanted.iter().map(|kind| kind.state).collect();
    let all = Routes::all(graph);
    let map = Map { graph, distances: all.distances(&from, |_| 1), from: &from, to: &to, all: &all };
    let routes = all.between(&from, &to);
    if let Some(&state) = to.iter().find(|state| routes.makers[state.0].is_empty()) {
        return Some(map.unreachable(state));
    }
    let asked = request.through.iter().copied().chain(request.binds.iter().map(|bind| bind.op));
    if let Some(op) = asked.into_iter().find(|&op| !routes.has(op)) {
        return Some(map.misfit(op));
    }
    let input = from.iter().position(|state| routes.readers[state.0].is_empty())?;
    let state = &graph.state(from[input]).name;
    let wanted = map.states(&to);
    let message = format!("would not be used: no route to {wanted} reads a `{state}`");
    Some(NoPlan { input: Some(input), message, notes: Vec::new() })
}

struct Map<'a> {
    graph: &'a Graph,
    all: &'a Routes<'a>,
    from: &'a [StateId],
    to: &'a [StateId],
    distances: Vec<Option<u64>>,
}

impl Map<'_> {
    fn states(&self, states: &[StateId]) -> String {
        list(states.iter().map(|&state| self.graph.state(state).name.as_str()))
    }

    fn is_reached(&self, state: StateId) -> bool {
        self.distances[state.0].is_some()
    }

    fn missing_inputs(&self, op: OpId) -> Vec<StateId> {
        let states = self.graph.op(op).inputs.iter().map(|port| port.state);
        states.filter(|&state| !self.is_reached(state)).collect()
    }

    fn unreachable(&self, wanted: StateId) -> NoPlan {
        let name = &self.graph.state(wanted).name;
        let message = match self.from {
            [] => format!("no plan makes `{name}` without an input file"),
            from => format!("no plan makes `{name}` from {}", self.states(from)),
        };
        let mut notes = vec![self.missing_link(wanted)];
        let states = (0..self.distances.len()).map(StateId);
        let mut reached: Vec<_> = states.filter(|state| self.distances[state.0] > Some(0)).collect();
        reached.sort_by_key(|state| self.distances[state.0]);
        if !reached.is_empty() {
            notes.push(format!("what can be made is {}", self.states(&reached)));
        }
        NoPlan { input: None, message, notes }
    }

    /// The op nearest to `wanted` that can be fed in part, or else the states that lead to it.
    fn missing_link(&self, wanted: StateId) -> String {
        let mut sources = Vec::new();
        let mut seen = vec![false; self.distances.len()];
        let mut pending = VecDeque::from([wanted]);
        seen[wanted.0] = true;
        while let Some(state) = pending.pop_front() {
            for &(op, _) in &self.all.makers[state.0] {
                let missing = self.missing_inputs(op);
                let op = self.graph.op(op);
                if let Some(fed) = op.inputs.iter().find(|port| self.is_reached(port.state)) {
                    let fed = self.states(&[fed.state]);
                    let made = self.states(&[state]);
                    let op = &op.name;
                    let missing = self.states(&missing);
                    return format!("`{op}` makes {made} from {fed}, but also needs {missing}, which no input gives");
                }
                for state in missing {
                    if !std::mem::replace(&mut seen[state.0], true) {
                        sources.push(state);
                        pending.push_back(state);
                    }
                }
            }
        }
        let wanted = self.states(&[wanted]);
        match sources[..] {
            [] => format!("no op makes {wanted} from another state"),
            _ => format!("the routes to {wanted} start from {}", self.states(&sources)),
        }
    }

    fn misfit(&self, op: OpId) -> NoPlan {
        let missing = self.missing_inputs(op);
        let op = self.graph.op(op);
        let reason = if op.outputs.is_empty() {
            "it has no output".into()
        } else if missing.is_empty() {
            let made: Vec<_> = op.outputs.iter().map(|port| port.state).collect();
            format!("it makes {}, which does not lead to {}", self.states(&made), self.states(self.to))
        } else {
            format!("it reads {}, which the inputs do not lead to", self.states(&missing))
        };
        NoPlan::new(format!("`{}` does not fit this request: {reason}", op.name))
    }
}

/// What is wrong with the plan that comes nearest to being valid.
pub(super) fn nearest<R: Rules>(
    oracle: &Oracle<R>,
    request: &Request<R::Value>,
    guess: &Guess,
    budget: usize,
) -> Result<Option<NoPlan>, R::Error> {
    for rigor in [Rigor::Binds, Rigor::Files, Rigor::Order, Rigor::AskedOps, Rigor::States] {
        let mut problem = Problem::new(oracle, request, guess, rigor)?;
        let mut best = Best::default();
        search(&problem, budget, &mut best);
        problem.rigor = Rigor::Tags;
        if let Some((plan, _)) = best.into_choice()
            && let Err(flaw) = check(&problem, plan.draft.clone(), Rigor::Tags)
        {
            return Ok(Some(describe(&problem, &plan.draft, flaw)));
        }
    }
    Ok(None)
}

pub(super) fn describe<R: Rules>(problem: &Problem<R>, draft: &Draft, flaw: Flaw) -> NoPlan {
    let graph = problem.graph;
    let name = |op: OpId| &graph.op(op).name;
    let tag = |state: StateId, tag: usize, val: Val| {
        format!("{} = {}", graph.state(state).tags[tag], problem.oracle.value(val))
    };
    let about = |origin, text: String| match origin {
        Origin::Input(input) => NoPlan { input: Some(input), message: text, notes: Vec::new() },
        Origin::Output { op, .. } => NoPlan::new(format!("the output of `{}` {text}", name(op))),
    };
    let mut no_plan = match flaw {
        Flaw::Absent(op) => NoPlan::new(absence(problem, op)),
        Flaw::Order(later, op) => NoPlan::new(format!(
            "`{}` does not fit before `{}`: `--through` ops run in the order given",
            name(op),
            name(later)
        )),
        Flaw::Repeated(op) => NoPlan::new(format!("`{}` would have to run again", name(op))),
        Flaw::UnusedInput(input) => {
            about(Origin::Input(input), "would not be used: no plan reads it with the others".into())
        }
        Flaw::SharedFile(op, state) => NoPlan::new(format!(
            "`{}` needs a different `{}` for each of its ports, and there are too few",
            name(op),
            graph.state(state).name
        )),
        Flaw::Unbound(bind) => {
            let port = &graph.op(bind.op).inputs[bind.port].name;
            about(bind.origin, format!("cannot feed `{}.{port}` in any plan", name(bind.op)))
        }
        Flaw::Demand { reader, file, tag: index, demanded, found } => {
            let state = problem.state_of(&draft.nodes, file);
            let reader = reader.map_or("the request".into(), |op| format!("`{}`", name(op)));
            let found = tag(state, index, found);
            let demanded = tag(state, index, demanded);
            let text = format!("has the tag `{found}`, but {reader} demands `{demanded}`");
            let mut no_plan = about(draft.origin(file), text);
            if let Source::Input(_) = file {
                let state = &graph.state(state).name;
                no_plan.notes.push(format!("if it does have that tag, say `--from '{state}{{{demanded}}}'`"));
            }
            no_plan
        }
        Flaw::When(op, reads) => {
            let read = |&(at, val): &(PortTag, Val)| {
                let port = &graph.op(op).inputs[at.port];
                format!("{}.{}", port.name, tag(port.state, at.tag, val))
            };
            let reads: Vec<_> = reads.iter().map(read).collect();
            let given = match reads[..] {
                [] => "these options".into(),
                _ => list(reads.iter().map(String::as_str)),
            };
            NoPlan::new(format!("no plan: the `when` of `{}` does not hold with {given}", name(op)))
        }
    };
    let ops: Vec<_> = draft.nodes[problem.done.len()..].iter().map(|node| name(node.op).as_str()).collect();
    if (2..=LISTED).contains(&ops.len()) {
        no_plan.notes.insert(0, format!("the plan that comes nearest is {}", ops.join(", ")));
    }
    no_plan
}

fn absence<R: Rules>(problem: &Problem<R>, op: OpId) -> String {
    let name = |op: OpId| problem.graph.op(op).name.as_str();
    let others = problem.asked.iter().filter(|&&(other, _)| other != op);
    let others: Vec<_> = others.map(|&(other, _)| name(other)).collect();
    match (problem.allowance(op), &others[..]) {
        (1, []) => format!("`{}` does not fit: a plan with it would repeat an op", name(op)),
        (1, _) => format!("`{}` does not fit in one plan with {}", name(op), list(others.into_iter())),
        (times, _) => format!("`{}` does not fit {times} times in one plan", name(op)),
    }
}

/// `a`, `b` and `c`, without repeats.
fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut names: Vec<_> = names.filter(|name| seen.insert(*name)).map(|name| format!("`{name}`")).collect();
    if names.len() > LISTED + 1 {
        let more = names.drain(LISTED..).count();
        names.push(format!("{more} more"));
    }
    match names.pop() {
        Some(last) if !names.is_empty() => format!("{} and {last}", names.join(", ")),
        only => only.unwrap_or_default(),
    }
}
