//! The folders that all of a user's projects share, under `packages/v1` of the cache.
//!
//! ```text
//! package-HASH/       a package, by the hash of its content
//! environment-HASH/   an environment, by the hash of its entry in a lock
//! downloads/          what micromamba and uv keep between installs
//! scratch-XXXX/       work under way
//! NAME.state          beside each: empty until the folder is whole
//! ```
//!
//! An environment holds its own path in many files, so it cannot be made elsewhere and renamed. So a
//! folder counts only once its state file is written. That file's lock is shared by those who use the
//! folder, and exclusive to whoever makes or removes it. Its modification time is the last use.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::fetch::content;
use crate::program::Runner;

pub(crate) const PACKAGE: &str = "package-";
pub(crate) const ENVIRONMENT: &str = "environment-";
const STATE: &str = "state";

/// What has not been used for this long is collected, however much room there is.
const UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Every operation is safe while builds are running.
pub struct Store {
    root: PathBuf,
    /// The folders that this process has used, which nothing may remove while it lives.
    held: Mutex<HashMap<String, Claim>>,
}

/// An amount of what the store holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub packages: u64,
    pub environments: u64,
    /// The room that they take on disk, with the downloads that they came from.
    pub bytes: u64,
}

/// A folder of the store, and the lock on it. One that is dropped before it is whole is removed.
pub(crate) struct Claim {
    pub folder: PathBuf,
    state: File,
    is_exclusive: bool,
}

impl Store {
    /// The store in a cache's folder, which need not exist.
    pub fn at(cache: &Path) -> Self {
        Self { root: cache.join("packages/v1"), held: Mutex::default() }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    fn held(&self) -> MutexGuard<'_, HashMap<String, Claim>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The note that a folder was made with, if the folder is whole.
    pub(crate) fn find(&self, name: &str) -> Result<Option<String>> {
        let Some(claim) = Claim::take(self.path(name), false)? else { return Ok(None) };
        let Some(note) = claim.note()? else {
            // If the folder was removed by hand, this process's own lock would bar making it again.
            self.held().remove(name);
            return Ok(None);
        };
        // A store that belongs to another user can still be read.
        let _ = claim.state.set_modified(SystemTime::now());
        self.held().insert(name.into(), claim);
        Ok(Some(note))
    }

    /// A whole folder's note. If need be, `make` makes the folder and gives the note, which is not empty.
    pub(crate) fn get(
        &self,
        name: &str,
        runner: Runner<'_>,
        make: impl Fn(&Claim) -> Result<String>,
    ) -> Result<String> {
        let mut waits = 0;
        loop {
            if let Some(note) = self.find(name)? {
                return Ok(note);
            }
            match Claim::take(self.path(name), true)? {
                Some(claim) if claim.note()?.is_some() => {}
                Some(claim) => {
                    claim.state.set_len(0)?;
                    remove_folder(&claim.folder)?;
                    claim.state.write_all_at(make(&claim)?.as_bytes(), 0)?;
                }
                None => {
                    runner.check()?;
                    std::thread::sleep(Duration::from_millis(20));
                    waits += 1;
                    if waits == 50 {
                        runner.begin(&format!("waiting for another process to finish {}", self.path(name).display()));
                    }
                }
            }
        }
    }

    /// Replaces the note of a folder that was found by another of its length.
    pub(crate) fn renew(&self, name: &str, note: &str) {
        if let Some(claim) = self.held().get(name) {
            let _ = claim.state.write_all_at(note.as_bytes(), 0);
        }
    }

    /// An empty folder that is removed with its claim. It first removes what killed processes left.
    pub(crate) fn scratch(&self) -> Result<Claim> {
        for folder in
            self.folders()?.into_iter().filter(|folder| state_of(folder).metadata().is_ok_and(|it| it.len() == 0))
        {
            Claim::take(folder, true)?;
        }
        loop {
            let since = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos();
            if let Some(claim) = Claim::take(self.path(&format!("scratch-{}-{since}", std::process::id())), true)? {
                fs::create_dir(&claim.folder).with_context(|| format!("cannot make {}", claim.folder.display()))?;
                return Ok(claim);
            }
        }
    }

    pub fn stats(&self) -> Result<Usage> {
        let mut usage = Usage::default();
        self.folders()?.iter().for_each(|folder| usage.add(folder));
        Ok(usage)
    }

    /// Removes what has long gone unused, and then the least recently used until at most `max_size` bytes are
    /// left. It spares what running builds use, and returns what it removed.
    pub fn gc(&self, max_size: u64) -> Result<Usage> {
        let mut folders = self.folders()?;
        let used = |folder: &PathBuf| state_of(folder).metadata().and_then(|it| it.modified()).ok();
        folders.sort_by_cached_key(used);
        let total = self.stats()?.bytes;
        let mut removed = Usage::default();
        for folder in folders {
            let is_old = used(&folder).and_then(|time| time.elapsed().ok()).is_some_and(|age| age > UNUSED);
            let is_surplus = max_size == 0 || total.saturating_sub(removed.bytes) > max_size;
            if let Some(claim) = Claim::take(folder, true)?
                && (is_old || is_surplus)
            {
                removed.add(&claim.folder);
                claim.remove()?;
            }
        }
        Ok(removed)
    }

    /// Reads every package, removes those that have changed, and returns what it removed.
    pub fn verify(&self) -> Result<Usage> {
        let mut removed = Usage::default();
        for folder in self.folders()? {
            let Some(hash) = name_of(&folder).strip_prefix(PACKAGE) else { continue };
            if !content::hash(&folder).is_ok_and(|found| found == hash)
                && let Some(claim) = Claim::take(folder, true)?
            {
                removed.add(&claim.folder);
                claim.remove()?;
            }
        }
        Ok(removed)
    }

    fn folders(&self) -> Result<Vec<PathBuf>> {
        let entries = match fs::read_dir(&self.root) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(|| format!("cannot read {}", self.root.display()))?,
        };
        let states =
            entries.flatten().map(|entry| entry.path()).filter(|path| path.extension() == Some(STATE.as_ref()));
        Ok(states.map(|state| state.with_extension("")).collect())
    }
}

impl Usage {
    fn add(&mut self, folder: &Path) {
        self.packages += u64::from(name_of(folder).starts_with(PACKAGE));
        self.environments += u64::from(name_of(folder).starts_with(ENVIRONMENT));
        let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        // Environments share their files with the downloads through hard links.
        let share = |file: fs::Metadata| file.blocks() * 512 / file.nlink().max(1);
        self.bytes += files.filter_map(|entry| entry.metadata().ok()).map(share).sum::<u64>();
    }
}

impl Claim {
    /// `None` if another holds a lock that bars this one. A shared claim is also `None` if there is no folder.
    fn take(folder: PathBuf, is_exclusive: bool) -> Result<Option<Self>> {
        let path = state_of(&folder);
        let take = || -> io::Result<Option<File>> {
            if is_exclusive {
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
            }
            let state = match File::options().read(true).write(true).create(is_exclusive).open(&path) {
                Err(error) if !is_exclusive && error.kind() == ErrorKind::NotFound => return Ok(None),
                Err(_) if !is_exclusive => File::open(&path)?,
                state => state?,
            };
            match if is_exclusive { state.try_lock() } else { state.try_lock_shared() } {
                Err(TryLockError::WouldBlock) => Ok(None),
                Err(TryLockError::Error(error)) => Err(error),
                // The file may have been removed between the opening and the locking.
                Ok(()) => Ok((state.metadata()?.nlink() > 0).then_some(state)),
            }
        };
        let state = take().with_context(|| format!("cannot lock {}", path.display()))?;
        // An environment is known by the path that its own files hold, which has no links.
        let folder = path.canonicalize().map_or(folder, |state| state.with_extension(""));
        Ok(state.map(|state| Self { folder, state, is_exclusive }))
    }

    /// A handle on the lock, for a program that writes in the folder. Should this process be killed, the
    /// folder stays claimed until that program has ended too.
    pub fn share(&self) -> io::Result<File> {
        self.state.try_clone()
    }

    fn note(&self) -> io::Result<Option<String>> {
        let mut note = [0; 128];
        let size = self.state.read_at(&mut note, 0)?;
        Ok((size > 0 && self.folder.is_dir()).then(|| String::from_utf8_lossy(&note[..size]).into()))
    }

    fn remove(&self) -> Result<()> {
        self.state.set_len(0)?;
        remove_folder(&self.folder)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.is_exclusive && matches!(self.note(), Ok(None)) && self.remove().is_ok() {
            let _ = fs::remove_file(state_of(&self.folder));
        }
    }
}

fn state_of(folder: &Path) -> PathBuf {
    folder.with_extension(STATE)
}

fn name_of(folder: &Path) -> &str {
    folder.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn remove_folder(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", folder.display())),
    }
}
