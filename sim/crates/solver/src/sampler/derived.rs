//! Variables that an equation defines, as in `area == width * height`. Each value of the others gives them exactly one,
//! so they can be worked out after a draw, which stays uniform.

use fud3_sim_ir::{BinaryOp, Bits};

use crate::diagram::Given;
use crate::term::{Node, Term, Terms, Tests, Variable};

#[derive(Default)]
pub(super) struct Derived {
    positions: Vec<usize>,
    definitions: Tests,
}

impl Derived {
    /// Also gives the other tests, which no longer read those variables. `None` if there are no equations.
    pub fn find(terms: &mut Terms, tests: &[Term], variables: &[Variable]) -> Option<(Self, Vec<Term>)> {
        let mut tests = tests.to_vec();
        let mut positions = Vec::new();
        let mut definitions = Vec::new();
        for at in (0..tests.len()).rev() {
            let Some((variable, definition)) = equation(terms, tests[at]) else { continue };
            let replacement = [(variable, definition)].into_iter().collect();
            tests.remove(at);
            tests = terms.replace(&tests, &replacement);
            definitions = terms.replace(&definitions, &replacement);
            definitions.push(definition);
            positions.extend(variables.binary_search(&variable));
        }
        let derived = Self { definitions: Tests::new(terms, &definitions, variables), positions };
        (!definitions.is_empty()).then_some((derived, tests))
    }

    pub fn contains(&self, position: usize) -> bool {
        self.positions.contains(&position)
    }

    /// Works them out. Returns whether they agree with the given values.
    pub fn fill(&self, values: &mut [Bits], given: &Given) -> bool {
        let results: Vec<_> = self.definitions.results(values).collect();
        self.positions.iter().zip(results).all(|(&position, result)| {
            values[position] = result;
            given.get(position).copied().flatten().is_none_or(|value| *value == values[position])
        })
    }
}

fn equation(terms: &mut Terms, test: Term) -> Option<(Variable, Term)> {
    let Node::Binary(BinaryOp::Equal, a, b) = *terms.node(test) else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(subject, definition)| {
        let Node::Variable(variable) = *terms.node(subject) else { return None };
        (!terms.support(definition).contains(&variable)).then_some((variable, definition))
    })
}
