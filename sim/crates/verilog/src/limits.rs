//! The sizes past which a design is taken to be a mistake. Each is far above real use.

/// The bits of one vector.
pub(crate) const WIDTH: u64 = 1 << 24;

/// The 64-bit words of one variable: 4 GiB.
pub(crate) const VARIABLE_WORDS: u64 = 1 << 29;

/// The elements of an array that is written out in full, as a pattern or a stream is.
pub(crate) const ITEMS: u64 = 1 << 22;

/// The words past which an array of equal elements is made when it is needed, and not kept as a constant.
pub(crate) const CONSTANT_WORDS: u64 = 1 << 16;

/// The levels of the hierarchy, counting generate blocks.
pub(crate) const DEPTH: u32 = 2_000;

/// The rounds of a generate loop, the instances of an array, and the names in a range of an enum.
pub(crate) const COPIES: u64 = 1 << 18;

/// The instances and blocks of a whole design.
pub(crate) const SCOPES: usize = 1 << 21;

/// The times that the arguments of `let`s are put in, in a whole design.
pub(crate) const EXPANSIONS: usize = 1 << 21;

/// The rounds of loops and the calls that one constant may take.
pub(crate) const STEPS: u64 = 1 << 24;

/// The calls of constant functions that may be under way at once.
pub(crate) const CALLS: u32 = 10_000;

/// The errors reported at once.
pub(crate) const ERRORS: usize = 100;

/// The classes of a whole design, counting each set of parameter values.
pub(crate) const CLASSES: usize = 1 << 16;
/// The length of a class's name, with those of its parameters.
pub(crate) const CLASS_NAME: usize = 1 << 10;

/// The ticks that `$past` may look back.
pub(crate) const PAST: i64 = 1 << 16;
