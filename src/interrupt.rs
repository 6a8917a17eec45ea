//! Turns SIGINT and SIGTERM into a request to stop, while there is work that must end tidily.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use fud3_executor::Cancel;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

#[derive(Default)]
struct Signals {
    is_handled: AtomicBool,
    /// Nothing is catching, so a signal ends the program as usual.
    is_idle: Arc<AtomicBool>,
    cancel: Cancel,
    last: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| Signals { is_idle: Arc::new(true.into()), ..Signals::default() });

/// While this lives, a signal sets [`cancel`], and only a second one ends the program.
pub(crate) struct Catching {
    is_outermost: bool,
}

pub(crate) fn catch() -> io::Result<Catching> {
    if !SIGNALS.is_handled.swap(true, SeqCst) {
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, SIGNALS.is_idle.clone())?;
            flag::register_conditional_default(signal, SIGNALS.cancel.flag())?;
            flag::register(signal, SIGNALS.cancel.flag())?;
            flag::register_usize(signal, SIGNALS.last.clone(), signal as usize)?;
        }
    }
    let is_outermost = SIGNALS.is_idle.swap(false, SeqCst);
    if is_outermost {
        SIGNALS.last.store(0, SeqCst);
    }
    Ok(Catching { is_outermost })
}

impl Drop for Catching {
    fn drop(&mut self) {
        if self.is_outermost {
            SIGNALS.is_idle.store(true, SeqCst);
            SIGNALS.cancel.flag().store(false, SeqCst);
        }
    }
}

pub(crate) fn cancel() -> Cancel {
    SIGNALS.cancel.clone()
}

/// Ends the program by the signal that stopped the last work, if one did. A shell stops its own loop
/// only for a child that dies so.
pub(crate) fn pass_on() {
    let signal = SIGNALS.last.load(SeqCst);
    if signal != 0 {
        signal_hook::low_level::emulate_default_handler(signal as i32).ok();
    }
}
