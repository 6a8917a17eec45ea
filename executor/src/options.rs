//! How to build.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use crate::remote::Remote;
use crate::settings::Settings;
use crate::{Cancel, Installer, Native};

/// Start from [`Options::new`] and set the fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The user's current folder, absolute. Sources under it keep their relative paths.
    pub project: PathBuf,
    /// The store's folder.
    pub cache: PathBuf,
    /// The size in bytes to which the store cleans itself.
    pub cache_limit: u64,
    pub natives: Vec<Arc<dyn Native>>,
    /// Where tools are looked for.
    pub path: OsString,
    /// Asked for the environment of each pinned tool that the goals need.
    pub installer: Option<Installer>,
    /// `-j`. By default, the make jobserver's tokens if there is one, and else the core count.
    pub jobs: Option<usize>,
    /// After a failure, go on with the actions that do not depend on it.
    pub keep_going: bool,
    /// Take nothing from the store.
    pub force_rebuild: bool,
    pub sandbox: bool,
    /// False does as a system that cannot observe commands would, so that this can be tested.
    #[doc(hidden)]
    pub observe: bool,
    /// Likewise, does as a kernel with an older Landlock would.
    #[doc(hidden)]
    pub max_landlock_abi: u32,
    /// Leave each failed action's folder under this one, with a script that runs it again.
    pub keep: Option<PathBuf>,
    /// Work out what changed for each action that runs; see [`Event::Started`](crate::Event).
    pub why: bool,
    /// Run each action twice, and fail those whose outputs differ.
    pub check_determinism: bool,
    pub remote: Option<Remote>,
    /// Stops the build when set.
    pub cancel: Cancel,
    /// A command line that reaches [`run_helper_if_asked`](crate::run_helper_if_asked). Empty
    /// means this program, with no arguments.
    pub helper: Vec<OsString>,
}

impl Options {
    pub fn new(project: impl Into<PathBuf>) -> Self {
        Self {
            project: project.into(),
            cache: Self::default_cache(),
            cache_limit: 10 << 30,
            natives: Vec::new(),
            path: std::env::var_os("PATH").unwrap_or_default(),
            installer: None,
            jobs: None,
            keep_going: false,
            force_rebuild: false,
            sandbox: true,
            observe: true,
            max_landlock_abi: u32::MAX,
            keep: None,
            why: false,
            check_determinism: false,
            remote: None,
            cancel: Cancel::default(),
            helper: Vec::new(),
        }
    }

    pub(crate) fn settings(self) -> Settings {
        Settings {
            cache: self.project.join(self.cache),
            project: self.project,
            cache_limit: self.cache_limit,
            native_names: self.natives.iter().map(|native| native.name().into()).collect(),
            path: self.path,
            installer: self.installer,
            jobs: self.jobs,
            keep_going: self.keep_going,
            force_rebuild: self.force_rebuild,
            sandbox: self.sandbox,
            observe: self.observe,
            max_landlock_abi: self.max_landlock_abi,
            keep: self.keep,
            why: self.why,
            check_determinism: self.check_determinism,
            cancel: self.cancel,
            helper: self.helper,
        }
    }

    /// `$XDG_CACHE_HOME/fud3`, or `~/.cache/fud3`.
    pub fn default_cache() -> PathBuf {
        let set = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let base = set.filter(|path| path.is_absolute());
        let base = base.or_else(|| Some(std::env::home_dir()?.join(".cache")));
        base.unwrap_or_else(std::env::temp_dir).join("fud3")
    }
}
