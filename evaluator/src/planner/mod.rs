//! Finds the cheapest way from the files at hand to the files wanted.
//!
//! It knows nothing of the language or of salsa: it is given a [`Graph`] and asks [`Rules`].
//! `problem` narrows the graph to a request, `search` and `grow` propose drafts, `check` says which
//! are valid, `rank` chooses among those, and `explain` speaks when there is none.

mod check;
mod draft;
mod explain;
mod failure;
mod finish;
mod graph;
mod grow;
mod oracle;
mod problem;
mod rank;
mod request;
mod routes;
mod search;
mod tags;
#[cfg(test)]
mod tests;

pub use failure::{Failure, NoPlan};
pub use graph::{Graph, Op, OpId, OpRules, Port, PortTag, Rules, State, StateId, TagRule};
pub use request::{Ambiguity, Bind, End, Kind, Origin, Plan, Request, Source, Step};

use oracle::Oracle;
use problem::{Guess, Problem, Rigor};
use rank::Best;

/// What one exact search may spend. A unit is about one step looked at.
const BUDGET: usize = 2_000_000;

/// How many combinations of the files' possible states are tried.
const MAX_GUESSES: usize = 256;

type Planned<R> = Plan<<R as Rules>::Value>;

/// The cheapest valid plan for `request`.
pub fn plan<R: Rules>(
    graph: &Graph,
    rules: &R,
    request: &Request<R::Value>,
) -> Result<Plan<R::Value>, Failure<R::Error>> {
    Planner { oracle: Oracle::new(graph, rules), request, budget: BUDGET }.run()
}

struct Planner<'a, R: Rules> {
    oracle: Oracle<'a, R>,
    request: &'a Request<R::Value>,
    budget: usize,
}

enum Attempt<R: Rules> {
    Found(Planned<R>),
    Impossible,
    CutShort,
}

impl<R: Rules> Planner<'_, R> {
    fn run(&self) -> Result<Planned<R>, Failure<R::Error>> {
        let files = self.request.inputs.iter().chain(&self.request.wanted);
        let choices: Vec<Vec<usize>> = files.map(|kinds| (0..kinds.len()).collect()).collect();
        let choices: Vec<_> = choices.iter().map(Vec::as_slice).collect();
        let mut failed = Vec::new();
        for picks in grow::product(&choices, MAX_GUESSES) {
            let (inputs, wanted) = picks.split_at(self.request.inputs.len());
            let guess = self.guess(inputs, wanted);
            match self.attempt(&guess).map_err(Failure::Rules)? {
                Attempt::Found(plan) => {
                    let plan = self.with_preferences(guess, plan).map_err(Failure::Rules)?;
                    let input_guesses = inputs.to_vec();
                    let wanted_guesses = wanted.to_vec();
                    return Ok(Plan { input_guesses, wanted_guesses, ..plan });
                }
                Attempt::Impossible => failed.push((guess, false)),
                Attempt::CutShort => failed.push((guess, true)),
            }
        }
        Err(self.explain(&failed).map_or_else(Failure::Rules, Failure::NoPlan))
    }

    fn guess(&self, inputs: &[usize], wanted: &[usize]) -> Guess {
        let pick = |(kinds, &pick): (&Vec<Kind<R::Value>>, &usize)| {
            let kind: &Kind<_> = &kinds[pick];
            Kind { state: kind.state, tags: self.oracle.intern_all(&kind.tags) }
        };
        Guess {
            inputs: self.request.inputs.iter().zip(inputs).map(pick).collect(),
            wanted: self.request.wanted.iter().zip(wanted).map(pick).collect(),
            preferred: Vec::new(),
        }
    }

    fn attempt(&self, guess: &Guess) -> Result<Attempt<R>, R::Error> {
        let problem = Problem::new(&self.oracle, self.request, guess, Rigor::Tags)?;
        if problem.wanted.iter().any(|kind| problem.routes.makers[kind.state.0].is_empty()) {
            return Ok(Attempt::Impossible);
        }
        let mut best = Best::default();
        let is_exact = search::search(&problem, self.budget, &mut best) || grow::grow(&problem, &mut best);
        Ok(match best.into_choice() {
            Some((plan, ambiguities)) => Attempt::Found(finish::finish(&problem, &plan, ambiguities)?),
            None if is_exact => Attempt::Impossible,
            None => Attempt::CutShort,
        })
    }

    /// Takes in each preferred op that can stand in for some other op. None is merely added.
    fn with_preferences(&self, mut guess: Guess, mut plan: Planned<R>) -> Result<Planned<R>, R::Error> {
        let has = |plan: &Planned<R>, op| plan.steps.iter().any(|step| step.op == op);
        for &op in &self.request.prefer {
            guess.preferred.push(op);
            match self.attempt(&guess)? {
                Attempt::Found(other) if has(&plan, op) || plan.steps.iter().any(|step| !has(&other, step.op)) => {
                    plan = other;
                }
                _ => drop(guess.preferred.pop()),
            }
        }
        Ok(plan)
    }

    /// Explains the first guess that has a route at all, or else the first guess.
    fn explain(&self, failed: &[(Guess, bool)]) -> Result<NoPlan, R::Error> {
        let mut first_gap = None;
        for (guess, cut_short) in failed {
            if let Some(gap) = explain::gap(self.oracle.graph, self.request, guess) {
                first_gap.get_or_insert(gap);
                continue;
            }
            let nearest = explain::nearest(&self.oracle, self.request, guess, self.budget / 4)?;
            if *cut_short {
                let mut no_plan = NoPlan::new("the search for a plan was cut short".into());
                no_plan.notes.extend(nearest.map(|nearest| nearest.message(|n| format!("input {}", n + 1))));
                no_plan.notes.push("naming more of the route with `--through` narrows it".into());
                return Ok(no_plan);
            }
            if let Some(nearest) = nearest {
                return Ok(nearest);
            }
        }
        Ok(first_gap.unwrap_or_else(|| NoPlan::new("no plan fits this request".into())))
    }
}
