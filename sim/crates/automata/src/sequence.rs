//! The derivatives of sequences. A match under way is a set of threads, as in a nondeterministic automaton.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::{Bounds, Condition, Letter, Sequence};

/// What each thread has yet to match from the next step on, and its local variables.
pub(crate) type Threads<L> = BTreeSet<(Arc<Term<L>>, L)>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Term<L> {
    Empty,
    /// Waits for the clock, and then needs the condition to have this value. With no clock, any step will do.
    Boolean(Option<Condition>, Option<(Condition, bool)>),
    Concat(Arc<Self>, Arc<Self>),
    /// The second starts at the step at which the first ends.
    Fuse(Arc<Self>, Arc<Self>),
    Or(Arc<Self>, Arc<Self>),
    Repeat(Arc<Self>, Bounds),
    Both(Join, Arc<Self>, Arc<Self>),
    FirstMatch(Arc<Self>),
    Action(Arc<Self>, Condition),
    /// A `Both` that has started.
    Joining(Join, Side<L>, Side<L>),
    /// A `FirstMatch` that has started.
    Racing(Threads<L>),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Join {
    ends_together: bool,
    from_right: Arc<[u32]>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Side<L> {
    threads: Threads<L>,
    /// Its earlier matches, which wait for one of the other side.
    ended: BTreeSet<L>,
}

/// What one step makes of some threads.
pub(crate) struct Progress<L> {
    pub matches: BTreeSet<L>,
    pub threads: Threads<L>,
}

impl<L: Clone + Ord> Term<L> {
    pub fn of(sequence: &Sequence) -> Arc<Self> {
        let boolean = |clock, test, value| Arc::new(Self::Boolean(Some(clock), Some((test, value))));
        let goto = |clock, test, bounds| {
            let skipped = Self::repeat(boolean(clock, test, false), Bounds::ANY);
            Self::repeat(Self::concat(skipped, boolean(clock, test, true)), bounds)
        };
        let both = |ends_together, left, right, from_right: &[u32]| {
            Arc::new(Self::Both(Join { ends_together, from_right: from_right.into() }, left, right))
        };
        match sequence {
            &Sequence::Tick(clock) => Self::ticks(clock, Bounds::exactly(1)),
            &Sequence::Boolean(clock, test) => boolean(clock, test, true),
            Sequence::Delay(clock, left, bounds, right) => {
                Self::delay(*clock, Self::of(left), *bounds, Self::of(right))
            }
            Sequence::Repeat(each, bounds) => Self::repeat(Self::of(each), *bounds),
            &Sequence::Goto(clock, test, bounds) => goto(clock, test, bounds),
            &Sequence::Nonconsecutive(clock, test, bounds) => {
                Self::concat(goto(clock, test, bounds), Self::repeat(boolean(clock, test, false), Bounds::ANY))
            }
            Sequence::Or(left, right) => Arc::new(Self::Or(Self::of(left), Self::of(right))),
            Sequence::And(left, right, assigned) => both(false, Self::of(left), Self::of(right), assigned),
            Sequence::Intersect(left, right, assigned) => both(true, Self::of(left), Self::of(right), assigned),
            Sequence::Within(clock, inner, outer, assigned) => {
                let padding = || Self::ticks(*clock, Bounds::ANY);
                both(true, Self::concat(padding(), Self::concat(Self::of(inner), padding())), Self::of(outer), assigned)
            }
            Sequence::Throughout(clock, test, inner) => {
                both(true, Self::of(inner), Self::repeat(boolean(*clock, *test, true), Bounds::ANY), &[])
            }
            Sequence::FirstMatch(inner) => {
                let inner = Self::of(inner);
                Arc::new(if inner.admits_empty() { Self::Empty } else { Self::FirstMatch(inner) })
            }
            Sequence::Action(inner, action) => Arc::new(Self::Action(Self::of(inner), *action)),
        }
    }

    /// `1[*m:n]`.
    pub fn ticks(clock: Condition, bounds: Bounds) -> Arc<Self> {
        Self::repeat(Arc::new(Self::Boolean(Some(clock), None)), bounds)
    }

    pub fn concat(first: Arc<Self>, second: Arc<Self>) -> Arc<Self> {
        match (&*first, &*second) {
            (Self::Empty, _) => second,
            (_, Self::Empty) => first,
            _ => Arc::new(Self::Concat(first, second)),
        }
    }

    fn repeat(each: Arc<Self>, bounds: Bounds) -> Arc<Self> {
        let min = if each.admits_empty() { 0 } else { bounds.min };
        match (min, bounds.max) {
            (_, Some(0)) => Arc::new(Self::Empty),
            (1, Some(1)) => each,
            (min, max) => Arc::new(Self::Repeat(each, Bounds { min, max })),
        }
    }

    fn delay(clock: Condition, left: Arc<Self>, bounds: Bounds, right: Arc<Self>) -> Arc<Self> {
        let apart = || Self::concat(left.clone(), Self::concat(Self::ticks(clock, bounds.less_one()), right.clone()));
        if bounds.min > 0 {
            return apart();
        }
        // An empty match cannot overlap anything. Otherwise one copy of each operand will do, and runs its items once.
        if bounds.max != Some(0) && (left.admits_empty() || right.admits_empty()) {
            return Arc::new(Self::Or(Arc::new(Self::Fuse(left.clone(), right.clone())), apart()));
        }
        Arc::new(Self::Fuse(left, Self::concat(Self::ticks(clock, bounds), right)))
    }

    pub fn admits_empty(&self) -> bool {
        match self {
            Self::Empty => true,
            Self::Concat(left, right) | Self::Both(_, left, right) => left.admits_empty() && right.admits_empty(),
            Self::Or(left, right) => left.admits_empty() || right.admits_empty(),
            Self::Repeat(_, bounds) => bounds.min == 0,
            Self::Boolean(..) | Self::Fuse(..) | Self::FirstMatch(_) | Self::Action(..) => false,
            Self::Joining(..) | Self::Racing(_) => false,
        }
    }

    pub fn step<T: Letter<Locals = L>>(self: &Arc<Self>, locals: &L, letter: &mut T) -> Result<Progress<L>, T::Error> {
        let mut progress = Progress::default();
        match &**self {
            Self::Empty => {}
            Self::Boolean(Some(clock), _) if !letter.holds(*clock, locals)? => progress.wait(self.clone(), locals),
            Self::Boolean(_, Some((test, value))) if letter.holds(*test, locals)? != *value => {}
            Self::Boolean(..) => _ = progress.matches.insert(locals.clone()),
            Self::Concat(first, second) => {
                progress = first.step(locals, letter)?.then(second);
                if first.admits_empty() {
                    progress.add(second.step(locals, letter)?);
                }
            }
            Self::Fuse(first, second) => {
                let Progress { matches, threads } = first.step(locals, letter)?;
                for (rest, locals) in threads {
                    progress.wait(Arc::new(Self::Fuse(rest, second.clone())), &locals);
                }
                for locals in matches {
                    progress.add(second.step(&locals, letter)?);
                }
            }
            Self::Or(left, right) => {
                progress = left.step(locals, letter)?;
                progress.add(right.step(locals, letter)?);
            }
            Self::Repeat(each, bounds) => {
                progress = each.step(locals, letter)?.then(&Self::repeat(each.clone(), bounds.less_one()));
            }
            Self::Both(join, left, right) => {
                progress = join.step(&Side::new(left, locals), &Side::new(right, locals), locals, letter)?;
            }
            Self::Joining(join, left, right) => progress = join.step(left, right, locals, letter)?,
            Self::FirstMatch(inner) => progress = inner.step(locals, letter)?.first(locals),
            Self::Racing(threads) => progress = step_all(threads, letter)?.first(locals),
            Self::Action(inner, action) => {
                let Progress { matches, threads } = inner.step(locals, letter)?;
                for (rest, locals) in threads {
                    progress.wait(Arc::new(Self::Action(rest, *action)), &locals);
                }
                for locals in matches {
                    progress.matches.insert(letter.run(*action, &locals)?);
                }
            }
        }
        Ok(progress)
    }
}

pub(crate) fn step_all<T: Letter>(
    threads: &Threads<T::Locals>,
    letter: &mut T,
) -> Result<Progress<T::Locals>, T::Error> {
    let mut progress = Progress::default();
    for (term, locals) in threads {
        progress.add(term.step(locals, letter)?);
    }
    Ok(progress)
}

impl<L> Default for Progress<L> {
    fn default() -> Self {
        Self { matches: BTreeSet::new(), threads: BTreeSet::new() }
    }
}

impl<L: Clone + Ord> Progress<L> {
    fn add(&mut self, other: Self) {
        self.matches.extend(other.matches);
        self.threads.extend(other.threads);
    }

    fn wait(&mut self, term: Arc<Term<L>>, locals: &L) {
        if !matches!(*term, Term::Empty) {
            self.threads.insert((term, locals.clone()));
        }
    }

    /// The progress of a sequence that goes on with `next`.
    fn then(self, next: &Arc<Term<L>>) -> Self {
        let mut progress = Self::default();
        self.threads.into_iter().for_each(|(rest, locals)| progress.wait(Term::concat(rest, next.clone()), &locals));
        self.matches.iter().for_each(|locals| progress.wait(next.clone(), locals));
        if next.admits_empty() {
            progress.matches = self.matches;
        }
        progress
    }

    /// A match ends every thread.
    fn first(mut self, locals: &L) -> Self {
        let threads = std::mem::take(&mut self.threads);
        if self.matches.is_empty() && !threads.is_empty() {
            self.wait(Arc::new(Term::Racing(threads)), locals);
        }
        self
    }
}

impl<L: Clone + Ord> Side<L> {
    fn new(term: &Arc<Term<L>>, locals: &L) -> Self {
        let ended = if term.admits_empty() { BTreeSet::from([locals.clone()]) } else { BTreeSet::new() };
        Self { threads: Threads::from([(term.clone(), locals.clone())]), ended }
    }

    fn is_dead(&self) -> bool {
        self.threads.is_empty() && self.ended.is_empty()
    }
}

impl Join {
    fn step<T: Letter>(
        &self,
        left: &Side<T::Locals>,
        right: &Side<T::Locals>,
        locals: &T::Locals,
        letter: &mut T,
    ) -> Result<Progress<T::Locals>, T::Error> {
        let (left_matches, mut left) = self.step_side(left, letter)?;
        let (right_matches, mut right) = self.step_side(right, letter)?;
        let mut progress = Progress::default();
        for (lefts, rights) in [(&left_matches, &right.ended), (&left.ended, &right_matches)] {
            for left in lefts {
                progress.matches.extend(rights.iter().map(|right| letter.merge(left, right, &self.from_right)));
            }
        }
        if self.ends_together {
            left.ended.clear();
            right.ended.clear();
        }
        if !left.is_dead() && !right.is_dead() && left.threads.len() + right.threads.len() > 0 {
            progress.wait(Arc::new(Term::Joining(self.clone(), left, right)), locals);
        }
        Ok(progress)
    }

    /// The new matches of a side, and the side with all the matches that one of the other side may now join.
    fn step_side<L: Clone + Ord, T: Letter<Locals = L>>(
        &self,
        side: &Side<L>,
        letter: &mut T,
    ) -> Result<(BTreeSet<L>, Side<L>), T::Error> {
        let Progress { matches, threads } = step_all(&side.threads, letter)?;
        let ended = if self.ends_together { matches.clone() } else { &matches | &side.ended };
        Ok((matches, Side { threads, ended }))
    }
}
