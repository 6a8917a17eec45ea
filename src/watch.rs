//! Waits for a change to any of the files that a build read.
//!
//! The system's events only wake it. Whether anything changed is decided by looking, so neither a
//! lost event nor the build's own writes can fool it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use fud3_executor::Cancel;
use notify::{RecursiveMode, Watcher};

/// An editor saves in several steps. This much quiet means that it has finished.
const SETTLE: Duration = Duration::from_millis(40);

/// Returns once one of `paths` differs from what it was at the time `since`, or on Ctrl-C.
/// No change after the call of `ready` is missed.
pub(crate) fn until_changed(paths: &[PathBuf], since: SystemTime, cancel: &Cancel, ready: impl FnOnce()) -> Result<()> {
    let (sender, events) = mpsc::channel();
    let wake = move |event: notify::Result<notify::Event>| {
        if !event.is_ok_and(|event| event.kind.is_access()) {
            sender.send(()).ok();
        }
    };
    let mut watcher = notify::recommended_watcher(wake).context("cannot watch for changes")?;
    let look = || paths.iter().map(|path| Stamp::of(path)).collect::<Vec<_>>();
    let before = look();
    ready();
    let mut is_changed = before.iter().any(|stamp| stamp.is_newer_than(since));
    while !is_changed && !cancel.is_cancelled() {
        // Again each time round, since a folder on the way to an absent file may have appeared.
        for folder in folders(paths) {
            let watched = watcher.watch(&folder, RecursiveMode::NonRecursive);
            if folder.exists() {
                watched.with_context(|| format!("cannot watch {}", folder.display()))?;
            }
        }
        is_changed = look() != before;
        while !is_changed && !cancel.is_cancelled() && events.recv_timeout(SETTLE * 2).is_err() {}
        // A busy neighbour, such as a log, must not hold the build off for ever.
        std::iter::repeat_with(|| events.recv_timeout(SETTLE)).take(200).find(Result::is_err);
    }
    Ok(())
}

/// A file is watched through its folder, since an editor may replace it.
fn folders(paths: &[PathBuf]) -> BTreeSet<PathBuf> {
    let both_ends = paths.iter().flat_map(|path| [Some(path.clone()), path.canonicalize().ok()]).flatten();
    both_ends.filter_map(|path| path.ancestors().find(|folder| folder.is_dir()).map(PathBuf::from)).collect()
}

#[derive(PartialEq)]
enum Stamp {
    Absent,
    File { changed: Duration, inode: u64, size: u64 },
    Folder(BTreeSet<OsString>),
}

impl Stamp {
    fn of(path: &Path) -> Self {
        match std::fs::metadata(path) {
            Ok(file) if file.is_dir() => {
                let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
                Self::Folder(entries.map(|entry| entry.file_name()).collect())
            }
            Ok(file) => {
                let changed = Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32);
                Self::File { changed, inode: file.ino(), size: file.size() }
            }
            Err(_) => Self::Absent,
        }
    }

    /// A time in the future comes from another machine's clock, and says nothing.
    fn is_newer_than(&self, time: SystemTime) -> bool {
        // The clock that stamps files lags by up to a tick.
        let during = time - SETTLE / 4..SystemTime::now();
        matches!(self, Self::File { changed, .. } if during.contains(&(UNIX_EPOCH + *changed)))
    }
}
