//! Constrained random values.
//!
//! A constraint is ordinary code. [`RandomOp::Solve`] runs it with unknowns in the place of the random variables, so
//! a loop unrolls, a branch on state is taken, and a branch on an unknown guards the constraints in it.

use serde::{Deserialize, Serialize};

/// The [builtins](crate::Builtin) of randomization.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RandomOp {
    /// `(handle, unit prepare, unit declare, unit constrain, unit finish) -> int`: whether it found values. It draws
    /// from the numbers of the object, or for null those of the thread, and evaluates the other arguments itself:
    /// the first once, the next two as often as it needs, and the last if it succeeds.
    ///
    /// In `constrain`, a [`Stmt::Call`](crate::Stmt::Call) sees the unknowns too. Whatever else needs a value, such as a
    /// function or the bound of a loop, waits until the unknowns that it reads have been chosen.
    Solve,
    /// `(handle) -> 1 bit`: whether it is not null, and this evaluation of an argument of `Solve` has not met it yet.
    Visit,
    /// `(&bits, [array])`, in `declare`: makes a variable random. If there is an array, it takes one of those values.
    Variable { is_cyclic: bool, has_mode: bool },
    /// `(&list)`, in `declare`: makes its length random, if a constraint reads that.
    Length { has_mode: bool },
    /// `(bits)`: it must be other than zero.
    Require { is_soft: bool },
    /// `(bits subject, (bits test, real weight)…)`: one of the tests must hold, each as likely as its weight says.
    Dist { is_soft: bool },
    /// `(any…)`: no two of the vectors in these are equal.
    Unique,
    /// `(any…)`: the variables in this many are chosen before those in the rest.
    Order(u32),
    /// `(any)`: drops the soft constraints so far that read its variables.
    DisableSoft,
    /// `(&any, [1 bit]) -> int`: sets the mode of a variable and all its parts, and gives it. One that is declared with
    /// `has_mode` is random only while this is 1, as it is at first.
    Mode,
    /// `(handle, [64 bits]) -> 64 bits`: sets the state of an object's random numbers, and gives it.
    State,
    /// `(real…) -> int`: the position of one of the weights, each as likely as it is large. -1 if none is positive.
    Pick,
}
