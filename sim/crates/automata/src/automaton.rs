//! Lists the derivatives of a formula, as the states of a deterministic automaton that one attempt moves through.
//!
//! Attempts overlap, so a checker keeps the number of them that are in each state.

use std::collections::BTreeMap;

use crate::property::{Attempt, Machine};
use crate::{Condition, Formula, Letter, Verdict};

/// Past either of these, the code of an automaton would cost more than it saves.
const MAX_STATES: usize = 256;
const MAX_DECISIONS: usize = 4096;

#[derive(Debug)]
pub struct Automaton {
    /// An attempt starts in the first, and never comes back to it.
    pub states: Vec<State>,
}

#[derive(Debug)]
pub struct State {
    pub decision: Decision,
    /// Attempts of different ages can meet here. If none can, and one starts at each step, a bit counts them.
    pub is_shared: bool,
    pub fails_at_end: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Decision {
    /// The condition, what follows if it holds, and what follows if not.
    Test(Condition, Box<Self>, Box<Self>),
    Go(Target),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub verdict: Option<Verdict>,
    pub state: Option<usize>,
}

/// The answers that one path of a decision has assumed so far.
struct Assumptions(BTreeMap<Condition, bool>);

enum Question {
    Test(Condition),
    /// An automaton cannot run the items of a match.
    Action,
}

struct Builder {
    machine: Machine<()>,
    assumptions: Assumptions,
    attempts: Vec<Attempt<()>>,
    numbers: BTreeMap<Attempt<()>, usize>,
    decisions: usize,
}

impl Automaton {
    /// `constants` are the conditions that never change. `None` if it would be too large, or has match items.
    pub fn new(formula: &Formula, constants: impl IntoIterator<Item = (Condition, bool)>) -> Option<Self> {
        let machine = Machine::new(formula);
        let attempts = vec![machine.start(())];
        let assumptions = Assumptions(constants.into_iter().collect());
        let mut builder = Builder { machine, assumptions, attempts, numbers: BTreeMap::new(), decisions: 0 };
        let mut states = Vec::new();
        while let Some(attempt) = builder.attempts.get(states.len()).cloned() {
            let decision = builder.decide(&attempt)?;
            states.push(State { decision, is_shared: false, fails_at_end: attempt.fails_at_end() });
        }
        mark_shared(&mut states);
        Some(Self { states })
    }
}

impl Builder {
    /// Tries the step with the answers so far, and splits on the first question that has none.
    fn decide(&mut self, attempt: &Attempt<()>) -> Option<Decision> {
        self.decisions += 1;
        if self.decisions > MAX_DECISIONS || self.attempts.len() > MAX_STATES {
            return None;
        }
        let condition = match self.machine.step(attempt, &mut self.assumptions) {
            Ok(outcome) => {
                let state = outcome.next.map(|next| self.number(next));
                return Some(Decision::Go(Target { verdict: outcome.verdict, state }));
            }
            Err(Question::Test(condition)) => condition,
            Err(Question::Action) => return None,
        };
        self.assumptions.0.insert(condition, true);
        let then = self.decide(attempt)?;
        self.assumptions.0.insert(condition, false);
        let otherwise = self.decide(attempt)?;
        self.assumptions.0.remove(&condition);
        Some(if then == otherwise { then } else { Decision::Test(condition, then.into(), otherwise.into()) })
    }

    fn number(&mut self, attempt: Attempt<()>) -> usize {
        *self.numbers.entry(attempt).or_insert_with_key(|attempt| {
            self.attempts.push(attempt.clone());
            self.attempts.len() - 1
        })
    }
}

impl Decision {
    pub fn for_each_target(&self, visit: &mut impl FnMut(Target)) {
        match self {
            Self::Test(_, then, otherwise) => {
                then.for_each_target(visit);
                otherwise.for_each_target(visit);
            }
            Self::Go(target) => visit(*target),
        }
    }
}

/// The states are in breadth-first order, so the first way to each is a shortest.
fn mark_shared(states: &mut [State]) {
    let mut successors = vec![Vec::new(); states.len()];
    let mut ages = vec![None; states.len()];
    let mut shared: Vec<usize> = Vec::new();
    for (number, state) in states.iter().enumerate() {
        state.decision.for_each_target(&mut |target| successors[number].extend(target.state));
        let age = ages[number].unwrap_or(0) + 1;
        shared.extend(successors[number].iter().filter(|&&next| *ages[next].get_or_insert(age) != age));
    }
    while let Some(number) = shared.pop() {
        states[number].is_shared = true;
        shared.append(&mut successors[number]);
    }
}

impl Letter for Assumptions {
    type Locals = ();
    type Error = Question;

    fn holds(&mut self, condition: Condition, (): &()) -> Result<bool, Question> {
        self.0.get(&condition).copied().ok_or(Question::Test(condition))
    }

    fn run(&mut self, _: Condition, (): &()) -> Result<(), Question> {
        Err(Question::Action)
    }

    fn merge(&self, (): &(), (): &(), _: &[u32]) {}
}
