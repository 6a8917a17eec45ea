//! The derivatives of properties.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::sequence::{self, Progress, Threads, step_all};
use crate::{Abort, Bounds, Condition, Formula, Letter, Property, Strength};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Fail,
    Pass,
    /// It passed without checking any sequence, as `a |-> b` does where `a` is false.
    Vacuous,
}

/// A formula, ready to be stepped.
#[derive(Clone)]
pub(crate) struct Machine<L> {
    start: Arc<Term<L>>,
    definitions: Vec<Arc<Term<L>>>,
}

/// What one attempt has yet to show.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Attempt<L> {
    term: Arc<Term<L>>,
    /// Only the step at which an attempt starts reads these. Later its threads have their own.
    locals: L,
    is_nonvacuous: bool,
}

/// What becomes of an attempt at one step. Only [`Property::EachMatch`] has a verdict and goes on.
pub(crate) struct Outcome<L> {
    pub verdict: Option<Verdict>,
    pub next: Option<Attempt<L>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Term<L> {
    Done(bool),
    Sequence(Match<L>, Strength),
    EachMatch(Match<L>),
    Not(Arc<Self>),
    /// Any operand with this value decides it: `false` makes it an `and`, and `true` an `or`.
    Junction(bool, BTreeSet<Arc<Self>>),
    Implies(Arc<Self>, Arc<Self>),
    Iff(Arc<Self>, Arc<Self>),
    /// Starts the property at each match. If it is strong, the sequence must come to its end.
    AtEachMatch(Match<L>, Strength, Arc<Self>),
    If(Condition, Condition, Arc<Self>, Arc<Self>),
    Until(Condition, Strength, Arc<Self>, Arc<Self>),
    Abort(Abort, Arc<Self>),
    Recursion(u32),
    /// A term that has not started, with the local variables that it will start with.
    With(L, Arc<Self>),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Match<L> {
    Unstarted(Arc<sequence::Term<L>>),
    Running(Threads<L>),
}

/// One step of one attempt.
struct Step<'s, T: Letter> {
    definitions: &'s [Arc<Term<T::Locals>>],
    letter: &'s mut T,
    is_nonvacuous: bool,
    has_match: bool,
    /// The definitions that are being stepped.
    recursions: Vec<u32>,
}

impl<L: Clone + Ord> Machine<L> {
    pub fn new(formula: &Formula) -> Self {
        Self { start: Term::of(&formula.property), definitions: formula.definitions.iter().map(Term::of).collect() }
    }

    pub fn start(&self, locals: L) -> Attempt<L> {
        Attempt { term: self.start.clone(), locals, is_nonvacuous: false }
    }

    pub fn step<T: Letter<Locals = L>>(&self, attempt: &Attempt<L>, letter: &mut T) -> Result<Outcome<L>, T::Error> {
        let definitions = &self.definitions;
        let is_nonvacuous = attempt.is_nonvacuous;
        let mut step = Step { definitions, letter, is_nonvacuous, has_match: false, recursions: Vec::new() };
        let term = step.term(&attempt.term, &attempt.locals)?;
        let verdict = match *term {
            _ if matches!(*self.start, Term::EachMatch(_)) => step.has_match.then_some(Verdict::Pass),
            Term::Done(false) => Some(Verdict::Fail),
            Term::Done(true) if step.is_nonvacuous => Some(Verdict::Pass),
            Term::Done(true) => Some(Verdict::Vacuous),
            _ => None,
        };
        let is_open = !matches!(*term, Term::Done(_));
        let next = is_open.then(|| Attempt { term, locals: attempt.locals.clone(), is_nonvacuous: step.is_nonvacuous });
        Ok(Outcome { verdict, next })
    }
}

impl<L: Clone + Ord> Attempt<L> {
    /// Whether it has a strong obligation, and so fails if the run ends now.
    pub fn fails_at_end(&self) -> bool {
        self.term.at_end() == Some(false)
    }
}

impl<L: Clone + Ord> Term<L> {
    fn of(property: &Property) -> Arc<Self> {
        let unstarted = |sequence| Match::Unstarted(sequence::Term::of(sequence));
        let antecedent = |sequence, overlaps: bool| {
            let gap = if overlaps { sequence::Term::Empty } else { sequence::Term::Boolean(None, None) };
            Match::Unstarted(sequence::Term::concat(sequence::Term::of(sequence), Arc::new(gap)))
        };
        let window = |clock, bounds: Bounds| Match::Unstarted(sequence::Term::ticks(clock, bounds.plus_one()));
        let at_some_match = |matches, strength, operand| {
            Self::Not(Arc::new(Self::AtEachMatch(matches, strength, Self::not(Self::of(operand)))))
        };
        Arc::new(match property {
            Property::Sequence(sequence, strength) => Self::Sequence(unstarted(sequence), *strength),
            Property::EachMatch(sequence) => Self::EachMatch(unstarted(sequence)),
            Property::Not(operand) => return Self::not(Self::of(operand)),
            Property::And(left, right) => return Self::junction(false, [Self::of(left), Self::of(right)]),
            Property::Or(left, right) => return Self::junction(true, [Self::of(left), Self::of(right)]),
            Property::Implies(left, right) => Self::Implies(Self::of(left), Self::of(right)),
            Property::Iff(left, right) => Self::Iff(Self::of(left), Self::of(right)),
            Property::Implication { antecedent: sequence, overlaps, consequent } => {
                Self::AtEachMatch(antecedent(sequence, *overlaps), Strength::Weak, Self::of(consequent))
            }
            Property::FollowedBy { antecedent: sequence, overlaps, consequent } => {
                at_some_match(antecedent(sequence, *overlaps), Strength::Weak, consequent)
            }
            Property::If(clock, test, then, otherwise) => {
                Self::If(*clock, *test, Self::of(then), otherwise.as_deref().map_or(Self::done(true), Self::of))
            }
            Property::Always(clock, bounds, strength, operand) => {
                Self::AtEachMatch(window(*clock, *bounds), *strength, Self::of(operand))
            }
            Property::Eventually(clock, bounds, strength, operand) => {
                let dual = if *strength == Strength::Strong { Strength::Weak } else { Strength::Strong };
                at_some_match(window(*clock, *bounds), dual, operand)
            }
            Property::Until { clock, left, right, strength, overlaps } => {
                let left = Self::of(left);
                let right = Self::of(right);
                let release = if *overlaps { Self::junction(false, [left.clone(), right]) } else { right };
                Self::Until(*clock, *strength, left, release)
            }
            Property::Abort(abort, operand) => Self::Abort(*abort, Self::of(operand)),
            Property::Recursion(number) => Self::Recursion(*number),
        })
    }

    fn done(value: bool) -> Arc<Self> {
        Arc::new(Self::Done(value))
    }

    fn not(operand: Arc<Self>) -> Arc<Self> {
        match &*operand {
            Self::Done(value) => Self::done(!value),
            Self::Not(inner) => inner.clone(),
            _ => Arc::new(Self::Not(operand)),
        }
    }

    fn junction(decisive: bool, operands: impl IntoIterator<Item = Arc<Self>>) -> Arc<Self> {
        let mut set = BTreeSet::new();
        for operand in operands {
            match &*operand {
                Self::Done(value) if *value == decisive => return operand,
                Self::Done(_) => {}
                Self::Junction(inner, operands) if *inner == decisive => set.extend(operands.iter().cloned()),
                _ => _ = set.insert(operand),
            }
        }
        // `q or (p and (q or r))` is `q or (p and r)`. Without that, an `until` would nest deeper at each step.
        let absorb = |operand: &Arc<Self>| match &**operand {
            Self::Junction(..) => operand.assuming(&set, !decisive),
            _ => operand.clone(),
        };
        let absorbed: BTreeSet<_> = set.iter().map(absorb).collect();
        match set.first() {
            None => Self::done(!decisive),
            Some(only) if set.len() == 1 => only.clone(),
            Some(_) if absorbed != set => Self::junction(decisive, absorbed),
            Some(_) => Arc::new(Self::Junction(decisive, set)),
        }
    }

    /// What it comes to where each of these terms has this value.
    fn assuming(self: &Arc<Self>, known: &BTreeSet<Arc<Self>>, value: bool) -> Arc<Self> {
        match &**self {
            Self::Junction(decisive, operands) => {
                Self::junction(*decisive, operands.iter().map(|operand| operand.assuming(known, value)))
            }
            _ if known.contains(self) => Self::done(value),
            _ => self.clone(),
        }
    }

    /// Whether it holds if no step follows. `None` if that rests on a sequence of [unstated](Strength) strength.
    fn at_end(&self) -> Option<bool> {
        let junction = |decisive: bool, values: &[Option<bool>]| match values {
            _ if values.contains(&Some(decisive)) => Some(decisive),
            _ if values.contains(&None) => None,
            _ => Some(!decisive),
        };
        match self {
            Self::Done(value) => Some(*value),
            Self::Sequence(_, Strength::Unstated) | Self::EachMatch(_) | Self::If(..) | Self::Recursion(_) => None,
            Self::Sequence(_, strength) | Self::AtEachMatch(_, strength, _) | Self::Until(_, strength, ..) => {
                Some(*strength != Strength::Strong)
            }
            Self::Not(operand) => operand.at_end().map(|value| !value),
            Self::Junction(decisive, operands) => {
                junction(*decisive, &operands.iter().map(|operand| operand.at_end()).collect::<Vec<_>>())
            }
            Self::Implies(left, right) => junction(true, &[left.at_end().map(|value| !value), right.at_end()]),
            Self::Iff(left, right) => Some(left.at_end()? == right.at_end()?),
            Self::Abort(_, operand) | Self::With(_, operand) => operand.at_end(),
        }
    }
}

impl<L: Clone + Ord, T: Letter<Locals = L>> Step<'_, T> {
    fn term(&mut self, term: &Arc<Term<L>>, locals: &L) -> Result<Arc<Term<L>>, T::Error> {
        let again = || Arc::new(Term::With(locals.clone(), term.clone()));
        Ok(match &**term {
            Term::Done(_) => term.clone(),
            Term::Sequence(sequence, strength) => {
                self.is_nonvacuous = true;
                let Progress { matches, threads } = self.sequence(sequence, locals)?;
                if !matches.is_empty() || threads.is_empty() {
                    return Ok(Term::done(!matches.is_empty()));
                }
                Arc::new(Term::Sequence(Match::Running(threads), *strength))
            }
            Term::EachMatch(sequence) => {
                let Progress { matches, threads } = self.sequence(sequence, locals)?;
                self.has_match = !matches.is_empty();
                if threads.is_empty() { Term::done(true) } else { Arc::new(Term::EachMatch(Match::Running(threads))) }
            }
            Term::Not(operand) => Term::not(self.term(operand, locals)?),
            Term::Junction(decisive, operands) => {
                let stepped = operands.iter().map(|operand| self.term(operand, locals));
                Term::junction(*decisive, stepped.collect::<Result<Vec<_>, _>>()?)
            }
            Term::Implies(left, right) => self.implies(left, right, locals)?,
            Term::Iff(left, right) => {
                let left = self.term(left, locals)?;
                let right = self.term(right, locals)?;
                match (&*left, &*right) {
                    (Term::Done(true), _) => right,
                    (Term::Done(false), _) => Term::not(right),
                    (_, Term::Done(true)) => left,
                    (_, Term::Done(false)) => Term::not(left),
                    _ => Arc::new(Term::Iff(left, right)),
                }
            }
            Term::AtEachMatch(sequence, strength, consequent) => {
                let Progress { matches, threads } = self.sequence(sequence, locals)?;
                let started = matches.iter().map(|locals| self.term(consequent, locals));
                let mut all = started.collect::<Result<Vec<_>, _>>()?;
                if !threads.is_empty() {
                    all.push(Arc::new(Term::AtEachMatch(Match::Running(threads), *strength, consequent.clone())));
                }
                Term::junction(false, all)
            }
            Term::If(clock, ..) | Term::Until(clock, ..) if !self.letter.holds(*clock, locals)? => again(),
            Term::If(_, test, then, _) if self.letter.holds(*test, locals)? => self.term(then, locals)?,
            Term::If(.., otherwise) => self.term(otherwise, locals)?,
            Term::Until(_, _, left, right) => {
                let release = self.term(right, locals)?;
                let waiting = Term::junction(false, [self.term(left, locals)?, again()]);
                Term::junction(true, [release, waiting])
            }
            Term::Abort(abort, operand) => {
                let is_due = abort.clock.map_or(Ok(true), |clock| self.letter.holds(clock, locals))?;
                if is_due && self.letter.holds(abort.first, locals)? {
                    return Ok(Term::done(abort.accepts));
                }
                let rest = self.term(operand, locals)?;
                if matches!(*rest, Term::Done(_)) {
                    return Ok(rest);
                }
                Arc::new(Term::Abort(Abort { first: abort.later, ..*abort }, rest))
            }
            // A recursion that takes no time demands nothing that is not demanded already.
            Term::Recursion(number) if self.recursions.contains(number) => Term::done(true),
            Term::Recursion(number) => {
                self.recursions.push(*number);
                let definitions = self.definitions;
                let stepped = definitions.get(*number as usize).map(|definition| self.term(definition, locals));
                self.recursions.pop();
                stepped.unwrap_or(Ok(Term::done(true)))?
            }
            Term::With(locals, operand) => self.term(operand, locals)?,
        })
    }

    /// A premise that fails makes the whole vacuous, whatever has been checked in this step.
    fn implies(&mut self, premise: &Arc<Term<L>>, right: &Arc<Term<L>>, locals: &L) -> Result<Arc<Term<L>>, T::Error> {
        let was_nonvacuous = self.is_nonvacuous;
        let premise = self.term(premise, locals)?;
        self.is_nonvacuous = was_nonvacuous;
        if matches!(*premise, Term::Done(false)) {
            return Ok(Term::done(true));
        }
        Ok(Term::junction(true, [Term::not(premise), self.term(right, locals)?]))
    }

    fn sequence(&mut self, sequence: &Match<L>, locals: &L) -> Result<Progress<L>, T::Error> {
        match sequence {
            Match::Unstarted(term) => term.step(locals, self.letter),
            Match::Running(threads) => step_all(threads, self.letter),
        }
    }
}
