//! Searches for one solution near a random point. Every solution can come up, but they are not equally likely.

use std::cell::Cell;

use batsat::{Callbacks, Lit, Solver, SolverInterface, SolverOpts, lbool};
use fud3_sim_ir::Bits;
use rustc_hash::FxHashMap;

use crate::Generator;
use crate::blast::{Forced, Gates, Words, blast};
use crate::term::{Term, Terms, Variable};

/// The most decisions of one search.
pub const MAX_DECISIONS: u64 = 1 << 21;
const MAX_GATES: usize = 1 << 22;

/// A variable of the formula, counted from 1, with a sign. The first is always true.
type Literal = i32;

const TRUE: Literal = 1;

/// It is not known whether there is a solution.
pub(crate) struct TooHard;

pub(crate) struct Formula {
    /// The literal of the lowest bit of each variable. The other bits follow it.
    inputs: FxHashMap<Variable, Literal>,
    first_gate: Literal,
    /// The condition and the two values of each.
    gates: Vec<[Literal; 3]>,
    known: FxHashMap<[Literal; 3], Literal>,
    required: Vec<Literal>,
}

impl Gates for Formula {
    type Bit = Literal;

    fn constant(&self, value: bool) -> Literal {
        if value { TRUE } else { -TRUE }
    }

    fn input(&mut self, variable: Variable, bit: u32) -> Literal {
        self.inputs[&variable] + bit as Literal
    }

    fn choose(&mut self, condition: Literal, a: Literal, b: Literal) -> Literal {
        if condition < 0 {
            return self.choose(-condition, b, a);
        }
        if condition == TRUE || a == b {
            return a;
        }
        if a.abs() == TRUE && b == -a {
            return condition * a;
        }
        *self.known.entry([condition, a, b]).or_insert_with(|| {
            self.gates.push([condition, a, b]);
            self.first_gate + self.gates.len() as Literal - 1
        })
    }

    fn is_full(&self) -> bool {
        self.gates.len() > MAX_GATES
    }
}

struct Budget(Cell<u64>);

impl Callbacks for Budget {
    fn stop(&self) -> bool {
        self.0.replace(self.0.get().saturating_sub(1)) == 0
    }
}

impl Formula {
    pub fn new(terms: &Terms, tests: &[Term], variables: &[Variable], forced: &Forced) -> Result<Self, TooHard> {
        let mut first_gate = TRUE + 1;
        let mut inputs = FxHashMap::default();
        for &variable in variables {
            inputs.insert(variable, first_gate);
            first_gate += variable.width as Literal;
        }
        let mut formula =
            Self { inputs, first_gate, gates: Vec::new(), known: FxHashMap::default(), required: vec![TRUE] };
        for (&(variable, bit), &value) in forced {
            let input = formula.input(variable, bit);
            formula.required.push(if value { input } else { -input });
        }
        formula.required.sort_unstable();
        let mut words = Words::<Self>::default();
        for &test in tests {
            let holds = blast(&mut formula, terms, test, forced, &mut words).ok_or(TooHard)?;
            formula.required.push(holds);
        }
        formula.known = FxHashMap::default();
        Ok(formula)
    }

    pub fn size(&self) -> usize {
        self.gates.len()
    }

    /// Changes values, which are of the variables in their order, until they are a solution. Returns whether there is one.
    pub fn repair(&self, values: &mut [Bits], generator: &mut Generator) -> Result<bool, TooHard> {
        let options = SolverOpts {
            rnd_init_act: true,
            random_seed: 1.0 + generator.below(1 << 30) as f64,
            ..SolverOpts::default()
        };
        let mut solver = Solver::new(options, Budget(Cell::new(MAX_DECISIONS)));
        let mut variables = vec![solver.new_var_default()];
        for value in values.iter() {
            variables.extend((0..value.width()).map(|bit| solver.new_var(lbool::new(value.bit(bit)), true)));
        }
        // A gate follows from its inputs, so it is never decided on.
        variables.extend(self.gates.iter().map(|_| solver.new_var(lbool::UNDEF, false)));

        let mut clause = Vec::new();
        let mut require = |literals: &[Literal]| {
            clause.clear();
            clause.extend(literals.iter().map(|&it| Lit::new(variables[it.unsigned_abs() as usize - 1], it > 0)));
            solver.add_clause_reuse(&mut clause);
        };
        self.required.iter().for_each(|&literal| require(&[literal]));
        for (out, &[condition, a, b]) in (self.first_gate..).zip(&self.gates) {
            for (unless, value) in [(-condition, a), (condition, b)] {
                require(&[unless, -value, out]);
                require(&[unless, value, -out]);
            }
        }
        let verdict = solver.solve_limited(&[]);
        if verdict != lbool::TRUE {
            return if verdict == lbool::FALSE { Ok(false) } else { Err(TooHard) };
        }
        let mut found = variables[1..].iter().map(|&variable| solver.value_var(variable) == lbool::TRUE);
        for value in values {
            (0..value.width()).zip(&mut found).for_each(|(bit, is_set)| value.set_bit(bit, is_set));
        }
        Ok(true)
    }
}
