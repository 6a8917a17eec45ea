//! Draws at random from the solutions of constraints on bit vectors, each solution as likely as any other.
//!
//! | Part | Its job |
//! |---|---|
//! | `term` | The constraints, as a graph in which equal terms are one |
//! | `blast` | Terms to gates, for either of the next two |
//! | `bdd`, `diagram` | Binary decision diagrams: building one, and then counting and drawing from it |
//! | `linear` | The diagram of a sum, without gates |
//! | `sat` | A search for one solution, where no diagram fits |
//! | `sampler` | Chooses among those for one group of constraints |
//! | `search` | Splits a problem into groups, and applies `soft`, `dist`, `solve before` and `randc` to each |
//!
//! What is drawn depends only on the problem and the generator, never on what has been cached. So a run can be
//! repeated from a snapshot.

mod bdd;
mod blast;
mod cycle;
mod diagram;
mod generator;
mod linear;
mod problem;
mod sampler;
mod sat;
mod search;
mod term;

pub use self::cycle::Cycle;
pub use self::generator::Generator;
pub use self::problem::{Constraint, Failure, Problem, Weights};
pub use self::sat::MAX_DECISIONS;
pub use self::search::Solver;
pub use self::term::{Term, Terms, Variable};
