//! The warnings of the Calyx crates, which give them to the process's logger.

use std::cell::RefCell;

use itertools::Itertools;
use log::{Level, LevelFilter, Log, Metadata, Record};

/// A generated program may earn the same warning hundreds of times.
const SHOWN: usize = 5;

/// The modules that warn of what the program does. The others tell of spellings, and of the compiler's own work.
const ABOUT_THE_PROGRAM: [&str; 3] = ["well_formed", "discover_external", "wrap_main"];

thread_local! {
    static HEARD: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Listener;

impl Log for Listener {
    fn enabled(&self, metadata: &Metadata) -> bool {
        let is_wanted = |module: &&str| metadata.target().ends_with(module);
        metadata.level() <= Level::Warn
            && metadata.target().starts_with("calyx_")
            && ABOUT_THE_PROGRAM.iter().any(is_wanted)
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            HEARD.with_borrow_mut(|heard| heard.push(record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

/// Does some work, and gives its first warnings. A program that has a logger of its own gets them there.
pub(super) fn during<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    if log::set_logger(&Listener).is_ok() {
        log::set_max_level(LevelFilter::Warn);
    }
    HEARD.take();
    let result = work();
    (result, HEARD.take().into_iter().unique().take(SHOWN).collect())
}
