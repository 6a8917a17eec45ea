//! Sorting what a step's commands do to files: what they looked at in their folder, what they made themselves, and
//! what they saw outside.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::files::Files;
use crate::layout;
use crate::sandbox::{Access, Layer, Observation, Sandbox};
use crate::toolchain::{Check, Sightings, Start, Toolchain, start_of};

/// A command that only asks about a file still depends on its content, as Python does when it takes a module's time
/// to mean that its bytecode is good. Past this size, the size will do.
const STAT_MEANS_CONTENT: u64 = 16 << 20;

/// The kernel follows no more interpreters than this.
const MAX_INTERPRETERS: usize = 5;

/// What the commands of one attempt have done. A place is a path from their folder.
#[derive(Default)]
pub(super) struct Footprint {
    /// The places that they looked at, or looked for.
    pub looked_at: BTreeSet<PathBuf>,
    /// Those of them that they tried to open.
    pub opened: FxHashSet<PathBuf>,
    /// The folders that they listed.
    pub listed: BTreeSet<PathBuf>,
    /// The places whose whole content may have been read under another name.
    pub moved: BTreeSet<PathBuf>,
    /// The places that they made or removed, which are scratch files and say nothing about the project.
    pub written: FxHashSet<PathBuf>,
    /// The places that they left by `..`.
    pub climbed: BTreeSet<PathBuf>,
    pub outside: Sightings,
    /// The paths outside that they tried to read, and may not.
    pub refused: BTreeSet<PathBuf>,
    pub wanted_network: bool,
    /// Some of what they did could not be seen.
    pub has_gaps: bool,
}

impl Footprint {
    pub fn is_scratch(&self, place: &Path) -> bool {
        place.ancestors().any(|above| self.written.contains(above))
    }
}

pub(super) struct Observer<'a> {
    pub footprint: Footprint,
    toolchain: &'a Toolchain,
    files: &'a Files,
    folder: PathBuf,
    scratch: PathBuf,
    /// Whether the sandbox really keeps commands from the files that its policy does not allow.
    is_confined: bool,
    /// Until the folder holds a link, the text of a path in it says where it leads.
    pub has_links: bool,
}

impl<'a> Observer<'a> {
    pub fn new(sandbox: &Sandbox, is_confined: bool, toolchain: &'a Toolchain, files: &'a Files) -> Self {
        Self {
            footprint: Footprint::default(),
            toolchain,
            files,
            folder: sandbox.folder.clone(),
            scratch: sandbox.scratch.clone(),
            is_confined: is_confined && !sandbox.missing.contains(&Layer::Files),
            has_links: false,
        }
    }

    pub fn observe(&mut self, observation: Observation<'_>) {
        match observation {
            Observation::File(Access::Execute, program) => self.execute(program),
            Observation::File(access, path) => self.access(access, path),
            Observation::NetworkRefused => self.footprint.wanted_network = true,
            Observation::Hidden => self.footprint.has_gaps = true,
        }
    }

    fn execute(&mut self, program: &Path) {
        let mut program = program.to_owned();
        for _ in 0..=MAX_INTERPRETERS {
            self.access(Access::Read, &program);
            match start_of(&program) {
                Start::Through(interpreter) => program = self.folder.join(interpreter),
                Start::Alone => return,
                Start::Narrow => return self.footprint.has_gaps = true,
            }
        }
    }

    fn access(&mut self, access: Access, path: &Path) {
        let Ok(way) = path.strip_prefix(&self.folder) else { return self.access_outside(access, path) };
        self.has_links |= access == Access::MakeLink;
        let mut before = PathBuf::new();
        for part in way.components() {
            if part == Component::ParentDir {
                self.footprint.climbed.insert(layout::tidy(&before));
            }
            before.push(part);
        }
        let tidy = layout::tidy(path);
        let real = self.has_links.then(|| resolve(path));
        for path in [tidy].into_iter().chain(real) {
            match path.strip_prefix(&self.folder) {
                Ok(place) => self.access_inside(access, place),
                Err(_) => self.access_outside(access, &path),
            }
        }
    }

    fn access_inside(&mut self, access: Access, place: &Path) {
        let Footprint { looked_at, opened, listed, moved, written, .. } = &mut self.footprint;
        let is_there = || self.folder.join(place).exists();
        match access {
            Access::Write | Access::MakeLink => drop(written.insert(place.into())),
            Access::MakeFolder | Access::Update if !is_there() => drop(written.insert(place.into())),
            Access::MakeFolder => {}
            Access::Move => {
                moved.insert(place.into());
                written.insert(place.into());
            }
            Access::Stat | Access::StatLink | Access::ReadLink => drop(looked_at.insert(place.into())),
            Access::Read | Access::Execute | Access::List | Access::Update => {
                if access == Access::List {
                    listed.insert(place.into());
                }
                looked_at.insert(place.into());
                opened.insert(place.into());
            }
        }
    }

    fn access_outside(&mut self, access: Access, path: &Path) {
        if path.starts_with(&self.scratch) || self.folder.starts_with(path) || !self.toolchain.observes(path) {
            return;
        }
        match access {
            // `realpath` looks at each folder on the way, and where an installation stands is not to matter.
            Access::Stat | Access::StatLink | Access::ReadLink if self.toolchain.roots.leads_to_one(path) => {}
            Access::Read | Access::Execute | Access::Update | Access::Move | Access::Stat => self.read(access, path),
            Access::StatLink => {
                self.sight(Check::Link, path);
                self.read(Access::Stat, path);
            }
            Access::ReadLink => self.sight(Check::Link, path),
            Access::List => self.sight(Check::Names, path),
            // Only an unconfined command can make a file here, which is then its own.
            Access::Write | Access::MakeFolder | Access::MakeLink if !self.is_confined && !path.exists() => {
                self.footprint.outside.retain(|(_, other), _| other != path);
                self.footprint.written.insert(path.into());
            }
            Access::Write | Access::MakeFolder | Access::MakeLink => {}
        }
    }

    fn read(&mut self, access: Access, path: &Path) {
        if self.footprint.outside.contains_key(&(Check::Content, path.into())) {
            return;
        }
        let is_allowed = !self.is_confined || self.toolchain.policy.allows(path);
        if !is_allowed {
            self.footprint.refused.insert(path.into());
        }
        let is_large = || self.files.stamp(path).is_ok_and(|stamp| stamp.size > STAT_MEANS_CONTENT);
        let is_content = is_allowed && !(access == Access::Stat && is_large());
        self.sight(if is_content { Check::Content } else { Check::Status }, path);
    }

    fn sight(&mut self, check: Check, path: &Path) {
        if self.is_confined || !self.footprint.is_scratch(path) {
            self.footprint.outside.entry((check, path.into())).or_insert_with(|| self.files.stamp(path).ok());
        }
    }
}

/// A path with no links in as much of it as exists.
fn resolve(path: &Path) -> PathBuf {
    let resolved = |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    layout::tidy(&path.ancestors().find_map(resolved).unwrap_or_else(|| path.into()))
}
