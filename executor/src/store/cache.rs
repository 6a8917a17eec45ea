//! Looking after the store as a whole: measuring, cleaning and checking it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;

use super::{BLOBS, FORMAT, LEDGERS, Ledger, MEMOS, RESULTS, WORK, hashes_to, scratch, unseal};
use crate::digest::Digest;
use crate::{Error, disk};

/// The store's folder. Every operation is safe while builds are running.
#[derive(Clone, Debug)]
pub struct Cache {
    root: PathBuf,
}

/// An amount of what the store holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Actions' results.
    pub results: u64,
    /// Files of every kind, results included.
    pub files: u64,
    /// The room that they take on disk.
    pub bytes: u64,
}

struct Item {
    area: &'static str,
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

/// The room that a file takes, in whole blocks.
pub(super) fn on_disk(size: u64) -> u64 {
    size.next_multiple_of(4096)
}

impl Cache {
    /// The store in a folder, which need not exist.
    pub fn at(folder: impl AsRef<Path>) -> Self {
        Self { root: folder.as_ref().join(FORMAT) }
    }

    pub fn stats(&self) -> Result<Usage, Error> {
        Ok(usage(&self.items()?))
    }

    /// Removes the least recently used files until at most `max_size` bytes are left, sparing
    /// what running builds have used. Returns what it removed.
    pub fn gc(&self, max_size: u64) -> Result<Usage, Error> {
        let mut items = self.items()?;
        let in_use_since = scratch::sweep(&self.area(WORK));
        items.sort_by_key(|item| item.used);
        let mut left = usage(&items).bytes;
        let surplus = items.iter().take_while(|item| {
            let goes = (left > max_size || max_size == 0) && in_use_since.is_none_or(|since| item.used < since);
            left -= if goes { item.bytes } else { 0 };
            goes
        });
        let surplus = surplus.count();
        let removed = remove(&items[..surplus])?;
        if !items.is_empty() {
            self.set_total(left)?;
        }
        Ok(removed)
    }

    /// Removes everything that no running build has used, and returns what that was.
    pub fn clear(&self) -> Result<Usage, Error> {
        self.gc(0)
    }

    /// Reads every file, removes those that are damaged, and returns what it removed.
    pub fn verify(&self) -> Result<Usage, Error> {
        let items = self.items()?.into_par_iter();
        remove(&items.filter(Item::is_damaged).collect::<Vec<_>>())
    }

    /// Comes before any write, since results may hold what only their user may read.
    pub(super) fn create(&self) -> Result<(), Error> {
        disk::make_private_folder(&self.root)
    }

    pub(super) fn area(&self, area: &str) -> PathBuf {
        self.root.join(area)
    }

    pub(super) fn path(&self, area: &str, name: Digest) -> PathBuf {
        self.root.join(format!("{area}/{name}"))
    }

    /// Adds to the running total. Past the limit it cleans well below, so that this is rare.
    pub(super) fn keep_under(&self, limit: u64, growth: u64) -> Result<(), Error> {
        let path = self.area("growth");
        disk::append(&path, &growth.to_le_bytes())?;
        let terms = disk::read(&path)?;
        let (terms, torn) = terms.as_chunks();
        let total = terms.iter().map(|term| u64::from_le_bytes(*term)).fold(0, u64::saturating_add);
        if !torn.is_empty() || total > limit {
            self.gc(limit - limit / 5)?;
        } else if terms.len() > 512 {
            self.set_total(total)?;
        }
        Ok(())
    }

    fn set_total(&self, bytes: u64) -> Result<(), Error> {
        disk::replace(&self.area("growth"), |new| disk::write_new(new, &bytes.to_le_bytes(), false))
    }

    fn items(&self) -> Result<Vec<Item>, Error> {
        let mut items = Vec::new();
        for area in [RESULTS, BLOBS, MEMOS, LEDGERS] {
            let folder = self.area(area);
            let names = disk::if_present(disk::list(&folder))?.unwrap_or_default();
            items.extend(names.into_iter().filter(|(_, kind)| !kind.is_dir()).filter_map(|(name, _)| {
                let path = folder.join(name);
                let metadata = path.symlink_metadata().ok()?;
                Some(Item { area, path, bytes: on_disk(metadata.len()), used: metadata.modified().ok()? })
            }));
        }
        Ok(items)
    }
}

impl Item {
    fn is_damaged(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default().as_encoded_bytes();
        // Any other name is that of a file that is being written.
        let Ok(name) = blake3::Hash::from_hex(name).map(|hash| Digest(hash.into())) else { return false };
        let sound = match self.area {
            BLOBS => hashes_to(&self.path, name),
            LEDGERS => disk::read(&self.path).is_ok_and(|file| Ledger::is_sound(&file)),
            _ => disk::read(&self.path).is_ok_and(|file| unseal(name, &file).is_some()),
        };
        !sound && self.path.exists()
    }
}

fn usage(items: &[Item]) -> Usage {
    Usage {
        results: items.iter().filter(|item| item.area == RESULTS).count() as u64,
        files: items.len() as u64,
        bytes: items.iter().map(|item| item.bytes).sum(),
    }
}

fn remove(items: &[Item]) -> Result<Usage, Error> {
    for Item { path, .. } in items {
        disk::if_present(disk::attempt("remove", path, || std::fs::remove_file(path)))?;
    }
    Ok(usage(items))
}
