//! Solves a whole problem, group by group.

mod cache;
mod group;
pub(crate) mod groups;

use fud3_sim_ir::Bits;

use self::cache::Cache;
use self::group::Group;
use self::groups::independent;
use crate::sat::TooHard;
use crate::{Constraint, Failure, Generator, Problem, Term, Terms};

/// The nodes of terms and diagrams past which all are forgotten.
const MAX_KEPT: usize = 1 << 20;

/// Keeps what it has worked out for one problem, for those like it.
#[derive(Default)]
pub struct Solver {
    pub terms: Terms,
    cache: Cache,
}

impl Solver {
    /// To be called between problems. It may forget every term, so that memory does not grow with their number.
    pub fn tidy(&mut self) {
        if self.terms.count() * 4 + self.cache.size > MAX_KEPT {
            *self = Self::default();
        }
    }

    /// A value for each variable. The problem's cycles move on.
    pub fn solve(&mut self, problem: &mut Problem, generator: &mut Generator) -> Result<Vec<Bits>, Failure> {
        let depths = depths(problem)?;
        let mut values = vec![None; problem.variables.len()];
        let conjuncts = self.conjuncts(problem);
        for constraints in independent(&mut self.terms, conjuncts, |constraint| constraint.holds) {
            let group = Group::new(&mut self.terms, &mut self.cache, generator);
            let found = match group.solve(&constraints, &depths, &mut problem.cycles) {
                Ok(Some(found)) => found,
                Ok(None) => return Err(Failure::Conflict(self.core(&constraints))),
                Err(TooHard) => return Err(Failure::TooHard(origins(&constraints))),
            };
            for (variable, value) in found {
                values[variable.number as usize] = Some(value);
            }
        }
        for (variable, cycle) in problem.cycles.iter_mut().filter(|(variable, _)| variable.width <= 64) {
            let next = || Bits::from_u64(variable.width, cycle.advance(1 << variable.width, generator) as u64);
            values[variable.number as usize].get_or_insert_with(next);
        }
        Ok(values
            .into_iter()
            .zip(&problem.variables)
            .map(|(value, variable)| value.unwrap_or_else(|| generator.bits(variable.width)))
            .collect())
    }

    /// Whether a test can hold together with the hard constraints that bear on it.
    pub fn allows(&mut self, problem: &Problem, test: Term) -> bool {
        let hard = self.conjuncts(problem).into_iter().filter(|constraint| !constraint.is_soft);
        let tests = [test].into_iter().chain(hard.map(|constraint| constraint.holds)).collect();
        let group = independent(&mut self.terms, tests, |&test| test).swap_remove(0);
        self.cache.is_feasible(&mut self.terms, &group).unwrap_or(true)
    }

    /// The constraints, with each plain one taken apart as far as it can be.
    fn conjuncts(&self, problem: &Problem) -> Vec<Constraint> {
        let mut all = Vec::with_capacity(problem.constraints.len());
        let mut tests = Vec::new();
        for constraint in &problem.constraints {
            if constraint.is_soft || constraint.weights.is_some() {
                all.push(constraint.clone());
            } else {
                self.terms.split(constraint.holds, &mut tests);
                all.extend(tests.drain(..).map(|test| Constraint::hard(test, constraint.origin)));
            }
        }
        all
    }

    /// Leaves out each origin in turn that the conflict does not need.
    fn core(&mut self, constraints: &[Constraint]) -> Vec<u32> {
        let mut core = origins(constraints);
        for origin in core.clone() {
            let others =
                constraints.iter().filter(|it| !it.is_soft && it.origin != origin && core.contains(&it.origin));
            let tests: Vec<_> = others.map(|constraint| constraint.holds).collect();
            if matches!(self.cache.is_feasible(&mut self.terms, &tests), Ok(false)) {
                core.retain(|&other| other != origin);
            }
        }
        core
    }
}

fn origins(constraints: &[Constraint]) -> Vec<u32> {
    let mut origins: Vec<_> = constraints.iter().map(|constraint| constraint.origin).collect();
    origins.sort_unstable();
    origins.dedup();
    origins
}

/// For each variable, how many must be chosen after it, one after another. So each is chosen as late as it can be.
fn depths(problem: &Problem) -> Result<Vec<u32>, Failure> {
    let mut depths = vec![0; problem.variables.len()];
    for round in 0.. {
        let mut has_changed = false;
        for (earlier, later) in &problem.order {
            let least = depths[later.number as usize] + 1;
            has_changed |= depths[earlier.number as usize] < least;
            depths[earlier.number as usize] = depths[earlier.number as usize].max(least);
        }
        if !has_changed {
            break;
        }
        if round > problem.order.len() {
            return Err(Failure::CircularOrder);
        }
    }
    // Among themselves these keep their order, and what is to be chosen before one of them stays so.
    let deepest = depths.iter().copied().max().unwrap_or(0);
    let mut is_first = vec![false; depths.len()];
    let mut pending = problem.first.clone();
    while let Some(variable) = pending.pop() {
        if !std::mem::replace(&mut is_first[variable.number as usize], true) {
            depths[variable.number as usize] += deepest + 1;
            pending.extend(problem.order.iter().filter(|(_, later)| *later == variable).map(|&(earlier, _)| earlier));
        }
    }
    Ok(depths)
}
