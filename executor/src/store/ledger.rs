//! One project's notes from earlier builds, packed into one file so that a build with nothing
//! to do opens nothing else. Losing them costs time, and never changes a result.
//!
//! The file is a run of batches, each appended by one build in one write. A batch is a checksum,
//! a length and records; a record is a key, a day, a length and a value. Later records hide
//! earlier ones. Reading stops at the first damaged batch.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::time::SystemTime;

use memmap2::{Mmap, MmapOptions};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest::{Digest, encode};
use crate::{Error, disk};

const CHECKSUM: usize = 16;
const RECORD_HEAD: usize = 16 + 4 + 4;

/// Records that nothing has rewritten for this long are dropped.
const DAYS_KEPT: u32 = 90;

/// What a record is about.
#[derive(Clone, Copy)]
pub(crate) enum Topic {
    /// A file's stamp and hash.
    File,
    /// An action's last key and result.
    Action,
    /// The parts of a rule's key.
    Rule,
    /// What was last put in an output folder.
    Delivery,
    /// What a remote server calls a blob.
    Handle,
    /// The files that a target last had.
    Target,
}

impl Topic {
    pub fn key(self, subject: &[u8]) -> u128 {
        self.numbered(Digest::of(subject).short())
    }

    pub fn numbered(self, subject: u128) -> u128 {
        subject << 3 | self as u128
    }
}

pub(crate) struct Ledger {
    path: PathBuf,
    pub today: u32,
    map: Option<Mmap>,
    /// Where each record that counts stands in the map.
    index: FxHashMap<u128, Range<usize>>,
    /// Whether much of the file is hidden, expired or damaged.
    worn: bool,
    /// This build's values, and whether each is on disk yet.
    added: RwLock<FxHashMap<u128, (Vec<u8>, bool)>>,
}

impl Ledger {
    pub fn open(path: PathBuf) -> Self {
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let today = (now.as_secs() / (24 * 60 * 60)) as u32;
        let map = map(&path);
        let bytes = map.as_deref().unwrap_or_default();
        let mut index = FxHashMap::with_capacity_and_hasher(bytes.len() / 128, Default::default());
        let mut end = 0;
        while let Some(batch) = batch_at(bytes, end) {
            end = batch.end;
            let mut at = batch.start;
            while let Some((key, day, size)) = record_at(&bytes[at..end]) {
                if day + DAYS_KEPT >= today {
                    index.insert(key, at..at + size);
                }
                at += size;
            }
        }
        let live: usize = index.values().map(Range::len).sum();
        let worn = end < bytes.len() || end > live + live / 2 + (16 << 10);
        Self { path, today, map, index, worn, added: RwLock::default() }
    }

    /// Decodes the start of a value, so a reader may ask for only its first fields.
    pub fn get<T: DeserializeOwned>(&self, key: u128) -> Option<T> {
        let added = self.added.read().unwrap_or_else(PoisonError::into_inner);
        let value = match added.get(&key) {
            Some((value, _)) => value,
            None => &self.map.as_ref()?[self.index.get(&key)?.clone()][RECORD_HEAD..],
        };
        postcard::from_bytes(value).ok()
    }

    pub fn put(&self, key: u128, value: &impl Serialize) {
        let value = encode(value);
        self.added.write().unwrap_or_else(PoisonError::into_inner).insert(key, (value, false));
    }

    /// Writes what has been added, and returns by how much the file grew.
    pub fn save(&self) -> Result<u64, Error> {
        let mut added = self.added.write().unwrap_or_else(PoisonError::into_inner);
        // Only the first save rewrites the file.
        let rewrite = self.worn && !added.values().any(|(_, saved)| *saved);
        let mut records = Vec::new();
        for (key, (value, saved)) in added.iter_mut().filter(|(_, (_, saved))| !saved) {
            records.extend(key.to_le_bytes());
            records.extend(self.today.to_le_bytes());
            records.extend((value.len() as u32).to_le_bytes());
            records.extend_from_slice(value);
            *saved = true;
        }
        let growth = records.len() as u64;
        if let (true, Some(map)) = (rewrite, &self.map) {
            let mut kept: Vec<_> = self.index.iter().filter(|(key, _)| !added.contains_key(key)).collect();
            kept.sort_unstable_by_key(|(_, record)| record.start);
            for (_, record) in kept {
                records.extend_from_slice(&map[record.clone()]);
            }
            disk::replace(&self.path, |new| disk::write_new(new, &batch(&records), false))?;
        } else if growth > 0 {
            disk::append(&self.path, &batch(&records))?;
        }
        Ok(growth)
    }

    /// Whether every batch of a ledger's file is whole.
    pub fn is_sound(bytes: &[u8]) -> bool {
        let ends = std::iter::successors(Some(0), |&end| Some(batch_at(bytes, end)?.end));
        ends.last() == Some(bytes.len())
    }
}

#[expect(unsafe_code, reason = "a memory map")]
fn map(path: &Path) -> Option<Mmap> {
    let file = disk::open(path).ok()?;
    // SAFETY: a ledger is only appended to, replaced by renaming, or unlinked.
    unsafe { MmapOptions::new().populate().map(&file) }.ok()
}

fn batch(records: &[u8]) -> Vec<u8> {
    let checksum = Digest::of(records);
    [&checksum.0[..CHECKSUM], &(records.len() as u64).to_le_bytes(), records].concat()
}

/// Where the records of the batch at `start` lie, if it is whole.
fn batch_at(bytes: &[u8], start: usize) -> Option<Range<usize>> {
    let (checksum, rest) = bytes[start..].split_first_chunk::<CHECKSUM>()?;
    let (size, rest) = rest.split_first_chunk()?;
    let records = rest.get(..usize::try_from(u64::from_le_bytes(*size)).ok()?)?;
    let first = start + CHECKSUM + size.len();
    Digest::of(records).0.starts_with(checksum).then_some(first..first + records.len())
}

/// The key, day and whole size of the first record.
fn record_at(bytes: &[u8]) -> Option<(u128, u32, usize)> {
    let (key, rest) = bytes.split_first_chunk()?;
    let (day, rest) = rest.split_first_chunk()?;
    let (size, rest) = rest.split_first_chunk()?;
    let size = rest.get(..u32::from_le_bytes(*size) as usize)?.len();
    Some((u128::from_le_bytes(*key), u32::from_le_bytes(*day), RECORD_HEAD + size))
}
