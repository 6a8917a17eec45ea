//! Keeps the sampler of each group of tests, since a bench asks the same questions again and again.

use std::sync::Arc;

use fud3_sim_ir::Bits;
use rustc_hash::FxHashMap;

use super::groups::independent;
use crate::Generator;
use crate::diagram::Diagram;
use crate::sampler::{Sampler, TEST_STEPS};
use crate::sat::TooHard;
use crate::term::{Term, Terms, Variable};

pub(super) type Values = Vec<(Variable, Bits)>;

/// Some tests, and the variables that are kept.
type Projected = (Vec<Term>, Vec<Variable>);

#[derive(Default)]
pub(super) struct Cache {
    samplers: FxHashMap<Vec<Term>, Option<Arc<Sampler>>>,
    projections: FxHashMap<Projected, Option<Arc<Diagram>>>,
    /// In nodes, roughly.
    pub size: usize,
}

impl Cache {
    /// `None` if the tests cannot all hold.
    pub fn sampler(&mut self, terms: &mut Terms, tests: &[Term]) -> Result<Option<Arc<Sampler>>, TooHard> {
        if let Some(known) = self.samplers.get(tests) {
            return Ok(known.clone());
        }
        let sampler = Sampler::new(terms, tests)?.map(Arc::new);
        self.size += 32 + tests.len() + sampler.as_ref().map_or(0, |sampler| sampler.size());
        self.samplers.insert(tests.to_vec(), sampler.clone());
        Ok(sampler)
    }

    /// Has all the values of these variables that the tests allow, and perhaps more.
    pub fn projection(&mut self, sampler: &Sampler, tests: &[Term], kept: &[Variable]) -> Option<Arc<Diagram>> {
        if kept.iter().any(|variable| sampler.derives(variable)) {
            return None;
        }
        let project = || {
            let diagram =
                sampler.diagram.project(|position| kept.contains(&sampler.variables[position as usize]), TEST_STEPS)?;
            self.size += 32 + diagram.size();
            Some(Arc::new(diagram))
        };
        self.projections.entry((tests.to_vec(), kept.to_vec())).or_insert_with(project).clone()
    }

    pub fn is_feasible(&mut self, terms: &mut Terms, tests: &[Term]) -> Result<bool, TooHard> {
        for group in independent(terms, tests.to_vec(), |&test| test) {
            if self.sampler(terms, &group)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A solution in which some variables have the given values. It leaves out those that nothing constrains.
    pub fn draw(
        &mut self,
        terms: &mut Terms,
        tests: &[Term],
        given: &[(Variable, Bits)],
        generator: &mut Generator,
    ) -> Result<Option<Values>, TooHard> {
        let mut values = Values::new();
        for group in independent(terms, tests.to_vec(), |&test| test) {
            let Some(sampler) = self.sampler(terms, &group)? else { return Ok(None) };
            let value_of = |variable: &Variable| given.iter().find(|(it, _)| it == variable).map(|(_, value)| value);
            let known: Vec<_> = sampler.variables.iter().map(value_of).collect();
            let drawn = if known.iter().all(Option::is_none) {
                Ok(sampler.draw(generator)?)
            } else {
                sampler.complete(&known, generator)
            };
            match drawn {
                Ok(Some(drawn)) => values.extend(sampler.variables.iter().copied().zip(drawn)),
                Ok(None) => return Ok(None),
                // With the values put in, other tests may be the ones that matter.
                Err(TooHard) => {
                    let simpler = terms.substitute(&group, given);
                    let Some(drawn) = self.draw(terms, &simpler, &[], generator)? else { return Ok(None) };
                    values.extend(drawn);
                }
            }
        }
        Ok(Some(values))
    }
}
