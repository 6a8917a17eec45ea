//! The switches of the optimizer.

/// Declares the switches, so that their fields and their names cannot drift apart.
macro_rules! optimizations {
    ($($(#[$doc:meta])* $field:ident = $name:literal,)*) => {
        /// Which optimizations are on. None of them changes what a design prints or what its waveform shows.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub struct Optimizations {
            $($(#[$doc])* pub $field: bool,)*
        }

        impl Optimizations {
            pub const ALL: Self = Self { $($field: true,)* };
            pub const NONE: Self = Self { $($field: false,)* };
            pub const NAMES: &[&str] = &[$($name,)*];

            /// These with one switched on or off, or `None` if it is not one of [`NAMES`](Self::NAMES).
            pub fn with(mut self, name: &str, on: bool) -> Option<Self> {
                match name {
                    $($name => self.$field = on,)*
                    _ => return None,
                }
                Some(self)
            }
        }
    };
}

optimizations! {
    /// Applies algebraic identities across modules.
    simplify = "simplify",
    /// Drops the registers and memories on which nothing printed, shown or read by a test bench depends. Their
    /// values then go stale, so it must be off where any signal may be inspected.
    dead_state = "dead-state",
    /// Joins like operations on neighbouring bits into one on a word.
    words = "words",
    /// Makes a `case` one jump, not a chain of comparisons.
    switches = "switches",
    /// Computes a value only under the enable or the arm that needs it.
    conditional = "conditional",
    /// Writes registers and memories as it goes, wherever nothing still needs the old value.
    in_place = "in-place",
    /// Outside the clock loop, cuts the logic into blocks, and runs only those whose inputs have changed.
    activity = "activity",
    /// Cuts those blocks again once a long run has shown what changes together.
    recut = "recut",
    /// Without blocks, lets an edge read the signals that settling has stored.
    reuse = "reuse",
    /// Compiles the non-blocking assignments that have the design's most common delay, as in `q <= #1 d`.
    delays = "delays",
    /// Keeps a process in machine code when it calls a pure function of C, or one that gives nothing back.
    calls = "calls",
    /// Runs a free-running clock as a loop in generated code.
    clock_loop = "clock-loop",
    /// Runs several free clocks in that loop.
    clocks = "clocks",
    /// Runs there too the threads that wait for a clock, and the clocked processes that are no plain dataflow.
    benches = "benches",
    /// In four states, compiles that loop again for the registers that stay known, without their second plane.
    known = "known",
    /// Compiles a version of that loop's body for each state of the control registers that is met often.
    specialize = "specialize",
    /// Specializes the parts that run independently each by itself, so that their states do not multiply.
    lanes = "lanes",
}

impl Default for Optimizations {
    fn default() -> Self {
        Self::ALL
    }
}
