//! Properties and sequences, with the operators that the standard has.

use serde::{Deserialize, Serialize};

/// A question for a [`Letter`](crate::Letter). A clock is a condition too, which holds when it ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Condition(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Formula {
    pub property: Property,
    /// What each [`Property::Recursion`] stands for.
    pub definitions: Vec<Property>,
}

/// `[min:max]`. Without a `max` it has no end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bounds {
    pub min: u32,
    pub max: Option<u32>,
}

/// Where a variant starts with a condition, that is its clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sequence {
    /// `1`.
    Tick(Condition),
    Boolean(Condition, Condition),
    /// `a ##[m:n] b`.
    Delay(Condition, Box<Self>, Bounds, Box<Self>),
    /// `a[*m:n]`.
    Repeat(Box<Self>, Bounds),
    /// `b[->m:n]`.
    Goto(Condition, Condition, Bounds),
    /// `b[=m:n]`.
    Nonconsecutive(Condition, Condition, Bounds),
    Or(Box<Self>, Box<Self>),
    /// This and the next two list the local variables that their second operand assigns.
    And(Box<Self>, Box<Self>, Vec<u32>),
    Intersect(Box<Self>, Box<Self>, Vec<u32>),
    Within(Condition, Box<Self>, Box<Self>, Vec<u32>),
    Throughout(Condition, Condition, Box<Self>),
    FirstMatch(Box<Self>),
    /// `(a, items)`.
    Action(Box<Self>, Condition),
}

/// Where a variant starts with a condition, that is its clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Property {
    Sequence(Sequence, Strength),
    /// Passes at each match, and has no other verdict: what `cover sequence` counts. It is never an operand.
    EachMatch(Sequence),
    Not(Box<Self>),
    And(Box<Self>, Box<Self>),
    Or(Box<Self>, Box<Self>),
    Implies(Box<Self>, Box<Self>),
    Iff(Box<Self>, Box<Self>),
    /// `|->`, or else `|=>`.
    Implication {
        antecedent: Sequence,
        overlaps: bool,
        consequent: Box<Self>,
    },
    /// `#-#`, or else `#=#`.
    FollowedBy {
        antecedent: Sequence,
        overlaps: bool,
        consequent: Box<Self>,
    },
    If(Condition, Condition, Box<Self>, Option<Box<Self>>),
    /// `nexttime [n]` is `always [n:n]`.
    Always(Condition, Bounds, Strength, Box<Self>),
    Eventually(Condition, Bounds, Strength, Box<Self>),
    Until {
        clock: Condition,
        left: Box<Self>,
        right: Box<Self>,
        strength: Strength,
        overlaps: bool,
    },
    Abort(Abort, Box<Self>),
    Recursion(u32),
}

/// Whether what is still open when the run ends has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Strength {
    Weak,
    Strong,
    /// Neither it nor its negation has. That keeps `not (a ##1 b)` from failing only because the run ended after `a`.
    Unstated,
}

/// `accept_on`, `reject_on`, and their synchronous forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Abort {
    pub accepts: bool,
    /// What aborts it at its first step.
    pub first: Condition,
    /// What aborts it at a later step, which for an asynchronous abort takes in the time since the step before.
    pub later: Condition,
    /// The clock of a synchronous one.
    pub clock: Option<Condition>,
}

impl Bounds {
    pub const ANY: Self = Self { min: 0, max: None };

    pub fn exactly(count: u32) -> Self {
        Self { min: count, max: Some(count) }
    }

    /// One less, but never below zero.
    pub(crate) fn less_one(self) -> Self {
        Self { min: self.min.saturating_sub(1), max: self.max.map(|max| max.saturating_sub(1)) }
    }

    pub(crate) fn plus_one(self) -> Self {
        Self { min: self.min.saturating_add(1), max: self.max.map(|max| max.saturating_add(1)) }
    }
}

impl Sequence {
    /// Whether it can match without taking a tick.
    pub fn admits_empty(&self) -> bool {
        crate::sequence::Term::<()>::of(self).admits_empty()
    }
}
