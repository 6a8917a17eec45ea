//! A running build's scratch folder. Its lock tells others that the build is alive.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::{Error, disk};

const LOCK: &str = "lock";

/// A folder this young may belong to a build that has yet to take its lock.
const GRACE: Duration = Duration::from_secs(10);

pub(super) struct Scratch {
    folder: PathBuf,
    paths_given: u64,
    _lock: File,
}

impl Scratch {
    pub fn new(area: &Path) -> Result<Self, Error> {
        sweep(area);
        Self::at(area.join(disk::unique_name()))
    }

    /// One among the system's temporary files.
    pub fn new_elsewhere() -> Result<Self, Error> {
        let folder = std::env::temp_dir().join(format!("fud3-{}", disk::unique_name()));
        disk::make_private_folder(&folder)?;
        Self::at(folder)
    }

    fn at(folder: PathBuf) -> Result<Self, Error> {
        let lock = disk::create(&folder.join(LOCK), false)?;
        // Where there are no locks, `sweep` takes every build to be alive.
        let _ = lock.lock();
        Ok(Self { folder, paths_given: 0, _lock: lock })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn next_path(&mut self) -> PathBuf {
        self.paths_given += 1;
        self.folder.join(self.paths_given.to_string())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // What stays behind is swept by a later build.
        let _ = disk::remove_folder(&self.folder);
    }
}

/// Removes the folders of builds that were killed, and says when the oldest live one began.
pub(super) fn sweep(area: &Path) -> Option<SystemTime> {
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let began = |folder: PathBuf| {
        let lock = folder.join(LOCK);
        if File::options().write(true).open(&lock).is_ok_and(|file| file.try_lock().is_err()) {
            return modified(&lock);
        }
        if modified(&folder)?.elapsed().is_ok_and(|age| age > GRACE) {
            let _ = disk::remove_folder(&folder);
        }
        None
    };
    disk::list(area).ok()?.into_iter().filter_map(|(name, _)| began(area.join(name))).min()
}
