//! Saves a run's output and waveform when C crashes or exits, and says where that happened.
//!
//! None of this is safe in a signal handler by the letter. But the fault is in C, so the simulator's own state is
//! whole, and an alarm ends the process if a lock of the C library was held. Its parent then reports the signal.

use std::cell::Cell;
use std::ffi::c_int;
use std::io::Write;
use std::ptr::{NonNull, null_mut};

use fud3_sim_ir::Location;
use fud3_sim_runtime::Simulation;

use crate::c::Stdout;
use crate::run;

const SIGNALS: [(c_int, &str); 5] = [
    (libc::SIGSEGV, "SIGSEGV (a segmentation fault)"),
    (libc::SIGBUS, "SIGBUS (a bus error)"),
    (libc::SIGFPE, "SIGFPE (an arithmetic error)"),
    (libc::SIGILL, "SIGILL (an illegal instruction)"),
    (libc::SIGABRT, "SIGABRT (an abort)"),
];
/// The handler needs a stack of its own, since C may have overflowed its one.
const STACK: usize = 4 << 20;
const PATIENCE_SECONDS: u32 = 10;

/// A call of C from the design.
#[derive(Clone, Copy)]
pub(crate) struct Caller {
    pub name: &'static str,
    pub location: Location,
}

thread_local! {
    static CALLER: Cell<Option<Caller>> = const { Cell::new(None) };
    static SIMULATION: Cell<Option<NonNull<Simulation>>> = const { Cell::new(None) };
    static LAST_WILL: Cell<Option<fn()>> = const { Cell::new(None) };
}

pub(crate) fn install() {
    let stack = Vec::leak(vec![0u8; STACK]);
    // SAFETY: the stack lasts for ever, and the handlers have the signatures that these calls expect.
    unsafe {
        libc::sigaltstack(&libc::stack_t { ss_sp: stack.as_mut_ptr().cast(), ss_flags: 0, ss_size: STACK }, null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = (on_signal as *const ()).expose_provenance();
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESETHAND;
        for (signal, _) in SIGNALS {
            libc::sigaction(signal, &action, null_mut());
        }
        libc::atexit(salvage);
    }
}

/// Names the call that is running, for a message and for `svGetCallerInfo`.
#[inline]
pub(crate) fn calling<T>(caller: Caller, call: impl FnOnce() -> T) -> T {
    let outer = CALLER.replace(Some(caller));
    let result = call();
    CALLER.set(outer);
    result
}

pub(crate) fn caller() -> Option<Caller> {
    CALLER.get()
}

/// Machine code calls C without lending the simulation, so this tells where that is.
pub(crate) fn guarding<T>(simulation: &mut Simulation, work: impl FnOnce(&mut Simulation) -> T) -> T {
    let outer = SIMULATION.replace(Some(NonNull::from(&mut *simulation)));
    let result = work(simulation);
    SIMULATION.set(outer);
    result
}

/// Adds to what is done before the process ends.
pub(crate) fn set_last_will(will: fn()) {
    LAST_WILL.set(Some(will));
}

/// Ends the process for a mistake that C has made, from which there is no way back through its frames.
pub(crate) fn fatal(message: &str) -> ! {
    salvage();
    let place = caller().map(|caller| format!("{}: ", run::design().describe(caller.location))).unwrap_or_default();
    let _ = writeln!(std::io::stderr(), "error: {place}{message}");
    // SAFETY: it only ends the process. The destructors of C are skipped, since its state may be broken.
    unsafe { libc::_exit(1) }
}

extern "C" fn on_signal(signal: c_int) {
    // SAFETY: both may be called in a signal handler.
    unsafe {
        libc::signal(libc::SIGALRM, libc::SIG_DFL);
        libc::alarm(PATIENCE_SECONDS);
    }
    let name = SIGNALS.iter().find(|(known, _)| *known == signal).map_or("a signal", |(_, name)| name);
    let time = run::time().map(|time| format!(" at time {time}")).unwrap_or_default();
    match caller() {
        Some(caller) => fatal(&format!("the C function `{}` crashed{time}, with {name}", caller.name)),
        None => fatal(&format!("the C code crashed{time}, with {name}")),
    }
}

extern "C" fn salvage() {
    let _ = Stdout.flush();
    if run::with_access(|access| access.salvage()).is_none()
        && let Some(mut simulation) = SIMULATION.take()
    {
        // SAFETY: `guarding` is still on the stack, and the frames that borrow the simulation will never run again.
        unsafe { simulation.as_mut() }.salvage();
    }
    if let Some(will) = LAST_WILL.take() {
        will();
    }
    // SAFETY: a null stream stands for all of them.
    unsafe { libc::fflush(null_mut()) };
}
