//! Grows the stack where input decides how deep the recursion goes.

/// Runs `work` with room for a few unoptimized frames and a salsa query.
#[inline]
pub(crate) fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, work)
}

/// Runs a request. Salsa revalidates a chain of declarations by a recursion of its own.
pub(crate) fn roomy<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(64 << 20, work)
}
