//! Stacks for the work that recurses as deep as a design nests. Only the pages that it touches cost memory.

const SIZE: usize = 1 << 30;

/// Runs `work` on this thread, on a large stack.
pub(crate) fn large<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(SIZE / 2, SIZE, work)
}

/// Runs `work` on a thread that nobody waits for. If there can be no such thread, the work is dropped undone.
pub(crate) fn in_background(name: &str, work: impl FnOnce() + Send + 'static) {
    let _ = std::thread::Builder::new().name(name.into()).stack_size(SIZE).spawn(work);
}

/// Runs `work` on a new thread, and waits for it. There is no result if it panics.
#[cfg(feature = "veryl")]
pub(crate) fn apart<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    std::thread::scope(|scope| std::thread::Builder::new().stack_size(SIZE).spawn_scoped(scope, work).ok()?.join().ok())
}
