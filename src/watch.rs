//! Waits for a change to any of the files that a build read.
//!
//! The system's events only wake it. Whether anything changed is decided by looking, so neither a
//! lost event nor the build's own writes can fool it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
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
        if !event.as_ref().is_ok_and(|event| event.kind.is_access()) {
            sender.send(event.map(|event| event.paths).unwrap_or_default()).ok();
        }
    };
    let mut watcher = notify::recommended_watcher(wake).context("cannot watch for changes")?;
    let look = || paths.iter().map(|path| Stamp::of(path)).collect::<Vec<_>>();
    let before = look();
    ready();
    let mut is_changed = before.iter().any(|stamp| stamp.is_newer_than(since))
        || Ways::to(paths).links.iter().any(|link| link.is_newer_than(since));
    while !is_changed && !cancel.is_cancelled() {
        // Again each time round, since a folder on the way to an absent file may have appeared.
        let ways = Ways::to(paths);
        for folder in &ways.holders {
            let watched = watcher.watch(folder, RecursiveMode::NonRecursive);
            if folder.exists() {
                watched.with_context(|| format!("cannot watch {}", folder.display()))?;
            }
        }
        for folder in ways.passed.iter().filter(|passed| !ways.holders.contains(*passed) && passed.is_dir()) {
            // A folder far above the project may well be closed to this user.
            watcher.watch(folder, RecursiveMode::NonRecursive).ok();
        }
        is_changed = look() != before;
        let is_woken = || events.recv_timeout(SETTLE * 2).is_ok_and(|changed| ways.lead_through(&changed));
        while !is_changed && !cancel.is_cancelled() && !is_woken() {}
        // A busy neighbour, such as a log, must not hold the build off for ever.
        std::iter::repeat_with(|| events.recv_timeout(SETTLE)).take(200).find(Result::is_err);
    }
    Ok(())
}

/// The folders and links on the way to some paths. Replacing one changes the file that a path names.
#[derive(Default)]
struct Ways {
    /// The folders in which the ways end. A file is watched through its folder, since an editor may replace it.
    holders: BTreeSet<PathBuf>,
    /// Each folder, link and file on the ways, under a name with no link before its end.
    passed: BTreeSet<PathBuf>,
    links: Vec<Stamp>,
}

impl Ways {
    fn to(paths: &[PathBuf]) -> Self {
        let mut ways = Self::default();
        for path in paths {
            let end = ways.follow(PathBuf::new(), path, &mut 0);
            ways.holders.extend(end.ancestors().find(|folder| folder.is_dir()).map(PathBuf::from));
        }
        ways
    }

    /// Where `path` leads from the folder `at`.
    fn follow(&mut self, mut at: PathBuf, path: &Path, links: &mut usize) -> PathBuf {
        const MOST_LINKS: usize = 40;
        for part in path.components() {
            if part == Component::ParentDir {
                at.pop();
                continue;
            }
            at.push(part);
            let is_new = self.passed.insert(at.clone());
            if *links < MOST_LINKS
                && let Ok(target) = at.read_link()
            {
                if is_new {
                    self.links.extend(at.symlink_metadata().map(|link| Stamp::file(&link)));
                }
                *links += 1;
                at.pop();
                at = self.follow(at, &target, links);
            }
        }
        at
    }

    /// An event with no path says that others were lost.
    fn lead_through(&self, changed: &[PathBuf]) -> bool {
        let is_held = |path: &PathBuf| path.parent().is_some_and(|folder| self.holders.contains(folder));
        changed.is_empty() || changed.iter().any(|path| self.passed.contains(path) || is_held(path))
    }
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
            Ok(file) => Self::file(&file),
            Err(_) => Self::Absent,
        }
    }

    fn file(file: &std::fs::Metadata) -> Self {
        let changed = Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32);
        Self::File { changed, inode: file.ino(), size: file.size() }
    }

    /// A time in the future comes from another machine's clock, and says nothing.
    fn is_newer_than(&self, time: SystemTime) -> bool {
        // The clock that stamps files lags by up to a tick.
        let during = time - SETTLE / 4..SystemTime::now();
        matches!(self, Self::File { changed, .. } if during.contains(&(UNIX_EPOCH + *changed)))
    }
}
