//! Bounds that turn runaway input into an error. Each is far above real use.

/// Bytes in one file, so that an offset fits in 32 bits.
pub const FILE_SIZE: usize = 1 << 30;

/// Levels of expression. Each operator or argument in a row counts as one.
pub const NESTING: usize = 2000;

/// Levels of a type.
pub const TYPE_NESTING: usize = 250;

/// Parts of a declaration's type, written out.
pub const TYPE_SIZE: usize = 200_000;

/// Steps of inference for one declaration, on top of the allowance for each expression.
pub const INFERENCE_STEPS: usize = 1_000_000;
pub const INFERENCE_STEPS_PER_EXPRESSION: usize = 100;

/// Type errors reported for one declaration.
pub const TYPE_ERRORS: usize = 50;

/// Syntax errors in one file, after which the rest is not read.
pub const SYNTAX_ERRORS: usize = 100;

/// Runs one step of a recursion, on a new piece of stack if this one is nearly used up.
pub fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, step)
}
