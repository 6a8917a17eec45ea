//! Makes the choices for one group of constraints, in the order of IEEE 1800-2017 18.4.2 and 18.5.

use fud3_sim_ir::Bits;

use super::cache::{Cache, Values};
use crate::sat::TooHard;
use crate::{Constraint, Cycle, Generator, Term, Terms, Variable, Weights};

/// How many values of the variables that are chosen early may turn out to leave no solution.
const ATTEMPTS: usize = 64;
/// The same for the values of a cycle, none of which should be left out.
const CYCLE_ATTEMPTS: u128 = 1 << 12;

pub(super) struct Group<'g> {
    terms: &'g mut Terms,
    cache: &'g mut Cache,
    generator: &'g mut Generator,
    /// What must hold, with the choices so far.
    tests: Vec<Term>,
    chosen: Values,
    /// A solution that agrees with all those choices.
    witness: Values,
}

impl<'g> Group<'g> {
    pub fn new(terms: &'g mut Terms, cache: &'g mut Cache, generator: &'g mut Generator) -> Self {
        Self { terms, cache, generator, tests: Vec::new(), chosen: Vec::new(), witness: Vec::new() }
    }

    /// `None` if the hard constraints conflict. `depths` is by variable, and the deepest are chosen first.
    pub fn solve(
        mut self,
        constraints: &[Constraint],
        depths: &[u32],
        cycles: &mut [(Variable, Cycle)],
    ) -> Result<Option<Values>, TooHard> {
        let mut weights = Vec::new();
        if !self.admit(constraints, &mut weights)? {
            return Ok(None);
        }
        let is_plain = weights.is_empty()
            && cycles.is_empty()
            && self.tests.iter().all(|&test| self.terms.support(test).iter().all(|it| depths[it.number as usize] == 0));
        if is_plain {
            return Ok(Some(self.witness));
        }

        let mut variables: Vec<_> = self.witness.iter().map(|&(variable, _)| variable).collect();
        for (variable, cycle) in cycles.iter_mut().filter(|(variable, _)| variables.contains(variable)) {
            self.cycle(*variable, cycle)?;
        }
        variables.sort_by_key(|variable| std::cmp::Reverse(depths[variable.number as usize]));
        for stage in variables.chunk_by(|a, b| depths[a.number as usize] == depths[b.number as usize]) {
            let depth = depths[stage[0].number as usize];
            let is_due = |weights: &mut &Weights| {
                self.terms.support(weights.subject).iter().all(|it| depths[it.number as usize] >= depth)
            };
            for due in weights.extract_if(.., is_due).collect::<Vec<_>>() {
                self.weigh(due)?;
            }
            if depth > 0 {
                self.choose(stage)?;
            }
        }
        self.witness.append(&mut self.chosen);
        Ok(Some(self.witness))
    }

    /// Takes on the hard constraints, and as many soft ones as fit. Returns whether the hard ones can hold.
    fn admit<'c>(&mut self, constraints: &'c [Constraint], weights: &mut Vec<&'c Weights>) -> Result<bool, TooHard> {
        let hard = constraints.iter().filter(|constraint| !constraint.is_soft);
        let soft = constraints.iter().rev().filter(|constraint| constraint.is_soft);
        if self.assume(hard.clone().chain(soft.clone()).map(|constraint| constraint.holds))? {
            weights.extend(hard.chain(soft).flat_map(|constraint| &constraint.weights));
            return Ok(true);
        }
        if !self.assume(hard.clone().map(|constraint| constraint.holds))? {
            return Ok(false);
        }
        weights.extend(hard.flat_map(|constraint| &constraint.weights));
        for constraint in soft {
            if self.assume([constraint.holds])? {
                weights.extend(&constraint.weights);
            }
        }
        Ok(true)
    }

    /// Adds tests, if they leave a solution.
    fn assume(&mut self, tests: impl IntoIterator<Item = Term>) -> Result<bool, TooHard> {
        let before = self.tests.len();
        tests.into_iter().for_each(|test| self.terms.split(test, &mut self.tests));
        let is_feasible = self.redraw()?;
        if !is_feasible {
            self.tests.truncate(before);
        }
        Ok(is_feasible)
    }

    /// Gives variables values, if those leave a solution.
    fn fix(&mut self, values: impl IntoIterator<Item = (Variable, Bits)>) -> Result<bool, TooHard> {
        let before = self.chosen.len();
        self.chosen.extend(values);
        let is_feasible = self.redraw()?;
        if !is_feasible {
            self.chosen.truncate(before);
        }
        Ok(is_feasible)
    }

    fn redraw(&mut self) -> Result<bool, TooHard> {
        let drawn = self.cache.draw(self.terms, &self.tests, &self.chosen, self.generator)?;
        Ok(drawn.map(|values| self.witness = values).is_some())
    }

    /// Chooses values for some variables, uniformly among those that leave any solution.
    fn choose(&mut self, variables: &[Variable]) -> Result<(), TooHard> {
        let open: Vec<_> =
            variables.iter().copied().filter(|variable| self.chosen.iter().all(|(it, _)| it != variable)).collect();
        let is_all =
            self.witness.iter().all(|(it, _)| open.contains(it) || self.chosen.iter().any(|(other, _)| other == it));
        if !open.is_empty()
            && !is_all
            && let Some(sampler) = self.cache.sampler(self.terms, &self.tests)?
        {
            let kept: Vec<_> = self.chosen.iter().map(|&(variable, _)| variable).chain(open.iter().copied()).collect();
            if let Some(projection) = self.cache.projection(&sampler, &self.tests, &kept) {
                let given: Vec<_> = sampler
                    .variables
                    .iter()
                    .map(|variable| self.chosen.iter().find(|(it, _)| it == variable).map(|(_, value)| value))
                    .collect();
                let odds = projection.odds_given(&given);
                for _ in 0..ATTEMPTS {
                    let mut values: Vec<_> = sampler.variables.iter().map(|it| self.generator.bits(it.width)).collect();
                    projection.descend(&odds, &mut values, self.generator);
                    if self.fix(sampler.variables.iter().copied().zip(values).filter(|(it, _)| open.contains(it)))? {
                        return Ok(());
                    }
                }
            }
        }
        self.chosen.extend(self.witness.iter().filter(|(it, _)| open.contains(it)).cloned());
        Ok(())
    }

    fn cycle(&mut self, variable: Variable, cycle: &mut Cycle) -> Result<(), TooHard> {
        let sampler = self.cache.sampler(self.terms, &self.tests)?;
        let projection = sampler.and_then(|sampler| self.cache.projection(&sampler, &self.tests, &[variable]));
        if let Some(ranks) = projection.as_ref().and_then(|projection| projection.ranks()) {
            for _ in 0..(2 * ranks.count()).min(CYCLE_ATTEMPTS) {
                let value = ranks.value(cycle.advance(ranks.count(), self.generator));
                if self.fix([(variable, value)])? {
                    return Ok(());
                }
            }
        }
        self.choose(&[variable])
    }

    /// Chooses one set of a `dist`, and a value in it.
    fn weigh(&mut self, weights: &Weights) -> Result<(), TooHard> {
        // The guard is as likely to hold as it would be without the weights.
        let guards = self.terms.support(weights.guard);
        let known: Values =
            self.witness.iter().chain(&self.chosen).filter(|(it, _)| guards.contains(it)).cloned().collect();
        let applies = self.terms.substitute(&[weights.guard], &known).is_empty();
        if !guards.is_empty() {
            let guard = if applies { weights.guard } else { self.terms.not(weights.guard) };
            self.assume([guard])?;
        }
        if !applies {
            return Ok(());
        }

        let subject = self.terms.support(weights.subject);
        let mut left: Vec<f64> = weights.sets.iter().map(|&(_, weight)| weight).collect();
        let mut is_scaled = vec![false; left.len()];
        while let Some(at) = self.generator.pick(&left) {
            let test = weights.sets[at].0;
            // Values that other constraints rule out take their weight with them.
            if !std::mem::replace(&mut is_scaled[at], true) {
                let share = self.feasible_share(test, &subject)?;
                left[at] *= share;
                if self.generator.fraction() >= share {
                    continue;
                }
            }
            if self.assume([test])? {
                return self.choose(&subject);
            }
            left[at] = 0.0;
        }
        Ok(())
    }

    /// The share of the values of some variables that pass a test for which the other tests can hold too.
    fn feasible_share(&mut self, test: Term, variables: &[Variable]) -> Result<f64, TooHard> {
        let mut all = self.tests.clone();
        self.terms.split(test, &mut all);
        let mut log_density = |tests: &[Term]| -> Result<Option<f64>, TooHard> {
            let Some(sampler) = self.cache.sampler(self.terms, tests)? else { return Ok(Some(f64::NEG_INFINITY)) };
            Ok(self.cache.projection(&sampler, tests, variables).map(|projection| projection.odds().log_density))
        };
        Ok(match (log_density(&all)?, log_density(&[test])?) {
            (Some(f64::NEG_INFINITY), _) => 0.0,
            (Some(together), Some(alone)) => (together - alone).exp2().min(1.0),
            _ => 1.0,
        })
    }
}
