//! Rewrites and analyses of a whole design.
//!
//! A front end states a design as it was written. [`run`] takes that through each of the [`PASSES`] to a flat design
//! that an engine can run. The engines share the analyses here, such as that of [`clocks`].

mod aliases;
mod analysis;
pub mod bench;
pub mod clocks;
mod copies;
mod counters;
mod flatten;
mod logic;
mod sampling;
mod sensitivity;

use std::fmt;

use fud3_sim_ir::{Design, Location};

pub use self::analysis::{Exposure, Storage, substitute};
pub use self::flatten::flatten;
pub use self::sensitivity::Judge;

/// A rewrite of a whole design. It changes the id of no variable or scope.
pub struct Pass {
    pub name: &'static str,
    pub role: Role,
    run: fn(&mut Design, &mut Context) -> Result<(), Error>,
}

/// When a pass may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Never: no engine runs what it removes.
    Lowering,
    /// Only by name. It settles a race as other simulators do, so every engine needs it to give the same results.
    Ordering,
    /// Always. The reference interpreter runs without it, and so checks it.
    Optimization,
}

/// In their order.
pub const PASSES: &[Pass] = &[
    Pass { name: "flatten", role: Role::Lowering, run: |design, _| flatten(design) },
    Pass { name: "counters", role: Role::Ordering, run: counters::localize },
    Pass { name: "sensitivity", role: Role::Lowering, run: sensitivity::settle },
    Pass { name: "logic", role: Role::Optimization, run: logic::convert },
    Pass { name: "show-counters", role: Role::Ordering, run: counters::show },
    Pass { name: "copies", role: Role::Ordering, run: copies::merge },
    Pass { name: "sampling", role: Role::Lowering, run: sampling::resolve },
];

/// Which passes run, and what for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// The names of the passes to leave out. One that is a [`Role::Lowering`] runs all the same.
    pub skipped: Vec<&'static str>,
    /// Whether a waveform will be recorded, whatever the design asks for.
    pub traced: bool,
}

/// What one pass leaves for a later one.
struct Context {
    traced: bool,
    counters: Vec<counters::Localized>,
}

/// A design that is too large.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// As `file:line`.
    pub place: String,
    pub message: String,
}

/// Runs the passes on a well-formed design, and shows it to `after` after each, even one that was left out.
pub fn run(design: &mut Design, options: &Options, mut after: impl FnMut(&Pass, &Design)) -> Result<(), Error> {
    let mut context = Context { traced: options.traced, counters: Vec::new() };
    fud3_sim_ir::with_stack(|| {
        for pass in PASSES {
            if pass.role == Role::Lowering || !options.skipped.contains(&pass.name) {
                (pass.run)(design, &mut context)?;
            }
            after(pass, design);
        }
        Ok(())
    })
}

impl Error {
    fn at(design: &Design, location: Location, message: String) -> Self {
        Self { place: design.describe(location), message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.message)
    }
}

impl std::error::Error for Error {}
