//! Draws solutions of one group of tests.
//!
//! A diagram holds as many of the tests as it must. A draw descends it, and is made again if one of the others fails,
//! which keeps it uniform. Take eight different bytes whose sum is 500. Nearly every guess has another sum, so the sum
//! goes into the diagram, where it is small. Nine in ten guesses are then different already, so that test, whose
//! diagram would be vast, stays out. Only if a test that most guesses fail does not fit is there a SAT search.

mod derived;
mod order;

use fud3_sim_ir::{BinaryOp, Bits};
use rustc_hash::FxHashMap;

use self::derived::Derived;
use self::order::LONG;
use crate::Generator;
use crate::bdd::{Builder, FALSE, NodeId, TRUE};
use crate::blast::{Forced, Gates, Words, blast};
use crate::diagram::{Diagram, Given, Level, Odds};
use crate::linear::Linear;
use crate::sat::{Formula, TooHard};
use crate::term::{Node, Term, Terms, Tests, Variable};

/// The steps that one test may take to join a diagram.
pub(crate) const TEST_STEPS: u32 = 1 << 18;
/// The same for one that compares a long sum, on which a search would be slow.
const SUM_STEPS: u32 = 1 << 20;
/// The steps of a whole diagram.
const DIAGRAM_STEPS: u32 = 1 << 21;
/// How many tests may fail to join before a diagram is left as it is.
const MISFITS: usize = 2;
/// A diagram has enough tests once this many of so many guesses pass the others.
const ENOUGH: (usize, usize) = (4, 24);
/// If it can take no more, this is still better than a search.
const BEARABLE: (usize, usize) = (3, 1000);

pub(crate) struct Sampler {
    pub variables: Vec<Variable>,
    pub diagram: Diagram,
    /// The tests that the diagram lacks.
    rest: Tests,
    is_exact: bool,
    derived: Derived,
    /// All the tests again, if guesses hardly ever pass.
    formula: Option<Formula>,
}

impl Sampler {
    /// `None` if the tests cannot all hold.
    pub fn new(terms: &mut Terms, tests: &[Term]) -> Result<Option<Self>, TooHard> {
        let mut variables: Vec<_> = tests.iter().flat_map(|&test| terms.support(test).to_vec()).collect();
        variables.sort_unstable();
        variables.dedup();
        let (sampler, is_good) = Self::grow_best(terms, tests, &variables);
        if is_good {
            return Ok(sampler.if_possible());
        }
        if let Some((derived, others)) = Derived::find(terms, tests, &variables)
            && let (simpler, true) = Self::grow_best(terms, &others, &variables)
        {
            return Ok(Self { derived, ..simpler }.if_possible());
        }
        let formula = Formula::new(terms, tests, &variables, &sampler.forced())?;
        let sampler = Self { formula: Some(formula), ..sampler };
        Ok(sampler.draw(&mut Generator(0))?.map(|_| sampler))
    }

    fn if_possible(self) -> Option<Self> {
        self.diagram.odds().is_possible().then_some(self)
    }

    fn forced(&self) -> Forced {
        self.diagram
            .forced()
            .map(|((position, bit), value)| ((self.variables[position as usize], bit), value))
            .collect()
    }

    /// Whether its diagram says nothing of a variable, although the tests do.
    pub fn derives(&self, variable: &Variable) -> bool {
        self.variables.binary_search(variable).is_ok_and(|position| self.derived.contains(position))
    }

    /// As [`grow`](Self::grow), in the first order that is good, or else the last.
    fn grow_best(terms: &mut Terms, tests: &[Term], variables: &[Variable]) -> (Self, bool) {
        let mut last = None;
        for levels in order::candidates(terms, tests, variables) {
            if last.insert(Self::grow(terms, tests, variables, levels)).1 {
                break;
            }
        }
        last.expect("there is an order")
    }

    /// Adds tests to a diagram until guesses pass the rest. Also tells whether they do.
    fn grow(terms: &mut Terms, tests: &[Term], variables: &[Variable], levels: Vec<Level>) -> (Self, bool) {
        let mut growing = Growing::new(variables, &levels);
        // A generator of its own keeps the result the same, whichever draw came first.
        let mut generator = Generator(0);
        let (mut wanted, mut rest): (Vec<Term>, Vec<_>) = tests.iter().partition(|&&test| is_cheap(terms, test));
        let mut misfits = Vec::new();
        loop {
            // A test that joins above the others need not go through them.
            wanted.sort_by_cached_key(|&test| std::cmp::Reverse(growing.depth(&terms.support(test))));
            for test in wanted {
                let has_room = misfits.len() < MISFITS;
                if !(has_room && growing.add(terms, test)) {
                    misfits.push(test);
                }
            }
            let others = [&rest[..], &misfits].concat();
            let sampler = Self {
                variables: variables.to_vec(),
                diagram: Diagram::new(&growing.builder, growing.root, levels.clone()),
                rest: Tests::new(terms, &others, variables),
                is_exact: others.is_empty(),
                derived: Derived::default(),
                formula: None,
            };
            if sampler.is_exact || growing.root == FALSE {
                return (sampler, true);
            }
            let (passes, failures) = sampler.survey(others.len(), &mut generator);
            if passes >= ENOUGH.0 {
                return (sampler, true);
            }
            let worst = failures[..rest.len()].iter().copied().max().unwrap_or(0);
            if worst == 0 || misfits.len() >= MISFITS {
                let passes =
                    (0..BEARABLE.1).filter(|_| sampler.guess(sampler.diagram.odds(), &[], &mut generator).is_some());
                let is_bearable = passes.take(BEARABLE.0).count() == BEARABLE.0;
                return (sampler, is_bearable);
            }
            growing.forced = sampler.forced();
            growing.words.clear();
            let mut failures = failures.into_iter();
            (wanted, rest) = rest.into_iter().partition(|_| failures.next().is_some_and(|count| 2 * count > worst));
        }
    }

    /// How many of some guesses pass, and how often each of the other tests fails.
    fn survey(&self, tests: usize, generator: &mut Generator) -> (usize, Vec<usize>) {
        let mut failures = vec![0; tests];
        let mut passes = 0;
        for _ in 0..ENOUGH.1 {
            let values = self.descend(self.diagram.odds(), &[], generator);
            passes += usize::from(self.rest.failures(&values).inspect(|&test| failures[test] += 1).count() == 0);
        }
        (passes, failures)
    }

    pub fn size(&self) -> usize {
        self.diagram.size() + self.formula.as_ref().map_or(0, Formula::size)
    }

    fn descend(&self, odds: &Odds, given: &Given, generator: &mut Generator) -> Vec<Bits> {
        let start = |(position, variable): (usize, &Variable)| match given.get(position) {
            Some(Some(value)) => Bits::clone(value),
            _ => generator.bits(variable.width),
        };
        let mut values: Vec<_> = self.variables.iter().enumerate().map(start).collect();
        self.diagram.descend(odds, &mut values, generator);
        values
    }

    fn guess(&self, odds: &Odds, given: &Given, generator: &mut Generator) -> Option<Vec<Bits>> {
        let mut values = self.descend(odds, given, generator);
        let passes = self.is_exact || self.rest.failures(&values).next().is_none();
        (passes && self.derived.fill(&mut values, given)).then_some(values)
    }

    /// A value for each variable. Only while it is being made can it turn out to have none.
    pub fn draw(&self, generator: &mut Generator) -> Result<Option<Vec<Bits>>, TooHard> {
        let odds = self.diagram.odds();
        let Some(formula) = &self.formula else {
            return std::iter::repeat_with(|| self.guess(odds, &[], generator))
                .take(1000 * BEARABLE.1)
                .flatten()
                .next()
                .map(Some)
                .ok_or(TooHard);
        };
        let mut values = self.descend(odds, &[], generator);
        Ok(formula.repair(&mut values, generator)?.then_some(values))
    }

    /// As [`draw`](Self::draw), but some variables have their values. It gives up where guessing does not soon succeed.
    pub fn complete(&self, given: &Given, generator: &mut Generator) -> Result<Option<Vec<Bits>>, TooHard> {
        let odds = self.diagram.odds_given(given);
        if !odds.is_possible() {
            return Ok(None);
        }
        (0..ENOUGH.1).find_map(|_| self.guess(&odds, given, generator)).map(Some).ok_or(TooHard)
    }
}

/// Whether a test is sure to have a small diagram, which is then better than to guess.
fn is_cheap(terms: &mut Terms, test: Term) -> bool {
    let is_linear = |&term: &Term| {
        use BinaryOp::*;
        !matches!(terms.node(term), Node::Binary(Mul | Div | SignedDiv | Rem | SignedRem | Pow { .. }, ..))
    };
    terms.cone(&[test]).iter().all(is_linear) && terms.support(test).len() <= 1
}

/// A diagram that is being built.
struct Growing {
    builder: Builder,
    /// For each variable, the level of each bit.
    levels: FxHashMap<Variable, Vec<u32>>,
    forced: Forced,
    words: Words<Self>,
    root: NodeId,
    steps_left: u32,
}

impl Growing {
    fn new(variables: &[Variable], order: &[Level]) -> Self {
        let mut levels: Vec<_> = variables.iter().map(|variable| vec![0; variable.width as usize]).collect();
        (0..).zip(order).for_each(|(level, &(position, bit))| levels[position as usize][bit as usize] = level);
        let levels = variables.iter().copied().zip(levels).collect();
        Self {
            builder: Builder::new(),
            levels,
            forced: Forced::default(),
            words: Words::<Self>::default(),
            root: TRUE,
            steps_left: DIAGRAM_STEPS,
        }
    }

    /// The level at which the last of some variables begins.
    fn depth(&self, variables: &[Variable]) -> Option<u32> {
        variables.iter().filter_map(|variable| self.levels[variable].last().copied()).max()
    }

    /// Returns whether the test fits.
    fn add(&mut self, terms: &mut Terms, test: Term) -> bool {
        let open = terms.cone_without(&[test], |term| self.words.contains_key(&term));
        let sums: Vec<_> =
            open.into_iter().filter_map(|term| Some((term, Linear::of(terms, term, &self.forced)?))).collect();
        let is_long = !sums.is_empty() && terms.support(test).len() > LONG;
        let steps = self.steps_left.min(if is_long { SUM_STEPS } else { TEST_STEPS });
        self.builder.refuel(steps);
        for (term, sum) in sums {
            let holds = sum.build(&mut self.builder, |variable, bit| self.levels[&variable][bit as usize]);
            if !self.is_full() {
                self.words.insert(term, vec![holds]);
            }
        }
        let mut words = std::mem::take(&mut self.words);
        let forced = std::mem::take(&mut self.forced);
        let joined = blast(self, terms, test, &forced, &mut words)
            .map(|holds| self.and(holds, self.root))
            .filter(|_| !self.is_full());
        self.words = words;
        self.forced = forced;
        self.steps_left -= steps - self.builder.fuel();
        self.root = joined.unwrap_or(self.root);
        joined.is_some()
    }
}

impl Gates for Growing {
    type Bit = NodeId;

    fn constant(&self, value: bool) -> NodeId {
        if value { TRUE } else { FALSE }
    }

    fn input(&mut self, variable: Variable, bit: u32) -> NodeId {
        self.builder.node(self.levels[&variable][bit as usize], [FALSE, TRUE])
    }

    fn choose(&mut self, condition: NodeId, a: NodeId, b: NodeId) -> NodeId {
        self.builder.choose(condition, a, b)
    }

    fn is_full(&self) -> bool {
        self.builder.fuel() == 0
    }
}
