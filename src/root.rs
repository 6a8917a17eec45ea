//! Finds the project's folder, and reads paths that start from the current one.
//!
//! The process stays in the current folder. The workspace and the executor take paths from the project's.

use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use crate::{config, files};

/// The description that is loaded without being asked for.
pub(crate) const BUILD_FILE: &str = "build.fud";
pub(crate) const CONFIG_FILE: &str = "fud3.toml";

pub(crate) struct Root {
    /// The project's folder, absolute and without links.
    pub folder: PathBuf,
    /// The current folder, from there. Empty if they are the same.
    pub here: PathBuf,
}

impl Root {
    /// The nearest folder upwards that holds a project's files, or else the current one.
    pub fn find() -> Result<Self> {
        let current = files::current_folder()?;
        let mut above = current.ancestors().take_while(|&folder| folder == current || !is_public(folder));
        let folder = above.find(|folder| holds_project(folder)).unwrap_or(&current);
        Ok(Self { here: current.strip_prefix(folder)?.into(), folder: folder.into() })
    }

    /// The way from the current folder up to the project's.
    pub fn way_up(&self) -> PathBuf {
        self.here.components().map(|_| Component::ParentDir).collect()
    }
}

/// A path from the command line as the project knows it, when the current folder is `here`.
pub(crate) fn locate(here: &Path, path: &Path) -> PathBuf {
    if here.as_os_str().is_empty() || path.starts_with("~") {
        return path.into();
    }
    let mut start = here.to_path_buf();
    let mut rest = path.components();
    loop {
        match rest.clone().next() {
            Some(Component::CurDir) => {}
            Some(Component::ParentDir) if start.pop() => {}
            _ => break,
        }
        rest.next();
    }
    start.extend(rest);
    if start.as_os_str().is_empty() { ".".into() } else { start }
}

fn holds_project(folder: &Path) -> bool {
    let settings = folder.join(CONFIG_FILE);
    let is_users_own = || config::user_file().is_ok_and(|own| files::real(&own) == files::real(&settings));
    folder.join(BUILD_FILE).exists() || settings.exists() && !is_users_own()
}

/// In a folder such as `/tmp`, anyone may have left a description, and its commands would run as this user.
fn is_public(folder: &Path) -> bool {
    const STICKY_AND_WRITABLE: u32 = 0o1002;
    folder.metadata().is_ok_and(|found| found.permissions().mode() & STICKY_AND_WRITABLE == STICKY_AND_WRITABLE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_starts_from_the_current_folder() {
        let cases = [
            ("a.sv", "rtl/core/a.sv"),
            ("./../a.sv", "rtl/a.sv"),
            ("../..", "."),
            ("../../../a.sv", "../a.sv"),
            ("link/../a.sv", "rtl/core/link/../a.sv"),
            ("/a.sv", "/a.sv"),
            ("~/a.sv", "~/a.sv"),
        ];
        for (path, located) in cases {
            assert_eq!(locate(Path::new("rtl/core"), Path::new(path)), Path::new(located));
        }
    }
}
