//! Turns each kind of constraint into the solver's.

use fud3_sim_ir::{Argument, BinaryOp, Builtin, Call, Expr, Location, RandomOp, UnaryOp, Value};
use fud3_sim_solver::{Constraint, Term, Variable, Weights};

use super::{Step, Symbolic};

impl Symbolic<'_, '_> {
    pub(super) fn constraint(&mut self, op: RandomOp, call: &Call<Builtin>) -> Step {
        let location = call.location;
        let guard = self.guard;
        let operands: Vec<&Expr> = call
            .arguments
            .iter()
            .filter_map(|it| if let Argument::In(value) = it { Some(value) } else { None })
            .collect();
        match (op, &operands[..]) {
            (RandomOp::Require { is_soft }, [condition]) => {
                let holds = self.test(condition)?;
                self.require(holds, is_soft, location);
            }
            (RandomOp::Dist { is_soft }, [subject, sets @ ..]) => {
                let subject = self.term(subject)?;
                let sets = self.weighted(sets)?;
                let any = self.terms().any_of(sets.iter().map(|&(test, _)| test));
                self.require(any, is_soft, location).weights = Some(Weights { guard, subject, sets });
            }
            (RandomOp::Unique, _) => {
                let vectors = self.all_vectors(&operands)?;
                let terms = &mut self.interpreter.host.solver.terms;
                let width = vectors.iter().map(|&vector| terms.width(vector)).max().unwrap_or(1);
                let vectors: Vec<_> = vectors.into_iter().map(|vector| terms.resize(vector, width, false)).collect();
                for (position, &a) in vectors.iter().enumerate() {
                    for &b in &vectors[..position] {
                        let equal = terms.binary(BinaryOp::Equal, a, b);
                        let differ = terms.not(equal);
                        self.unknowns.require(terms.implies(guard, differ), false, location);
                    }
                    self.interpreter.budget.add(position as u64);
                }
            }
            (RandomOp::Order(count), _) => {
                let (earlier, later) = operands.split_at(operands.len().min(count as usize));
                let earlier = self.variables(earlier)?;
                let later = self.variables(later)?;
                self.unknowns.problem.order.extend(earlier.iter().flat_map(|&a| later.iter().map(move |&b| (a, b))));
            }
            (RandomOp::DisableSoft, _) => {
                let variables = self.variables(&operands)?;
                let terms = &mut self.interpreter.host.solver.terms;
                for &(position, stated) in &self.soft {
                    if terms.support(stated).iter().any(|variable| variables.contains(variable)) {
                        let constraint = &mut self.unknowns.problem.constraints[position];
                        constraint.holds = terms.binary(BinaryOp::Or, guard, constraint.holds);
                        constraint.weights = None;
                    }
                }
            }
            _ => return Err(self.interpreter.fail_at(location, "this is not a constraint").into()),
        }
        Ok(())
    }

    /// Adds a constraint under the present guard.
    fn require(&mut self, stated: Term, is_soft: bool, location: Location) -> &mut Constraint {
        if is_soft {
            self.soft.push((self.unknowns.problem.constraints.len(), stated));
        }
        let holds = self.interpreter.host.solver.terms.implies(self.guard, stated);
        self.unknowns.require(holds, is_soft, location)
    }

    /// One bit: whether a vector is other than zero.
    fn test(&mut self, condition: &Expr) -> Step<Term> {
        let value = self.term(condition)?;
        Ok(self.terms().unary(UnaryOp::Any, value))
    }

    /// The tests and the weights of a `dist`, without those that can never be chosen.
    fn weighted(&mut self, operands: &[&Expr]) -> Step<Vec<(Term, f64)>> {
        let mut sets = Vec::new();
        for [test, weight] in operands.as_chunks().0 {
            if let Value::Real(weight) = self.known(weight)?
                && weight > 0.0
            {
                sets.push((self.test(test)?, weight));
            }
        }
        Ok(sets)
    }

    fn all_vectors(&mut self, operands: &[&Expr]) -> Step<Vec<Term>> {
        let mut vectors = Vec::new();
        for operand in operands {
            let value = self.eval(operand)?;
            self.vectors(value, &operand.ty, &mut vectors)?;
        }
        Ok(vectors)
    }

    fn variables(&mut self, operands: &[&Expr]) -> Step<Vec<Variable>> {
        let vectors = self.all_vectors(operands)?;
        Ok(vectors.into_iter().flat_map(|vector| self.terms().support(vector).to_vec()).collect())
    }
}
