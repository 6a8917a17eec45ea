//! Solves a call of `randomize` in as many stages as it needs (IEEE 1800-2017 18.5.8.1 and 18.5.12).
//!
//! Some constraints cannot be stated until others have been solved: a `foreach` needs the length of its array, and a
//! function its arguments. So a stage solves those that can, keeps only the values that the rest wait for, and the
//! next stage states them all again. If that has no solution, the first is tried again with other values.

use std::collections::BTreeSet;

use fud3_sim_ir::{BinaryOp, Bits, Expr, Location, Type, Value};
use fud3_sim_solver::{Constraint, Cycle, Failure, Generator, MAX_DECISIONS, Variable};

use super::symbolic;
use super::unknowns::{Role, Unknowns};
use crate::interpreter::{Flow, Interpreter};
use crate::program::{MAX_ITEMS, items};
use crate::store::{Address, Cell};

/// How often the first stage is tried.
const ATTEMPTS: usize = 200;
/// A length that the constraints allow to be longer than any list is kept below this, if it can be.
const MODEST_LENGTH: u64 = 1 << 8;

pub(super) struct Stages<'s, 'a> {
    interpreter: &'s mut Interpreter<'a>,
    declare: &'s Expr,
    constrain: &'s Expr,
    location: Location,
    /// What this attempt has chosen, or has left as it is.
    settled: BTreeSet<Cell>,
    /// What it has overwritten.
    old_values: Vec<(Address, Value)>,
    cycles: Vec<(Cell, Cycle)>,
    /// The values that each of its stages has chosen.
    choices: Vec<Choice>,
    /// The choices of a first stage that have left the second without a solution.
    dead_ends: Vec<Choice>,
}

type Choice = Vec<(Cell, Bits)>;

enum Progress {
    Solved,
    Partial,
    Failed(Failure, Vec<Location>),
}

impl<'s, 'a> Stages<'s, 'a> {
    pub fn new(
        interpreter: &'s mut Interpreter<'a>,
        declare: &'s Expr,
        constrain: &'s Expr,
        location: Location,
    ) -> Self {
        Self {
            interpreter,
            declare,
            constrain,
            location,
            settled: BTreeSet::new(),
            old_values: Vec::new(),
            cycles: Vec::new(),
            choices: Vec::new(),
            dead_ends: Vec::new(),
        }
    }

    /// Returns whether the variables have new values. If not, they keep their old ones.
    pub fn solve(mut self, generator: &mut Generator) -> Flow<bool> {
        if self.interpreter.open_solvers == 0 {
            self.interpreter.host.solver.tidy();
        }
        let mut first_failure = None;
        for _ in 0..ATTEMPTS {
            let mut progress = Progress::Partial;
            while matches!(progress, Progress::Partial) {
                progress = self.stage(generator)?;
            }
            let Progress::Failed(failure, origins) = progress else {
                let heap = &mut self.interpreter.state.store.values.heap;
                self.cycles.iter().for_each(|(cell, cycle)| heap.modes(cell.object).set_cycle(cell, *cycle));
                return Ok(true);
            };
            let is_final = self.choices.is_empty() || !matches!(failure, Failure::Conflict(_));
            first_failure.get_or_insert((failure, origins));
            self.undo();
            if is_final {
                break;
            }
        }
        first_failure.into_iter().try_for_each(|(failure, origins)| self.explain(&failure, &origins))?;
        Ok(false)
    }

    fn stage(&mut self, generator: &mut Generator) -> Flow<Progress> {
        let interpreter = &mut *self.interpreter;
        interpreter.run_phase(self.declare)?;
        let declared = std::mem::take(&mut interpreter.declared.variables);
        let mut unknowns = Unknowns::new(
            declared,
            &self.settled,
            &mut interpreter.state.store.values.heap,
            &mut interpreter.host.solver.terms,
        );
        interpreter.declared.visited.clear();
        interpreter.open_solvers += 1;
        let awaited = symbolic::state_constraints(interpreter, &mut unknowns, self.constrain);
        interpreter.open_solvers -= 1;
        let awaited = awaited?;

        let terms = &mut interpreter.host.solver.terms;
        let mut first = BTreeSet::new();
        for constraint in &unknowns.problem.constraints {
            first.extend(terms.support(constraint.holds).iter().filter(|&&it| unknowns.is_length(it)));
        }
        let lengths: Vec<Variable> = first.iter().copied().collect();
        first.extend(awaited.iter().filter(|&&it| !unknowns.is_length(it)));
        if first.is_empty() && !awaited.is_empty() {
            // No constraint is about these lengths, so they stay.
            self.settled.extend(awaited.iter().map(|&length| unknowns.declaration(length).cell.clone()));
            return Ok(Progress::Partial);
        }
        let is_last = first.is_empty();
        unknowns.problem.first = first.iter().copied().collect();
        first.extend(unknowns.problem.cycles.iter().map(|&(variable, _)| variable));
        self.limit(&mut unknowns, &lengths);

        let values = match self.interpreter.host.solver.solve(&mut unknowns.problem, generator) {
            Ok(values) => values,
            Err(failure) => return Ok(Progress::Failed(failure, unknowns.origins)),
        };
        self.cycles.extend(
            unknowns
                .problem
                .cycles
                .iter()
                .map(|&(variable, cycle)| (unknowns.declaration(variable).cell.clone(), cycle)),
        );
        let mut choice = Choice::new();
        for ((declaration, variable), value) in
            unknowns.declarations.into_iter().zip(unknowns.problem.variables).zip(values)
        {
            if is_last && matches!(declaration.role, Role::Value { .. }) {
                self.interpreter.state.store.write(self.interpreter.program, &declaration.address, value.into());
            } else if first.contains(&variable) {
                self.choose(declaration.address, &declaration.ty, &value)?;
                self.settled.insert(declaration.cell.clone());
                choice.push((declaration.cell, value));
            }
        }
        self.choices.push(choice);
        Ok(if is_last { Progress::Solved } else { Progress::Partial })
    }

    /// Keeps lengths within reason, and a first stage from a dead end.
    fn limit(&mut self, unknowns: &mut Unknowns, lengths: &[Variable]) {
        let origin = unknowns.origin(self.location);
        let solver = &mut self.interpreter.host.solver;
        for &length in lengths {
            let term = solver.terms.variable(length);
            let [is_possible, is_modest] = [MAX_ITEMS as u64, MODEST_LENGTH].map(|bound| {
                let bound = solver.terms.constant(Bits::from_u64(length.width, bound));
                solver.terms.binary(BinaryOp::Less, term, bound)
            });
            let is_too_long = solver.terms.not(is_possible);
            if solver.allows(&unknowns.problem, is_too_long) {
                unknowns
                    .problem
                    .constraints
                    .insert(0, Constraint { is_soft: true, ..Constraint::hard(is_modest, origin) });
            }
        }
        for dead_end in self.dead_ends.iter().filter(|_| self.choices.is_empty()) {
            let differs = |(cell, value): &(Cell, Bits)| {
                let variable = solver.terms.variable(unknowns.at(cell)?);
                let is_same = solver.terms.equals(variable, value.clone());
                Some(solver.terms.not(is_same))
            };
            let tests: Option<Vec<_>> = dead_end.iter().map(differs).collect();
            unknowns
                .problem
                .constraints
                .extend(tests.map(|tests| Constraint::hard(solver.terms.any_of(tests), origin)));
        }
    }

    /// Stores the value of a variable, or the length of a list, so that it can be undone.
    fn choose(&mut self, address: Address, ty: &Type, value: &Bits) -> Flow {
        let old = self.interpreter.values().read(&address, ty);
        let new = match (&old, ty.element()) {
            (Value::Items(list), Some(element)) => {
                let length = value.low_word() as usize;
                if length.saturating_mul(items(element)) > MAX_ITEMS {
                    return Err(self.interpreter.fail_at(
                        self.location,
                        format!("a queue or a dynamic array may hold at most {MAX_ITEMS} values"),
                    ));
                }
                let mut list = list.clone();
                list.resize(length, Value::zero(element));
                Value::Items(list)
            }
            _ => value.clone().into(),
        };
        self.interpreter.state.store.write(self.interpreter.program, &address, new);
        self.old_values.push((address, old));
        Ok(())
    }

    fn undo(&mut self) {
        while let Some((address, value)) = self.old_values.pop() {
            self.interpreter.state.store.write(self.interpreter.program, &address, value);
        }
        self.settled.clear();
        self.cycles.clear();
        let choices = std::mem::take(&mut self.choices);
        if choices.len() == 1 {
            self.dead_ends.extend(choices);
        }
    }

    /// Warns of a failure, once for each call and reason, since a bench may expect it.
    fn explain(&mut self, failure: &Failure, locations: &[Location]) -> Flow {
        let design = &self.interpreter.program.design;
        let places = |origins: &[u32]| {
            let mut places: Vec<_> =
                origins.iter().map(|&origin| design.describe(locations[origin as usize])).collect();
            places.dedup();
            places.iter().map(|place| format!("\n  {place}")).collect::<String>()
        };
        let message = match failure {
            Failure::Conflict(origins) => {
                format!("`randomize` failed, since these constraints cannot all hold:{}", places(origins))
            }
            Failure::TooHard(origins) => format!(
                "`randomize` failed, since these constraints are still not solved after {MAX_DECISIONS} decisions:{}",
                places(origins)
            ),
            Failure::CircularOrder => {
                "`randomize` failed, since `solve … before` puts a variable before itself".to_owned()
            }
        };
        if !self.interpreter.host.warned.insert((self.location, message.clone())) {
            return Ok(());
        }
        let location = self.location;
        self.interpreter.with_system(|cx| cx.warn(location, &message))
    }
}
