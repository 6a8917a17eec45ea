//! Strings, times and the standard output, as C has them.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char};
use std::io::{self, Write};

/// A `const char *` that C has passed. It is null, or a string that outlives the call.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(crate) struct Text(*const c_char);

impl Text {
    pub const NULL: Self = Self(std::ptr::null());

    /// # Safety
    ///
    /// The address must be 0, or that of a string which lasts for as long as the result is used.
    pub unsafe fn at(address: u64) -> Self {
        Self(std::ptr::with_exposed_provenance(address as usize))
    }

    /// For a string that C may keep to the end.
    pub fn lasting(text: &str) -> Self {
        Self(terminated(text.as_bytes()).into_raw())
    }

    /// For a string that is kept for as long as C is promised it.
    pub fn of(text: &CStr) -> Self {
        Self(text.as_ptr())
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// None if it is null.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: each way to make one promises a string.
        if self.0.is_null() { &[] } else { unsafe { CStr::from_ptr(self.0) }.to_bytes() }
    }

    pub fn string(&self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }
}

/// A string ends at its first zero byte.
pub(crate) fn terminated(bytes: &[u8]) -> CString {
    let end = memchr::memchr(0, bytes).unwrap_or(bytes.len());
    CString::new(&bytes[..end]).expect("the zero byte has been cut off")
}

/// `s_vpi_time`, which is `svTimeVal` too.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Time {
    pub kind: i32,
    high: u32,
    low: u32,
    real: f64,
}

impl Time {
    const SCALED_REAL: i32 = 1;
    pub const TICKS: i32 = 2;

    /// `unit` is the ticks in the unit of a scaled time.
    pub fn set(&mut self, ticks: u64, unit: impl FnOnce() -> f64) {
        if self.kind == Self::SCALED_REAL {
            self.real = ticks as f64 / unit();
        } else {
            self.high = (ticks >> 32) as u32;
            self.low = ticks as u32;
        }
    }

    pub fn ticks(&self, unit: impl FnOnce() -> f64) -> u64 {
        match self.kind {
            Self::SCALED_REAL => (self.real * unit()).round() as u64,
            Self::TICKS => u64::from(self.high) << 32 | u64::from(self.low),
            _ => 0,
        }
    }
}

/// The stream that `printf` writes to, so that what the design and its C print stays in order.
pub struct Stdout;

thread_local! {
    static IS_UNFLUSHED: Cell<bool> = const { Cell::new(false) };
}

unsafe extern "C" {
    #[cfg_attr(target_os = "macos", link_name = "__stdoutp")]
    static stdout: *mut libc::FILE;
}

impl Stdout {
    /// For code such as Python, which writes to the file past the stream.
    pub(crate) fn catch_up() {
        if IS_UNFLUSHED.get() {
            let _ = Self.flush();
        }
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        IS_UNFLUSHED.set(true);
        // SAFETY: the bytes are readable, and the C library keeps its stream valid.
        let written = unsafe { libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stdout) };
        if written == bytes.len() { Ok(written) } else { Err(io::Error::last_os_error()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        IS_UNFLUSHED.set(false);
        // SAFETY: as above.
        if unsafe { libc::fflush(stdout) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}

/// State that any thread of C may reach. As in every simulator, C must see to it that only one does at a time. cocotb
/// does so: it lets a thread of Python in while the simulation's own waits.
pub(crate) struct Global<T>(pub T);

// SAFETY: see above.
unsafe impl<T> Sync for Global<T> {}
// SAFETY: see above.
unsafe impl<T> Send for Global<T> {}

/// Defines a function that borrows a module's state. No borrow may be held while C runs, since C calls back.
macro_rules! state {
    ($(#[$doc:meta])* fn $name:ident() -> $ty:ty) => {
        $(#[$doc])*
        #[inline]
        fn $name() -> std::cell::RefMut<'static, $ty> {
            use std::{cell::RefCell, sync::LazyLock};
            static STATE: LazyLock<$crate::c::Global<RefCell<$ty>>> = LazyLock::new(|| $crate::c::Global(RefCell::default()));
            STATE.0.borrow_mut()
        }
    };
}

pub(crate) use state;
