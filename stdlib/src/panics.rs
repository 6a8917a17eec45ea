//! Crates that refuse bad input by panicking.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_SILENT: Cell<bool> = const { Cell::new(false) };
}

/// Does work on this thread. Its panics unwind as usual, but print nothing.
pub(crate) fn silenced<T>(work: impl FnOnce() -> T) -> T {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let others = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_SILENT.get() {
                others(info);
            }
        }));
    });
    let before = IS_SILENT.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_SILENT.set(before);
    outcome.unwrap_or_else(|cause| panic::resume_unwind(cause))
}

/// The work's result, or none if it panics.
pub(crate) fn caught<T>(work: impl FnOnce() -> T) -> Option<T> {
    silenced(|| panic::catch_unwind(AssertUnwindSafe(work)).ok())
}
