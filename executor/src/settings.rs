//! The plain data among a build's [`Options`](crate::Options), whose fields say what each means.
//! Natives and the server are left out, since they call back into the layers that read this.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::{Cancel, Installer};

pub(crate) struct Settings {
    pub project: PathBuf,
    /// Absolute.
    pub cache: PathBuf,
    pub cache_limit: u64,
    pub native_names: Vec<String>,
    pub path: OsString,
    pub installer: Option<Installer>,
    pub jobs: Option<usize>,
    pub keep_going: bool,
    pub force_rebuild: bool,
    pub sandbox: bool,
    pub observe: bool,
    pub max_landlock_abi: u32,
    pub keep: Option<PathBuf>,
    pub why: bool,
    pub check_determinism: bool,
    pub cancel: Cancel,
    pub helper: Vec<OsString>,
}
