//! The error of the last routine, which `vpi_chk_error` gives.

use std::ffi::CString;

use crate::c::{self, Stdout, Text, state};
use crate::symbols::{Symbol, table};

pub(super) type Result<T> = std::result::Result<T, String>;

const STATE_PLI: i32 = 2;
const LEVEL_ERROR: i32 = 3;

#[repr(C)]
struct ErrorInfo {
    state: i32,
    level: i32,
    message: Text,
    product: Text,
    code: Text,
    file: Text,
    line: i32,
}

state! { fn last() -> Option<CString> }

pub(super) fn symbols() -> Vec<Symbol> {
    table! { vpi_chk_error => check }
}

/// Runs a routine. If that fails, C gets zero or null.
#[inline]
pub(super) fn guard<T: Default>(routine: impl FnOnce() -> Result<T>) -> T {
    *last() = None;
    routine().unwrap_or_else(|message| {
        *last() = Some(c::terminated(message.as_bytes()));
        T::default()
    })
}

/// The same for a routine whose result few modules check, so that its failure must be shown.
#[inline]
pub(super) fn guard_aloud<T: Default>(routine: impl FnOnce() -> Result<T>) -> T {
    guard(|| {
        routine().inspect_err(|message| {
            Stdout::catch_up();
            eprintln!("warning: VPI: {message}");
        })
    })
}

extern "C" fn check(info: Option<&mut std::mem::MaybeUninit<ErrorInfo>>) -> i32 {
    let Some(message) = &*last() else { return 0 };
    if let Some(info) = info {
        info.write(ErrorInfo {
            state: STATE_PLI,
            level: LEVEL_ERROR,
            message: Text::of(message),
            product: Text::of(c"fud3"),
            code: Text::of(c""),
            file: Text::of(c""),
            line: 0,
        });
    }
    LEVEL_ERROR
}
