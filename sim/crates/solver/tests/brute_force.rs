//! Compares the solver with a count of every value, on small random problems.

use std::collections::BTreeMap;

use fud3_sim_ir::{BinaryOp, Bits, UnaryOp};
use fud3_sim_solver::{Constraint, Cycle, Failure, Generator, Problem, Solver, Term, Terms, Variable, Weights};

const WIDTH: u32 = 3;

/// A term that knows its own value, without the solver.
enum Tree {
    Constant(u64),
    Variable(u32),
    Unary(UnaryOp, Box<Tree>),
    Binary(BinaryOp, Box<Tree>, Box<Tree>),
}

impl Tree {
    fn random(generator: &mut Generator, depth: u32) -> Self {
        use BinaryOp::*;
        let power = |signed_base, signed_exponent| Pow { signed_base, signed_exponent };
        let binary = [
            And,
            Or,
            Xor,
            Add,
            Sub,
            Mul,
            Div,
            SignedDiv,
            Rem,
            SignedRem,
            ShiftLeft,
            ShiftRight,
            SignedShiftRight,
            Equal,
            Less,
            SignedLess,
            power(true, true),
            power(false, true),
            power(false, false),
        ];
        let unary = [UnaryOp::Not, UnaryOp::Negate, UnaryOp::Any, UnaryOp::All, UnaryOp::Parity, UnaryOp::CountOnes];
        let operand = |generator: &mut Generator| Box::new(Self::random(generator, depth - 1));
        match generator.below(if depth == 0 { 4 } else { 16 }) {
            0 => Self::Constant(generator.below(1 << WIDTH)),
            1..4 => Self::Variable(generator.below(3) as u32),
            4..6 => Self::Unary(unary[generator.below(unary.len() as u64) as usize], operand(generator)),
            _ => Self::Binary(
                binary[generator.below(binary.len() as u64) as usize],
                operand(generator),
                operand(generator),
            ),
        }
    }

    fn value(&self, values: &[u64]) -> Bits {
        let bits = match self {
            Self::Constant(value) => Bits::from_u64(WIDTH, *value),
            Self::Variable(number) => Bits::from_u64(WIDTH, values[*number as usize]),
            Self::Unary(op, a) => op.apply(&a.value(values)),
            Self::Binary(op, a, b) => op.apply(&a.value(values), &b.value(values)),
        };
        Bits::from_u64(WIDTH, bits.low_word())
    }

    fn term(&self, terms: &mut Terms) -> Term {
        let term = match self {
            Self::Constant(value) => terms.constant(Bits::from_u64(WIDTH, *value)),
            &Self::Variable(number) => terms.variable(Variable { number, width: WIDTH }),
            Self::Unary(op, a) => {
                let a = a.term(terms);
                terms.unary(*op, a)
            }
            Self::Binary(op, a, b) => {
                let [a, b] = [a, b].map(|it| it.term(terms));
                terms.binary(*op, a, b)
            }
        };
        terms.resize(term, WIDTH, false)
    }
}

fn problem(widths: &[u32]) -> Problem {
    Problem {
        variables: (0..).zip(widths).map(|(number, &width)| Variable { number, width }).collect(),
        ..Problem::default()
    }
}

fn tally(solver: &mut Solver, problem: &mut Problem, draws: usize) -> BTreeMap<Vec<u64>, usize> {
    let mut generator = Generator(1);
    let mut counts = BTreeMap::new();
    for _ in 0..draws {
        let values = solver.solve(problem, &mut generator).unwrap();
        *counts.entry(values.iter().map(Bits::low_word).collect()).or_default() += 1;
    }
    counts
}

/// Pearson's test, with a bound that chance passes about once in a million.
fn assert_likely(counts: &BTreeMap<Vec<u64>, usize>, weights: &BTreeMap<Vec<u64>, f64>, what: &str) {
    assert!(counts.keys().all(|values| weights.contains_key(values)), "{what}: a value is illegal");
    let scale = counts.values().sum::<usize>() as f64 / weights.values().sum::<f64>();
    let deviation = |(values, weight): (_, &f64)| {
        (counts.get(values).copied().unwrap_or(0) as f64 - weight * scale).powi(2) / (weight * scale)
    };
    let statistic: f64 = weights.iter().map(deviation).sum();
    let freedom = weights.len() as f64 - 1.0;
    assert!(
        statistic <= freedom + 5.0 * (2.0 * freedom).sqrt() + 20.0,
        "{what}: {statistic} for {freedom} degrees of freedom"
    );
}

fn every_value() -> impl Iterator<Item = Vec<u64>> {
    (0..1 << (3 * WIDTH)).map(|all: u64| (0..3).map(|at| all >> (at * WIDTH) & 7).collect())
}

#[test]
fn solutions_are_legal_and_uniform_and_conflicts_are_minimal() {
    let mut solver = Solver::default();
    let mut conflicts = 0;
    for seed in 0..150 {
        let mut generator = Generator(seed);
        let rules: Vec<_> = (0..=seed % 3).map(|_| (Tree::random(&mut generator, 3), generator.below(3))).collect();
        let mut problem = problem(&[WIDTH; 3]);
        for (origin, (tree, value)) in (0..).zip(&rules) {
            let term = tree.term(&mut solver.terms);
            problem
                .constraints
                .push(Constraint::hard(solver.terms.equals(term, Bits::from_u64(WIDTH, *value)), origin));
        }
        let legal = |origins: &[u32]| -> Vec<_> {
            every_value()
                .filter(|values| {
                    origins.iter().all(|&it| rules[it as usize].0.value(values).low_word() == rules[it as usize].1)
                })
                .collect()
        };
        let solutions = legal(&(0..rules.len() as u32).collect::<Vec<_>>());
        if solutions.is_empty() {
            let Err(Failure::Conflict(core)) = solver.solve(&mut problem, &mut generator) else {
                panic!("seed {seed}: it solved the impossible")
            };
            assert!(legal(&core).is_empty(), "seed {seed}: these do not conflict");
            (0..core.len()).for_each(|at| {
                assert!(!legal(&[&core[..at], &core[at + 1..]].concat()).is_empty(), "seed {seed}: one is not needed")
            });
            conflicts += 1;
            continue;
        }
        let counts = tally(&mut solver, &mut problem, 10 * solutions.len());
        assert_likely(
            &counts,
            &solutions.iter().map(|values| (values.clone(), 1.0)).collect(),
            &format!("seed {seed}"),
        );

        // Chosen first, each value of a variable is as likely as any other.
        problem.order = vec![(problem.variables[0], problem.variables[1])];
        let share = |values: &Vec<u64>| 1.0 / solutions.iter().filter(|other| other[0] == values[0]).count() as f64;
        let counts = tally(&mut solver, &mut problem, 20 * solutions.len());
        assert_likely(
            &counts,
            &solutions.iter().map(|values| (values.clone(), share(values))).collect(),
            &format!("seed {seed}, ordered"),
        );
    }
    assert!((10..100).contains(&conflicts), "{conflicts} conflicts");
}

fn below(terms: &mut Terms, term: Term, bound: u64) -> Term {
    let bound = terms.constant(Bits::from_u64(terms.width(term), bound));
    terms.binary(BinaryOp::Less, term, bound)
}

#[test]
fn a_value_that_is_ruled_out_takes_its_weight_with_it() {
    let mut solver = Solver::default();
    let mut problem = problem(&[3]);
    let terms = &mut solver.terms;
    let subject = terms.variable(problem.variables[0]);
    let sets = vec![(below(terms, subject, 4), 4.0), (terms.equals(subject, Bits::from_u64(3, 7)), 6.0)];
    let holds = terms.any_of(sets.iter().map(|set| set.0));
    let weights = Some(Weights { guard: terms.boolean(true), subject, sets });
    let small = below(terms, subject, 2);
    problem.constraints =
        vec![Constraint { weights, ..Constraint::hard(holds, 0) }, Constraint::hard(terms.not(small), 1)];
    assert_likely(
        &tally(&mut solver, &mut problem, 4000),
        &[(vec![2], 1.0), (vec![3], 1.0), (vec![7], 6.0)].into(),
        "dist",
    );
}

#[test]
fn a_cycle_has_each_legal_value_once() {
    let mut solver = Solver::default();
    let mut problem = problem(&[32]);
    let variable = solver.terms.variable(problem.variables[0]);
    problem.constraints.push(Constraint::hard(below(&mut solver.terms, variable, 100), 0));
    problem.cycles.push((problem.variables[0], Cycle::default()));
    assert_eq!(tally(&mut solver, &mut problem, 300), (0..100).map(|value| (vec![value], 3)).collect());
}

#[test]
fn a_search_takes_over_where_no_diagram_fits() {
    let mut solver = Solver::default();
    let mut problem = problem(&[24, 24]);
    let terms = &mut solver.terms;
    let [a, b] = [0, 1].map(|at| terms.variable(problem.variables[at]));
    let product = terms.binary(BinaryOp::Mul, a, b);
    problem.constraints.push(Constraint::hard(terms.equals(product, Bits::from_u64(24, 0xabcdef)), 0));
    let counts = tally(&mut solver, &mut problem, 5);
    assert_eq!(counts.len(), 5);
    assert!(counts.keys().all(|values| values[0] * values[1] % (1 << 24) == 0xabcdef));
}

#[test]
fn what_is_drawn_does_not_depend_on_what_was_asked_before() {
    let draw = |solver: &mut Solver, seed| {
        let mut problem = problem(&[WIDTH; 3]);
        let term = Tree::random(&mut Generator(seed), 3).term(&mut solver.terms);
        problem.constraints.push(Constraint::hard(below(&mut solver.terms, term, 2), 0));
        solver.solve(&mut problem, &mut Generator(7))
    };
    let mut used = Solver::default();
    for seed in (0..40).chain(0..40) {
        assert_eq!(draw(&mut used, seed), draw(&mut Solver::default(), seed), "seed {seed}");
    }
}

#[test]
fn a_product_that_no_diagram_fits_is_worked_out_from_its_factors() {
    let mut solver = Solver::default();
    let mut problem = problem(&[32; 3]);
    let terms = &mut solver.terms;
    let [a, b, area] = [0, 1, 2].map(|at| terms.variable(problem.variables[at]));
    let product = terms.binary(BinaryOp::Mul, a, b);
    let is_product = terms.binary(BinaryOp::Equal, area, product);
    let is_odd = terms.slice(area, 0, 1);
    problem.constraints = vec![Constraint::hard(is_product, 0), Constraint::hard(is_odd, 1)];
    let mut by_top_bits = BTreeMap::new();
    for (values, count) in tally(&mut solver, &mut problem, 400) {
        assert!(values[0] * values[1] % (1 << 32) == values[2] && values[2] % 2 == 1, "{values:?}");
        *by_top_bits.entry(vec![values[2] >> 30]).or_default() += count;
    }
    assert_likely(&by_top_bits, &(0..4).map(|top| (vec![top], 1.0)).collect(), "area");
}

/// A sum of multiples of the variables, which are extended to a width, and its value for each value of theirs.
fn random_sum(terms: &mut Terms, generator: &mut Generator, width: u32) -> (Term, Vec<Bits>) {
    let start = Bits::from_u64(width, generator.below(1 << width));
    let mut sums = vec![start.clone(); every_value().count()];
    let mut sum = terms.constant(start);
    for number in 0..generator.below(4) as u32 {
        let factor = Bits::from_u64(width, 1 + generator.below(3));
        let signed = generator.below(2) == 0;
        let op = [BinaryOp::Add, BinaryOp::Sub][generator.below(2) as usize];
        for (sum, values) in sums.iter_mut().zip(every_value()) {
            let value = Bits::from_u64(WIDTH, values[number as usize]);
            let value = if signed { value.sign_extend(width) } else { value.zero_extend(width) };
            *sum = op.apply(sum, &BinaryOp::Mul.apply(&value, &factor));
        }
        let variable = terms.variable(Variable { number, width: WIDTH });
        let extended = terms.resize(variable, width, signed);
        let factor = terms.constant(factor);
        let multiple = terms.binary(BinaryOp::Mul, extended, factor);
        sum = terms.binary(op, sum, multiple);
    }
    (sum, sums)
}

#[test]
fn sums_compare_as_they_wrap_around() {
    let mut solver = Solver::default();
    for seed in 0..300 {
        let mut generator = Generator(seed);
        let terms = &mut solver.terms;
        let [(a, left), (b, right)] = [(); 2].map(|()| random_sum(terms, &mut generator, WIDTH + seed as u32 % 5));
        let op = [BinaryOp::Equal, BinaryOp::Less, BinaryOp::SignedLess][seed as usize % 3];
        let mut problem = problem(&[WIDTH; 3]);
        let first = terms.variable(problem.variables[0]);
        problem.constraints =
            vec![Constraint::hard(terms.binary(op, a, b), 0), Constraint::hard(below(terms, first, 3), 1)];
        let holds = left.iter().zip(&right).map(|(a, b)| !op.apply(a, b).is_zero());
        let legal = every_value().zip(holds).filter(|(values, holds)| *holds && values[0] < 3);
        let solutions: BTreeMap<_, _> = legal.map(|(values, _)| (values, 1.0)).collect();
        if solutions.is_empty() {
            assert!(solver.solve(&mut problem, &mut generator).is_err(), "seed {seed}");
        } else {
            assert_likely(&tally(&mut solver, &mut problem, 10 * solutions.len()), &solutions, &format!("seed {seed}"));
        }
    }
}
