//! Shared libraries, which stay loaded to the end.

use std::ffi::c_void;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::NonNull;

use crate::c::{self, Text};

pub(crate) struct Library(*mut c_void);

impl Library {
    /// Everything that the process has loaded.
    pub const GLOBAL: Self = Self(libc::RTLD_DEFAULT);

    /// Its symbols serve the libraries after it. All that it needs is looked up now, so that a missing function is an
    /// error here and not the end of a long run. A path without a folder is searched for, as a system library is.
    pub fn load(path: &Path) -> Result<Self, String> {
        let name = c::terminated(path.as_os_str().as_bytes());
        // SAFETY: this runs the library's constructors, which the user has asked for.
        let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL) };
        if !handle.is_null() {
            return Ok(Self(handle));
        }
        // SAFETY: after a failure `dlerror` gives a string, which is copied at once.
        let reason = unsafe { Text::at(libc::dlerror().expose_provenance() as u64) }.string();
        Err(match reason.split_once("undefined symbol: ") {
            Some((_, symbol)) if symbol.starts_with("_Z") => format!(
                "the C++ code uses `{symbol}`, which nothing defines; if that is an export, declare it `extern \"C\"`"
            ),
            Some((_, symbol)) => format!("the C code uses `{symbol}`, which nothing defines"),
            None => format!("cannot load {reason}"),
        })
    }

    pub fn find(&self, name: &str) -> Option<NonNull<c_void>> {
        // SAFETY: the handle is never closed.
        NonNull::new(unsafe { libc::dlsym(self.0, c::terminated(name.as_bytes()).as_ptr()) })
    }
}

/// Whether a library may look at any signal of a design, to go by the names that it imports.
pub fn uses_vpi(library: &Path) -> bool {
    let Ok(bytes) = std::fs::read(library) else { return false };
    let names = ["vpi_get_value\0", "vpi_put_value\0", "vpi_register_cb\0"];
    names.iter().any(|name| memchr::memmem::find(&bytes, name.as_bytes()).is_some())
}
