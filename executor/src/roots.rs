//! Names for a tool's files that stay the same wherever the tool is installed.
//!
//! A root is a folder that holds an installation, such as `/opt/yosys` or `.venv`. A file under one is known by the
//! root's number and the way from there, so equal installations give equal names. The system's files keep their
//! absolute paths.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::digest::{Digest, LARGE};
use crate::files::{Files, Stamp};
use crate::{Error, disk, text};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Location {
    pub root: Option<usize>,
    pub path: OsString,
}

#[derive(Default)]
pub(crate) struct Roots {
    folders: Vec<PathBuf>,
    /// Each root as it was given and without links, with its number. The longest comes first.
    spellings: Vec<(PathBuf, usize)>,
    /// Where each executable and each folder that was added stands among the roots. Machines on which this is the
    /// same number their roots alike.
    pub shape: Vec<Location>,
}

impl Roots {
    /// Adds the installation that holds a program, and the one that it links to.
    pub fn add_executable(&mut self, executable: &Path) {
        let real = executable.canonicalize().unwrap_or_else(|_| executable.into());
        for file in [executable, &real] {
            let folder = file.parent().unwrap_or(file);
            let root = root_of(file);
            let location = if is_system(root) {
                // One machine's `PATH` has `/bin` first, and another's `/usr/bin`.
                Location { root: None, path: folder.canonicalize().unwrap_or_else(|_| folder.into()).into() }
            } else {
                Location { root: Some(self.number(root)), path: folder.strip_prefix(root).unwrap_or(folder).into() }
            };
            self.shape.push(location);
        }
    }

    pub fn add_folder(&mut self, folder: &Path) {
        let location = if is_system(folder) {
            Location { root: None, path: folder.into() }
        } else {
            Location { root: Some(self.number(folder)), path: OsString::new() }
        };
        self.shape.push(location);
    }

    fn number(&mut self, root: &Path) -> usize {
        let real = root.canonicalize().unwrap_or_else(|_| root.into());
        let known = self.spellings.iter().find(|(spelling, _)| *spelling == real).map(|(_, number)| *number);
        let number = known.unwrap_or(self.folders.len());
        if known.is_none() {
            self.folders.push(root.into());
        }
        for spelling in [root.into(), real] {
            if self.spellings.iter().all(|(other, _)| *other != spelling) {
                self.spellings.push((spelling, number));
            }
        }
        self.spellings.sort_by_key(|(spelling, _)| std::cmp::Reverse(spelling.as_os_str().len()));
        number
    }

    pub fn locate(&self, path: &Path) -> Location {
        let mut ways =
            self.spellings.iter().filter_map(|(root, number)| Some((*number, path.strip_prefix(root).ok()?)));
        match ways.next() {
            Some((number, way)) => Location { root: Some(number), path: way.into() },
            None => Location { root: None, path: path.into() },
        }
    }

    /// Where a location is on this machine.
    pub fn path(&self, location: &Location) -> Option<PathBuf> {
        let root = match location.root {
            Some(number) => self.folders.get(number)?,
            None => return Some(location.path.clone().into()),
        };
        Some(if location.path.is_empty() { root.clone() } else { root.join(&location.path) })
    }

    /// Whether a folder lies on the way to a root, and so only says where that is.
    pub fn leads_to_one(&self, folder: &Path) -> bool {
        self.spellings.iter().any(|(root, _)| root != folder && root.starts_with(folder))
    }

    /// Puts each root's number in place of its path.
    pub fn mask(&self, bytes: Vec<u8>) -> Vec<u8> {
        self.spellings.iter().fold(bytes, |bytes, (root, number)| {
            let mark = format!("\0root {number}\0");
            text::replace(&bytes, root.as_os_str().as_encoded_bytes(), mark.as_bytes()).unwrap_or(bytes)
        })
    }

    /// The hash of a regular file. Installers write their prefix into small files, such as `#!` lines and
    /// `pyvenv.cfg`, so those are hashed without it.
    pub fn digest(&self, path: &Path, stamp: &Stamp, files: &Files) -> Result<Digest, Error> {
        if !self.masks(path, stamp) {
            return Ok(files.blob(path, stamp)?.digest);
        }
        files.remembered(&(path, &self.spellings), &[*stamp], || self.fresh_digest(path, stamp))
    }

    /// The same, without the ledger.
    pub fn fresh_digest(&self, path: &Path, stamp: &Stamp) -> Result<Digest, Error> {
        if self.masks(path, stamp) {
            return Ok(Digest::of(&self.mask(disk::read(path)?)));
        }
        Ok(disk::attempt("read", path, || Digest::of_stream(File::open(path)?, stamp.size))?.0)
    }

    fn masks(&self, path: &Path, stamp: &Stamp) -> bool {
        stamp.size <= LARGE && self.spellings.iter().any(|(root, _)| path.starts_with(root))
    }
}

/// The folder of a program's installation.
pub(crate) fn root_of(executable: &Path) -> &Path {
    let folder = executable.parent().unwrap_or(executable);
    prefix_of(folder).unwrap_or(folder)
}

/// The folder that a `bin`, or a version manager's `shims`, belongs to.
pub(crate) fn prefix_of(folder: &Path) -> Option<&Path> {
    if ["bin", "sbin", "shims"].iter().any(|name| folder.ends_with(name)) { folder.parent() } else { None }
}

fn is_system(root: &Path) -> bool {
    root == Path::new("/") || root == Path::new("/usr")
}
