//! Temporal properties (IEEE 1800-2017 clause 16), and two ways to check them.
//!
//! An attempt to check a [`Formula`] is known by what remains to be shown. Each step takes the derivative of that by
//! the step's [`Letter`], until a verdict is left:
//!
//! ```text
//! req |-> ##[1:2] ack    ── req ──►    ##[0:1] ack    ── !ack ──►    ack    ── !ack ──►    fails
//! ```
//!
//! Most formulas have few derivatives, and [`Automaton`] lists them ahead of a run, as states. [`Attempts`] takes them
//! during a run, for a formula with local variables or too many states.
//!
//! Nothing here knows what a condition is: it is a number, and the letter says whether it holds.

mod attempts;
mod automaton;
mod formula;
mod property;
mod sequence;

pub use self::attempts::{Attempts, Verdicts};
pub use self::automaton::{Automaton, Decision, State, Target};
pub use self::formula::{Abort, Bounds, Condition, Formula, Property, Sequence, Strength};
pub use self::property::Verdict;

/// What is true at one step.
pub trait Letter {
    /// The values of the local variables, of which each thread of a match has its own.
    type Locals: Clone + Ord;
    /// Why a question has no answer.
    type Error;

    fn holds(&mut self, condition: Condition, locals: &Self::Locals) -> Result<bool, Self::Error>;

    /// Runs the items of a match, and gives the local variables after them.
    fn run(&mut self, action: Condition, locals: &Self::Locals) -> Result<Self::Locals, Self::Error>;

    /// The variables of `left`, but for those with these numbers, which come from `right`.
    fn merge(&self, left: &Self::Locals, right: &Self::Locals, from_right: &[u32]) -> Self::Locals;
}
