//! What a command may touch outside its own folder.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{disk, roots};

const SYSTEM: &[&str] =
    &["/bin", "/etc", "/gnu/store", "/lib", "/lib32", "/lib64", "/nix/store", "/proc", "/sbin", "/sys", "/usr"];

/// Where name servers and certificates may be listed.
const FOR_NETWORK: &[&str] =
    &["/run/systemd/resolve", "/run/resolvconf", "/run/NetworkManager", "/var/lib/ca-certificates"];

/// Python's locks and many others live in `/dev/shm`.
const DEVICES: &[&str] = &[
    "/dev/full",
    "/dev/null",
    "/dev/ptmx",
    "/dev/pts",
    "/dev/random",
    "/dev/shm",
    "/dev/tty",
    "/dev/urandom",
    "/dev/zero",
];

/// The parts of a prefix, such as a home folder, that belong to the programs installed there.
const INSTALLED: &[&str] = &["bin", "etc", "include", "lib", "lib64", "libexec", "share", VENV_MARK];

/// Python reads this file beside its `bin`, and stops if it may not.
const VENV_MARK: &str = "pyvenv.cfg";

/// Rules with equal policies can share helpers.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Policy {
    pub readable: BTreeSet<OsString>,
    pub writable: BTreeSet<OsString>,
    pub network: bool,
    pub console: bool,
}

impl Policy {
    /// `declared` are folders that the op or its tools name, which may be read even in the project.
    pub fn new(executables: &[PathBuf], declared: &[PathBuf], network: bool, console: bool, project: &Path) -> Self {
        let project = &project.canonicalize().unwrap_or_else(|_| project.into());
        let mut readable: Vec<_> = SYSTEM.iter().map(PathBuf::from).collect();
        if network {
            readable.extend(FOR_NETWORK.iter().map(PathBuf::from));
        }
        for executable in executables {
            for file in [executable.clone()].into_iter().chain(executable.canonicalize()) {
                if !SYSTEM.iter().any(|folder| file.starts_with(folder)) || file.starts_with(project) {
                    readable.extend(installation(&file, project));
                }
            }
        }
        // A board or a debugger's probe can be any device.
        let devices = if console { &["/dev"] } else { DEVICES };
        let around_project = |paths: Vec<PathBuf>| paths.into_iter().flat_map(|path| without(path, project));
        let mut readable: BTreeSet<_> = around_project(readable).chain(declared.iter().map(Into::into)).collect();
        // A rule for a link is a rule for its target, and `allows` must know that.
        let targets: Vec<_> = readable.iter().filter_map(|path| std::fs::canonicalize(path).ok()).collect();
        readable.extend(targets.into_iter().map(Into::into));
        Self {
            readable,
            writable: around_project(devices.iter().map(PathBuf::from).collect()).collect(),
            network,
            console,
        }
    }

    /// Whether a command may read a path. This errs towards yes, for a link that leads out of a readable folder.
    pub fn allows(&self, path: &Path) -> bool {
        let is_covered =
            |path: &Path| self.readable.iter().chain(&self.writable).any(|folder| path.starts_with(folder));
        is_covered(path) || path.canonicalize().is_ok_and(|real| is_covered(&real))
    }

    /// The user's `PATH`, less the folders whose programs could not be run anyway.
    pub fn path(&self, users: &OsStr, project: &Path) -> OsString {
        let usable = |folder: &PathBuf| {
            let covered = |folder: &Path| {
                self.readable
                    .iter()
                    .any(|allowed| folder.starts_with(allowed) || Path::new(allowed).parent() == Some(folder))
            };
            covered(folder) || folder.canonicalize().is_ok_and(|real| covered(&real))
        };
        let folders = std::env::split_paths(users).filter(|folder| !folder.as_os_str().is_empty());
        std::env::join_paths(folders.map(|folder| project.join(folder)).filter(usable)).unwrap_or_default()
    }
}

/// Where a tool keeps its own files: the parent of its `bin` (or of a version manager's `shims`), or
/// else its folder. A folder that also holds the user's work is never opened up whole.
pub(crate) fn installation(executable: &Path, project: &Path) -> Vec<PathBuf> {
    let home = std::env::home_dir();
    let is_users =
        |folder: &Path| project.starts_with(folder) || home.as_ref().is_some_and(|home| home.starts_with(folder));
    let folder = executable.parent().unwrap_or(executable);
    match roots::prefix_of(folder) {
        // `python -m venv .` installs into the project itself.
        Some(prefix) if prefix == project && prefix.join(VENV_MARK).is_file() => {
            let packages = disk::list(&prefix.join("lib")).unwrap_or_default().into_iter();
            let packages = packages.map(|(name, _)| prefix.join("lib").join(name).join("site-packages"));
            packages.chain([prefix.join(VENV_MARK), executable.into()]).collect()
        }
        Some(prefix) if prefix == project => vec![executable.into()],
        Some(prefix) if is_users(prefix) => {
            INSTALLED.iter().map(|part| prefix.join(part)).chain([executable.into()]).collect()
        }
        Some(prefix) => vec![prefix.into()],
        None if is_users(folder) || folder.starts_with(project) => vec![executable.into()],
        None => vec![folder.into()],
    }
}

/// Paths that cover a folder except for the project, which may well be in `/usr/src`.
fn without(folder: PathBuf, project: &Path) -> Vec<OsString> {
    if !project.starts_with(&folder) {
        return vec![folder.into()];
    }
    let entries = if folder == project { Vec::new() } else { disk::list(&folder).unwrap_or_default() };
    let entries = entries.into_iter().filter(|(_, kind)| !kind.is_symlink());
    entries.flat_map(|(name, _)| without(folder.join(name), project)).collect()
}
