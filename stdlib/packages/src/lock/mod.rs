//! `fud3.lock`: what each package and environment was when it was first used, or last updated.

mod read;
mod write;

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::environment::Environment;
use crate::fetch::Package;

pub const LOCK_FILE: &str = "fud3.lock";

/// Raise this with any change to the format, and go on reading the older ones.
const VERSION: i64 = 1;

/// A declaration, which an entry of the lock belongs to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Declared {
    pub name: String,
    /// The file that holds it: relative to the project, or absolute.
    pub file: PathBuf,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Lock {
    pub packages: Entries<Package>,
    /// The packages that the manifests of other tools name.
    pub dependencies: Entries<Package>,
    pub environments: Entries<Environment>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry<T> {
    pub key: Key,
    pub locked: T,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    pub name: String,
    /// The file that names it. A description that is not the project's own has none, since it has no
    /// place that is the same on every machine.
    pub file: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entries<T>(pub Vec<Entry<T>>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: PartialEq> Entries<T> {
    /// The key's own entry if that fits, or else any other: what two declarations share is locked once, and
    /// a declaration that is moved or renamed keeps its pin.
    pub fn find(&self, key: &Key, fits: impl Fn(&T) -> bool) -> Option<&Entry<T>> {
        self.0.iter().filter(|entry| fits(&entry.locked)).min_by_key(|entry| entry.key != *key)
    }

    pub fn get(&self, key: &Key) -> Option<&T> {
        self.0.iter().find(|entry| entry.key == *key).map(|entry| &entry.locked)
    }

    /// Several packages may each declare another thing under one name, so only a key with a file replaces.
    pub fn insert(&mut self, key: Key, locked: T) {
        self.0.retain(|entry| entry.key != key || (key.file.is_none() && entry.locked != locked));
        self.0.push(Entry { key, locked });
    }
}

impl Lock {
    /// An empty lock if the project has none.
    pub fn load(project: &Path) -> Result<Self> {
        match std::fs::read(project.join(LOCK_FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            bytes => {
                read::parse(&fud3_executor::decode_text(bytes.with_context(|| format!("cannot read {LOCK_FILE}"))?))
            }
        }
    }

    /// Changes the file in one step, on top of whatever another process has just written.
    pub fn change<T>(project: &Path, change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let folder = File::open(project)?;
        // Some network file systems lock no folder. The file is replaced whole all the same.
        let _ = folder.lock();
        let mut lock = Self::load(project)?;
        let before = lock.to_string();
        let outcome = change(&mut lock);
        let text = lock.to_string();
        if text != before {
            replace(&project.join(LOCK_FILE), &text).with_context(|| format!("cannot write {LOCK_FILE}"))?;
        }
        Ok(outcome)
    }
}

fn replace(path: &Path, text: &str) -> Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let mut builder = tempfile::Builder::new();
    builder.prefix(".fud3.lock").permissions(std::fs::Permissions::from_mode(0o666));
    let mut file = builder.tempfile_in(path.parent().unwrap_or(&path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
