//! A rule's tools as they are installed here: what its commands may read, and whether what they read in an earlier
//! run is still the same.

mod loader;
mod trace;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crossbeam_utils::sync::ShardedLock;
pub(crate) use loader::{Start, start_of};
use rustc_hash::FxHashMap;
pub(crate) use trace::{BYTECODE, Check, Sightings};
use trace::{Question, Trace};

use crate::digest::{Digest, encode};
use crate::engine::Engine;
use crate::files::Files;
use crate::node::Blob;
use crate::roots::{Location, Roots};
use crate::sandbox::{Policy, installation};
use crate::{Error, disk, found, layout, lock};

/// What says when, where and by whom a command is run, or belongs to the network. None of it is a dependency, or no
/// two machines would share a result.
const CIRCUMSTANCES: &[&str] = &[
    "/dev",
    "/proc",
    "/sys",
    "/etc/gai.conf",
    "/etc/group",
    "/etc/host.conf",
    "/etc/hostname",
    "/etc/hosts",
    "/etc/localtime",
    "/etc/machine-id",
    "/etc/mtab",
    "/etc/nsswitch.conf",
    "/etc/passwd",
    "/etc/resolv.conf",
    "/etc/timezone",
    "/run/systemd",
];

/// What a toolchain is made from. Rules that agree in this share one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Parts {
    /// The tools' executables and their interpreters.
    pub executables: Vec<PathBuf>,
    /// Further folders that the tools may read.
    pub folders: Vec<PathBuf>,
    /// Installations that never change and are in the key already. They come first on `PATH`, and are not observed.
    pub pinned: Vec<PathBuf>,
    /// The files and folders that passed variables name, such as licences.
    pub passed: Vec<PathBuf>,
    pub network: bool,
    pub console: bool,
}

pub(crate) struct Toolchain {
    pub policy: Arc<Policy>,
    /// The `PATH` that commands see.
    pub path: OsString,
    pub roots: Roots,
    path_folders: Vec<PathBuf>,
    /// What commands that cannot be observed depend on.
    installations: Vec<PathBuf>,
    pinned: Vec<PathBuf>,
    unobserved: Vec<PathBuf>,
    library_index: OnceLock<Vec<u8>>,
    answers: Mutex<FxHashMap<Question, Option<Digest>>>,
    /// Whether each trace that has been met holds. All cores ask at once, for each step.
    verdicts: ShardedLock<FxHashMap<Digest, bool>>,
    stored: Mutex<HashSet<Digest>>,
    /// The files, other than the system's, in the traces that hold.
    read: Mutex<HashSet<PathBuf>>,
}

impl Toolchain {
    pub fn new(parts: &Parts, engine: &Engine) -> Self {
        let project = &engine.options.project;
        let mut roots = Roots::default();
        let mut installations = parts.folders.clone();
        for executable in &parts.executables {
            if parts.pinned.iter().all(|folder| !executable.starts_with(folder)) {
                roots.add_executable(executable);
            }
        }
        for file in parts.executables.iter().flat_map(|file| [file.clone()].into_iter().chain(file.canonicalize())) {
            if roots.locate(&file).root.is_some() {
                installations.extend(installation(&file, project));
            }
        }
        parts.folders.iter().chain([project]).for_each(|folder| roots.add_folder(folder));
        // Named from such a root, a trace is checked against the folder that the variable names now.
        for folder in parts.passed.iter().filter(|path| path.is_dir()) {
            roots.add_folder(folder);
            installations.push(folder.clone());
        }

        let declared = [&parts.folders[..], &parts.pinned, &parts.passed].concat();
        let policy = Policy::new(&parts.executables, &declared, parts.network, parts.console, project);
        let users =
            if engine.options.sandbox { policy.path(&engine.tools.path, project) } else { engine.tools.path.clone() };
        let pinned = parts.pinned.iter().map(|folder| folder.join("bin"));
        let path_folders: Vec<_> = pinned.chain(std::env::split_paths(&users)).collect();
        let licences = parts.passed.iter().filter(|path| path.is_file());
        let pinned = parts.pinned.iter().flat_map(|folder| [folder.clone()].into_iter().chain(folder.canonicalize()));
        Self {
            policy: Arc::new(policy),
            path: std::env::join_paths(&path_folders).unwrap_or(users),
            roots,
            path_folders,
            installations,
            pinned: parts.pinned.clone(),
            unobserved: pinned.chain(licences.cloned()).collect(),
            library_index: OnceLock::new(),
            answers: Mutex::default(),
            verdicts: ShardedLock::default(),
            stored: Mutex::default(),
            read: Mutex::default(),
        }
    }

    /// Whether what a command sees at a path outside its folder belongs in its trace.
    pub fn observes(&self, path: &Path) -> bool {
        let is_circumstance =
            || CIRCUMSTANCES.iter().any(|above| path.starts_with(above)) && self.roots.locate(path).root.is_none();
        !self.unobserved.iter().any(|above| path.starts_with(above))
            && !path.iter().any(|name| name == BYTECODE)
            && !is_circumstance()
    }

    /// Where the installations stand, which on another machine may be elsewhere.
    pub fn places(&self) -> impl Iterator<Item = &PathBuf> {
        self.pinned.iter().chain(&self.installations)
    }

    /// Stores what a step's commands saw, and the [`places`](Self::places) that its result is `tied` to.
    /// Gives `None` if something changed while they ran.
    pub fn record(
        &self,
        sightings: &Sightings,
        tied: &[&PathBuf],
        is_complete: bool,
        engine: &Engine,
    ) -> Result<Option<Blob>, Error> {
        let Some(mut trace) = self.make_trace(sightings, is_complete, &engine.files) else { return Ok(None) };
        for &place in tied {
            let question = (Check::Place, Location { root: None, path: place.into() });
            trace.insert(question.clone(), self.answer(&question, &engine.files));
        }
        let bytes = encode(&trace);
        let blob = Blob::on_disk((Digest::of(&bytes), bytes.len() as u64));
        if !lock(&self.stored).contains(&blob.digest) {
            engine.store.put_blob(&blob, &bytes)?;
            lock(&self.stored).insert(blob.digest);
            self.settle(&blob, Some(&trace));
        }
        Ok(Some(blob))
    }

    /// Whether commands would see now what a trace says that they saw.
    pub fn holds(&self, blob: &Blob, engine: &Engine) -> bool {
        if let Some(&verdict) = self.verdicts.read().unwrap_or_else(PoisonError::into_inner).get(&blob.digest) {
            return verdict;
        }
        let trace = load(blob, engine).filter(|trace| self.changed(trace, &engine.files).next().is_none());
        self.settle(blob, trace.as_ref());
        trace.is_some()
    }

    /// Notes the verdict on a trace, which is given if it holds.
    fn settle(&self, blob: &Blob, holding: Option<&Trace>) {
        for ((check, location), answer) in holding.into_iter().flatten() {
            if *check == Check::Content && location.root.is_some() && answer.is_some() {
                lock(&self.read).extend(self.roots.path(location));
            }
        }
        self.verdicts.write().unwrap_or_else(PoisonError::into_inner).insert(blob.digest, holding.is_some());
    }

    /// Each file that is no longer as a trace has it, and what became of it.
    pub fn changes(&self, blob: &Blob, engine: &Engine) -> Vec<(String, &'static str)> {
        let Some(trace) = load(blob, engine) else { return Vec::new() };
        let mut named = HashSet::new();
        let describe = |(question @ (check, location), before): (&Question, &Option<Digest>)| {
            let path = layout::tidy(&self.roots.path(location)?);
            if !named.insert(path.clone()) {
                return None;
            }
            let path = layout::shown(&path, &engine.options.project);
            let subject = match check {
                Check::Program => format!("the program {} on PATH", path.display()),
                Check::Place => format!("the installation in {}", path.display()),
                Check::Library => format!("the library {}", path.display()),
                _ => path.display().to_string(),
            };
            Some((subject, found::change(*before, self.answer(question, &engine.files))))
        };
        self.changed(&trace, &engine.files).filter_map(describe).collect()
    }

    /// The installed files that the build's results depend on, but for the system's.
    pub fn files_read(&self) -> Vec<PathBuf> {
        lock(&self.read).iter().filter(|path| path.is_file()).cloned().collect()
    }

    /// Has files looked at afresh, after the build itself has written some. Whole installations are too large for that.
    pub fn forget(&self) {
        lock(&self.answers).retain(|(check, _), _| *check == Check::Tree);
        self.verdicts.write().unwrap_or_else(PoisonError::into_inner).clear();
    }

    fn changed<'t>(&self, trace: &'t Trace, files: &Files) -> impl Iterator<Item = (&'t Question, &'t Option<Digest>)> {
        trace.iter().filter(move |(question, before)| self.answer(question, files) != **before)
    }

    /// Traces have most of their questions in common, so each is asked once.
    fn answer(&self, question: &Question, files: &Files) -> Option<Digest> {
        if let Some(&known) = lock(&self.answers).get(question) {
            return known;
        }
        let answer = self.ask(question, files);
        lock(&self.answers).insert(question.clone(), answer);
        answer
    }

    fn library_index(&self) -> &[u8] {
        self.library_index.get_or_init(|| disk::read(loader::LIBRARY_INDEX.as_ref()).unwrap_or_default())
    }
}

fn load(blob: &Blob, engine: &Engine) -> Option<Trace> {
    engine.fetch(blob);
    postcard::from_bytes(&engine.store.bytes(blob)?).ok()
}
