//! The sizes past which a circuit is taken to be a mistake. Each is far above real use.

/// Blocks and expressions within one another. Calyx writes a guard as one chain of `or`s.
pub(crate) const NESTING: u32 = 20_000;

/// Types within one another, counting those behind aliases.
pub(crate) const TYPE_DEPTH: u32 = 200;

/// The fields and elements of one type, at all depths.
pub(crate) const TYPE_SIZE: usize = 1 << 20;

/// The digits of one number.
pub(crate) const DIGITS: usize = 100_000;

/// The cycles that a memory takes to read or write.
pub(crate) const LATENCY: u64 = 1_000;

/// The nets, operators and operands of all modules, once aggregates and `when`s are expanded.
pub(crate) const TERMS: usize = 1 << 25;

/// How often widths are passed around the loops of a circuit.
pub(crate) const INFERENCE_ROUNDS: u32 = 1_000;

/// The errors reported at once.
pub(crate) const ERRORS: usize = 20;
