//! Printing, channels and the command line.

use std::ffi::{c_char, c_int, c_void};
use std::io::Write;
use std::mem::MaybeUninit;

use fud3_sim_ir::{Builtin, Expr, Location, Stmt, Type};

use crate::c::{Stdout, Text, state};
use crate::run;
use crate::symbols::{Symbol, table};

#[repr(C)]
struct Info {
    argc: c_int,
    argv: *const Text,
    product: Text,
    version: Text,
}

state! {
    /// They end with a null pointer.
    fn arguments() -> Vec<Text>
}

unsafe extern "C" {
    // A `va_list` is passed as a pointer on both processors.
    fn vprintf(format: Text, arguments: *mut c_void) -> c_int;
    fn vasprintf(text: *mut *mut c_char, format: Text, arguments: *mut c_void) -> c_int;
    fn asprintf(text: *mut *mut c_char, format: Text, ...) -> c_int;
}

pub(crate) fn set_arguments(words: &[String]) {
    *arguments() = words.iter().map(|word| Text::lasting(word)).chain([Text::NULL]).collect();
}

/// It is null past the last.
pub(crate) extern "C" fn argument(position: c_int) -> Text {
    arguments().get(position as usize).copied().unwrap_or_default()
}

/// As `main` takes it.
pub(crate) fn command_line() -> (c_int, *const Text) {
    let arguments = arguments();
    (arguments.len().saturating_sub(1) as c_int, arguments.as_ptr())
}

pub(super) fn symbols() -> Vec<Symbol> {
    table! {
        vpi_printf => libc::printf,
        io_printf => libc::printf,
        vpi_vprintf => vprintf,
        vpi_flush => flush,
        vpi_mcd_open => open,
        vpi_mcd_close => close,
        vpi_mcd_flush => flush_channels,
        vpi_mcd_printf => print_to,
        vpi_mcd_vprintf => print_list_to,
        vpi_get_vlog_info => get_info,
    }
}

extern "C" fn get_info(info: Option<&mut MaybeUninit<Info>>) -> c_int {
    let Some(info) = info else { return 0 };
    let (argc, argv) = command_line();
    let version = const { std::ffi::CStr::from_bytes_with_nul(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes()) };
    info.write(Info { argc, argv, product: Text::of(c"fud3"), version: Text::of(version.unwrap_or_default()) });
    1
}

extern "C" fn flush() -> c_int {
    Stdout.flush().is_err().into()
}

/// The design and its modules share their channels.
extern "C" fn open(name: Text) -> u32 {
    let call = Expr::builtin(Type::INT, Builtin::Open, [Expr::text(name.bytes())], Location::default());
    let channel = run::with_access(|access| access.evaluate(&call).ok()).flatten();
    channel.and_then(|channel| Some(channel.as_bits()?.low_word() as u32)).unwrap_or(0)
}

/// Returns whether it failed.
fn act_on(channels: u32, action: Builtin) -> bool {
    let call = Stmt::builtin(action, [Expr::number(32, channels.into())], Location::default());
    !matches!(run::with_access(|access| access.run(&call)), Some(Ok(())))
}

extern "C" fn close(channels: u32) -> u32 {
    if act_on(channels, Builtin::Close) { channels } else { 0 }
}

extern "C" fn flush_channels(channels: u32) -> c_int {
    act_on(channels, Builtin::Flush).into()
}

/// # Safety
///
/// `format` must leave a string from `malloc` where it is told to, unless it gives a negative length.
unsafe fn write_to(channels: u32, format: impl FnOnce(*mut *mut c_char) -> c_int) -> c_int {
    let mut text = std::ptr::null_mut();
    let Ok(length) = usize::try_from(format(&raw mut text)) else { return libc::EOF };
    // SAFETY: the caller has promised it.
    let bytes = unsafe { std::slice::from_raw_parts(text.cast::<u8>(), length) };
    let written = run::with_access(|access| access.write(channels, bytes));
    let written = written.unwrap_or_else(|| {
        if channels == 1 { Stdout.write_all(bytes) } else { Err(std::io::ErrorKind::NotFound.into()) }
    });
    // SAFETY: as above.
    unsafe { libc::free(text.cast()) };
    if written.is_ok() { length as c_int } else { libc::EOF }
}

unsafe extern "C" fn print_list_to(channels: u32, format: Text, list: *mut c_void) -> c_int {
    // SAFETY: C must pass a list that suits the format.
    unsafe { write_to(channels, |text| vasprintf(text, format, list)) }
}

/// Stable Rust cannot define a variadic function. This one takes every register that may hold an argument, and the
/// first words of the stack. It passes them on in the same places, since `asprintf` too has two integers before them.
macro_rules! forward_variadic {
    ($($word:ident)*; $($real:ident)*) => {
        #[allow(clippy::too_many_arguments)]
        unsafe extern "C" fn print_to(channels: u32, format: Text, $($word: usize,)* $($real: f64,)*) -> c_int {
            // SAFETY: C must pass what suits the format, and the rest is never read.
            unsafe { write_to(channels, |text| asprintf(text, format, $($word,)* $($real,)*)) }
        }
    };
}

forward_variadic!(a b c d e f g h i j k l m n o p q r s t u v w x; r0 r1 r2 r3 r4 r5 r6 r7);
