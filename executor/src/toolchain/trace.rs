//! A trace: what a step's commands saw outside their folder. Steps that saw the same share one, which is stored
//! once and checked once.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Toolchain;
use super::loader::{self, LIBRARY_INDEX};
use crate::digest::Digest;
use crate::files::{Files, Stamp};
use crate::layout::RESERVED;
use crate::node::MAX_DEPTH;
use crate::roots::Location;
use crate::{Error, disk, tools};

/// The answer that each question had. `None` means that there was nothing there.
pub(super) type Trace = BTreeMap<Question, Option<Digest>>;
pub(super) type Question = (Check, Location);

/// What is asked of a location. `--why` names changes in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Check {
    /// A file's bytes and whether it is executable, or that it is a folder.
    Content,
    /// Its kind and size, and whether the sandbox lets commands read it.
    Status,
    /// Where a link leads, or that it is no link.
    Link,
    Names,
    /// Which program `PATH` gives for a name.
    Program,
    /// Which files the loader's index gives for a library's name. The index as a whole changes with every package.
    Library,
    /// All that is under a folder, for commands that could not be observed.
    Tree,
    /// Which of the installations stands at this very path, for a program that was made to look there.
    Place,
}

/// What the commands asked of each path, and its stamp just before they first did.
pub(crate) type Sightings = FxHashMap<(Check, PathBuf), Option<Stamp>>;

/// Where Python keeps what it derives from the modules beside it. Python looks at a module's source first, and
/// these files differ between equal installations.
pub(crate) const BYTECODE: &str = "__pycache__";

/// The system is too large to hash, so what its package managers write down stands for it.
const SYSTEM_RECORDS: &[&str] = &[
    LIBRARY_INDEX,
    "/System/Library/CoreServices/SystemVersion.plist",
    "/lib/apk/db/installed",
    "/usr/lib/sysimage/rpm",
    "/usr/local/bin",
    "/usr/local/lib",
    "/var/lib/dpkg/status",
    "/var/lib/pacman/local",
    "/var/lib/rpm",
];

impl Toolchain {
    /// `None` if a file has changed since a command looked at it.
    pub(super) fn make_trace(&self, sightings: &Sightings, is_complete: bool, files: &Files) -> Option<Trace> {
        let mut trace = Trace::new();
        let mut questions = Vec::new();
        for ((check, path), before) in sightings {
            if path == Path::new(LIBRARY_INDEX) {
                continue;
            }
            let answer = self.examine(*check, path, *before, files);
            let stamp = files.stamp(path).ok();
            // A folder's stamp changes with its names, which matter only to a command that listed them.
            let is_folder = |stamp: &Option<Stamp>| stamp.is_some_and(|stamp| stamp.kind().is_dir());
            if stamp != *before && !(is_folder(&stamp) && is_folder(before) && *check != Check::Names) {
                return None;
            }
            trace.insert((*check, self.roots.locate(path)), answer);
            if matches!(check, Check::Content | Check::Status) && !is_folder(&stamp) {
                questions.extend(self.search_behind(path, stamp.is_some()));
            }
        }
        if !is_complete {
            let trees = self.installations.iter().map(PathBuf::as_path).chain(SYSTEM_RECORDS.iter().map(Path::new));
            questions.extend(trees.map(|folder| (Check::Tree, self.roots.locate(folder))));
        }
        trace.extend(questions.into_iter().map(|question| (question.clone(), self.answer(&question, files))));
        Some(trace)
    }

    /// The search that may have led a command to a file. With another `PATH`, it would have looked elsewhere.
    fn search_behind(&self, path: &Path, exists: bool) -> Option<Question> {
        let name = path.file_name()?;
        let folder = path.parent()?;
        let question = |check| Some((check, Location { root: None, path: name.into() }));
        if self.path_folders.iter().any(|searched| searched == folder) {
            return question(Check::Program);
        }
        memchr::memmem::find(name.as_encoded_bytes(), b".so")?;
        // For a name that the index lacks, the loader tries the system's folders.
        let was_tried = !exists && (folder == Path::new("/usr/lib") || folder == Path::new("/usr/lib64"));
        if was_tried || loader::indexed(self.library_index(), name).contains(&path.as_os_str()) {
            return question(Check::Library);
        }
        None
    }

    /// The answer to a question now, without the memo.
    pub(super) fn ask(&self, (check, location): &Question, files: &Files) -> Option<Digest> {
        match check {
            Check::Program => {
                let program = tools::locate(&location.path, &self.path, &files.project)?;
                let folder = program.parent()?.canonicalize().ok()?;
                let content = self.examine(Check::Content, &program, files.stamp(&program).ok(), files);
                Some(Digest::of_value(&(self.roots.locate(&folder), content)))
            }
            Check::Place => self.places().position(|place| *place == location.path).map(|at| Digest::of_value(&at)),
            Check::Library => {
                let paths = loader::indexed(self.library_index(), &location.path);
                (!paths.is_empty()).then(|| Digest::of_value(&paths))
            }
            _ => {
                let path = self.roots.path(location)?;
                self.examine(*check, &path, files.stamp(&path).ok(), files)
            }
        }
    }

    fn examine(&self, check: Check, path: &Path, stamp: Option<Stamp>, files: &Files) -> Option<Digest> {
        if check == Check::Link
            && let Ok(target) = path.read_link()
        {
            return Some(Digest::of_value(&self.roots.locate(&target)));
        }
        let stamp = stamp?;
        let kind = stamp.kind().as_raw_mode();
        Some(match check {
            Check::Content | Check::Tree if stamp.kind().is_file() => {
                Digest::of_value(&(self.roots.digest(path, &stamp, files).ok(), stamp.executable()))
            }
            Check::Status if stamp.kind().is_file() => {
                Digest::of_value(&(stamp.size, stamp.executable(), self.policy.allows(path)))
            }
            Check::Status => Digest::of_value(&(kind, self.policy.allows(path))),
            Check::Names => {
                let mut names = files.names(path).unwrap_or_default();
                names.retain(|name| name != BYTECODE);
                Digest::of_value(&names)
            }
            Check::Tree => self.tree(path, files).ok()?,
            _ => Digest::of_value(&kind),
        })
    }

    /// The content of a folder, which is hashed again only when a stamp in it has changed.
    fn tree(&self, folder: &Path, files: &Files) -> Result<Digest, Error> {
        let entries = walk(folder, 0, files);
        let (paths, stamps): (Vec<_>, Vec<_>) = entries.iter().map(|(path, stamp)| (path, *stamp)).unzip();
        files.remembered(&(&self.roots.shape, paths), &stamps, || {
            let describe = |(path, stamp): &(PathBuf, Stamp)| {
                let name: Option<OsString> = path.strip_prefix(folder).ok().map(Into::into);
                let content = stamp.kind().is_file().then(|| self.roots.fresh_digest(path, stamp).ok());
                (name, path.read_link().ok().map(|target| self.roots.locate(&target)), content, stamp.executable())
            };
            Ok(Digest::of_value(&entries.par_iter().map(describe).collect::<Vec<_>>()))
        })
    }
}

/// All that is under a folder, in order. A link to a folder is not followed.
fn walk(folder: &Path, depth: usize, files: &Files) -> Vec<(PathBuf, Stamp)> {
    let mut entries = disk::list(folder).unwrap_or_default();
    entries.retain(|(name, _)| name != BYTECODE && name != RESERVED && name != ".git");
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    let below = |(name, kind): &(OsString, std::fs::FileType)| {
        let path = folder.join(name);
        if kind.is_dir() {
            let is_skipped = depth == MAX_DEPTH || path == files.cache;
            return if is_skipped { Vec::new() } else { walk(&path, depth + 1, files) };
        }
        let stamp = files.stamp(&path).ok().filter(|stamp| stamp.kind().is_file());
        Vec::from_iter(stamp.or_else(|| files.stamp_here(&path).ok()).map(|stamp| (path, stamp)))
    };
    entries.par_iter().flat_map_iter(below).collect()
}
