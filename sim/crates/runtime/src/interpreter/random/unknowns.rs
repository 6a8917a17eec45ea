//! The variables of one problem for the solver, and where each is stored.

use std::collections::{BTreeMap, BTreeSet};

use fud3_sim_ir::{Location, Type, Value};
use fud3_sim_solver::{Constraint, Problem, Term, Terms, Variable};

use crate::store::{Address, Cell, Heap};

/// A length is an `int` that is not negative.
const LENGTH_BITS: u32 = 31;

pub(super) struct Declaration {
    pub cell: Cell,
    pub address: Address,
    pub ty: Type,
    pub role: Role,
    pub location: Location,
}

pub(super) enum Role {
    Value {
        is_cyclic: bool,
        allowed: Option<Value>,
    },
    /// It is a list, whose length is the unknown.
    Length,
}

#[derive(Default)]
pub(super) struct Unknowns {
    pub problem: Problem,
    /// By the number of their variable.
    pub declarations: Vec<Declaration>,
    variables: BTreeMap<Cell, Variable>,
    /// By origin.
    pub origins: Vec<Location>,
}

impl Unknowns {
    /// Leaves out those that have been `settled`.
    pub fn new(declared: Vec<Declaration>, settled: &BTreeSet<Cell>, heap: &mut Heap, terms: &mut Terms) -> Self {
        let mut this = Self::default();
        for declaration in declared {
            let cell = &declaration.cell;
            if settled.contains(cell) || this.variables.contains_key(cell) {
                continue;
            }
            let variable = Variable {
                number: this.declarations.len() as u32,
                width: declaration.ty.width().unwrap_or(LENGTH_BITS),
            };
            if let Role::Value { is_cyclic: true, .. } = declaration.role {
                this.problem.cycles.push((variable, heap.modes(cell.object).cycle(cell)));
            }
            if let Role::Value { allowed: Some(Value::Items(allowed)), .. } = &declaration.role {
                let term = terms.variable(variable);
                let tests: Vec<_> =
                    allowed.iter().filter_map(Value::as_bits).map(|value| terms.equals(term, value.clone())).collect();
                let origin = this.origin(declaration.location);
                this.problem.constraints.push(Constraint::hard(terms.any_of(tests), origin));
            }
            this.variables.insert(cell.clone(), variable);
            this.problem.variables.push(variable);
            this.declarations.push(declaration);
        }
        this
    }

    /// The variable for what is stored at a cell, or for the length of the list that is.
    pub fn at(&self, cell: &Cell) -> Option<Variable> {
        self.variables.get(cell).copied()
    }

    pub fn declaration(&self, variable: Variable) -> &Declaration {
        &self.declarations[variable.number as usize]
    }

    pub fn is_length(&self, variable: Variable) -> bool {
        matches!(self.declaration(variable).role, Role::Length)
    }

    pub fn origin(&mut self, location: Location) -> u32 {
        let known = self.origins.iter().rposition(|&origin| origin == location);
        known.unwrap_or_else(|| {
            self.origins.push(location);
            self.origins.len() - 1
        }) as u32
    }

    pub fn require(&mut self, holds: Term, is_soft: bool, location: Location) -> &mut Constraint {
        let origin = self.origin(location);
        self.problem.constraints.push_mut(Constraint { holds, is_soft, weights: None, origin })
    }
}
