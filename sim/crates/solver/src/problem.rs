//! What the solver is asked, and why it may have no answer.

use crate::{Cycle, Term, Variable};

#[derive(Default)]
pub struct Problem {
    /// Numbered from 0.
    pub variables: Vec<Variable>,
    /// Of two soft ones that conflict, the later holds.
    pub constraints: Vec<Constraint>,
    /// The first of each pair is chosen before the second: uniformly among its own values, however many solutions each
    /// of those leaves.
    pub order: Vec<(Variable, Variable)>,
    /// These are chosen before all that `order` names.
    pub first: Vec<Variable>,
    /// These are chosen before any other, and repeat no value until they have had all.
    pub cycles: Vec<(Variable, Cycle)>,
}

#[derive(Clone)]
pub struct Constraint {
    /// One bit.
    pub holds: Term,
    pub is_soft: bool,
    pub weights: Option<Weights>,
    /// The caller's number for the text that it comes from. Several may share one.
    pub origin: u32,
}

/// How likely each set of values of a term is, for as long as its constraint holds.
#[derive(Clone)]
pub struct Weights {
    /// One bit: whether they apply.
    pub guard: Term,
    pub subject: Term,
    /// The test of each set, and the weight of all its values together.
    pub sets: Vec<(Term, f64)>,
}

/// Each names origins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// These cannot all hold, and would if any one were left out.
    Conflict(Vec<u32>),
    /// Whether these can all hold is still not known after [`MAX_DECISIONS`](crate::MAX_DECISIONS).
    TooHard(Vec<u32>),
    /// A variable is to be chosen before itself.
    CircularOrder,
}

impl Constraint {
    pub fn hard(holds: Term, origin: u32) -> Self {
        Self { holds, is_soft: false, weights: None, origin }
    }
}
