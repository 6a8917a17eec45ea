//! The warnings of one compilation, which runs on one thread.

use std::cell::RefCell;

use calyx_utils::Error;
use itertools::Itertools;
use log::{Level, LevelFilter, Log, Metadata, Record};

use super::messages::SourceMap;

/// A generated program may earn hundreds of warnings.
const SHOWN: usize = 10;

/// The modules of the Calyx crates whose log warns of the program or the flags, and not of their own work.
const LOGGED: [&str; 3] = ["discover_external", "wrap_main", "construct"];

thread_local! {
    static HEARD: RefCell<Vec<Error>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn warn(warning: Error) {
    HEARD.with_borrow_mut(|heard| heard.push(warning));
}

struct Listener;

impl Log for Listener {
    fn enabled(&self, metadata: &Metadata) -> bool {
        let is_wanted = |module: &&str| metadata.target().ends_with(module);
        metadata.level() <= Level::Warn && metadata.target().starts_with("calyx_") && LOGGED.iter().any(is_wanted)
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let message = record.args().to_string();
        // The pipeline has its own warning for this.
        if !message.starts_with("Ignoring unknown option") {
            warn(Error::misc(message));
        }
    }

    fn flush(&self) {}
}

/// Turns the log of the Calyx crates into warnings. A program that has a logger of its own gets them there.
pub(super) fn listen() {
    if log::set_logger(&Listener).is_ok() {
        log::set_max_level(LevelFilter::Warn);
    }
}

/// This thread's warnings, each message at its first place only.
pub(super) fn take(sources: &SourceMap) -> Vec<String> {
    let heard: Vec<Error> = HEARD.take().into_iter().unique_by(Error::message).collect();
    let mut shown: Vec<String> = heard.iter().take(SHOWN).map(|warning| sources.describe(warning)).collect();
    if heard.len() > SHOWN {
        shown.push(format!("the Calyx compiler has {} more warnings", heard.len() - SHOWN));
    }
    shown
}
