//! One project's notes from earlier builds, packed into one file so that a build with nothing
//! to do opens nothing else. Losing them costs time, and never changes a result.
//!
//! The file is a run of batches, each appended by one build in one write. A batch is a checksum,
//! a length and records; a record is a key, a day, a length and a value. Later records hide
//! earlier ones. Reading stops at the first damaged batch. Records stand in the order in which
//! they were made, which is about the order in which the next build asks for them.

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock};
use std::time::SystemTime;

use memmap2::{Mmap, MmapOptions};
use rustc_hash::{FxBuildHasher, FxHashMap};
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
    /// Some of the files that a target last had.
    Target,
    /// What was last put at a path under a folder that steps are given.
    Overlap,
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
    /// Where each record that counts starts in the map, by the [`folded`] form of its key.
    index: FxHashMap<u64, usize>,
    /// Whether much of the file is hidden, expired or damaged.
    worn: bool,
    added: RwLock<Added>,
    /// Until it is set, readers leave the lock alone, which threads would otherwise fight over.
    has_added: AtomicBool,
}

/// This build's records.
#[derive(Default)]
struct Added {
    records: Vec<u8>,
    /// Where the latest record of each key starts.
    index: FxHashMap<u128, usize>,
    /// How much of `records` is on disk.
    saved: usize,
}

impl Ledger {
    pub fn open(path: PathBuf) -> Self {
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let today = (now.as_secs() / (24 * 60 * 60)) as u32;
        let map = map(&path);
        let bytes = map.as_deref().unwrap_or_default();
        let mut index = FxHashMap::with_capacity_and_hasher(bytes.len() / 128, Default::default());
        let mut end = 0;
        let mut live = 0;
        while let Some(batch) = batch_at(bytes, end) {
            end = batch.end;
            let mut at = batch.start;
            while let Some(record) = Record::at(&bytes[at..end]) {
                if record.day + DAYS_KEPT >= today {
                    let hidden = index.insert(folded(record.key), at).and_then(|at| Record::at(&bytes[at..]));
                    live = live + record.size() - hidden.map_or(0, |hidden| hidden.size());
                }
                at += record.size();
            }
        }
        let worn = end < bytes.len() || end > live + live / 2 + (16 << 10);
        Self { path, today, map, index, worn, added: RwLock::default(), has_added: false.into() }
    }

    /// Decodes the start of a value, so a reader may ask for only its first fields.
    pub fn get<T: DeserializeOwned>(&self, key: u128) -> Option<T> {
        let decode =
            |bytes: &[u8]| postcard::from_bytes(Record::at(bytes).filter(|record| record.key == key)?.value).ok();
        if self.has_added.load(Ordering::Acquire) {
            let added = self.added.read().unwrap_or_else(PoisonError::into_inner);
            if let Some(&at) = added.index.get(&key) {
                return decode(&added.records[at..]);
            }
        }
        decode(&self.map.as_ref()?[*self.index.get(&folded(key))?..])
    }

    pub fn put(&self, key: u128, value: &impl Serialize) {
        let value = encode(value);
        let Added { records, index, .. } = &mut *self.added.write().unwrap_or_else(PoisonError::into_inner);
        index.insert(key, records.len());
        records.extend(key.to_le_bytes());
        records.extend(self.today.to_le_bytes());
        records.extend((value.len() as u32).to_le_bytes());
        records.extend(value);
        self.has_added.store(true, Ordering::Release);
    }

    pub fn has_news(&self) -> bool {
        let added = self.added.read().unwrap_or_else(PoisonError::into_inner);
        added.saved < added.records.len() || (self.worn && added.saved == 0)
    }

    /// Writes what has been added, and returns by how much the file grew.
    pub fn save(&self) -> Result<u64, Error> {
        let added = &mut *self.added.write().unwrap_or_else(PoisonError::into_inner);
        let saved = std::mem::replace(&mut added.saved, added.records.len());
        let new = &added.records[saved..];
        // Only the first save rewrites the file.
        if let (true, 0, Some(map)) = (self.worn, saved, &self.map) {
            let mut starts: Vec<_> = self.index.values().copied().collect();
            starts.sort_unstable();
            let mut records = Vec::with_capacity(map.len());
            for start in starts {
                let kept = Record::at(&map[start..]).filter(|record| !added.index.contains_key(&record.key));
                records.extend_from_slice(&map[start..start + kept.map_or(0, |record| record.size())]);
            }
            records.extend_from_slice(new);
            disk::replace(&self.path, |file| disk::write_new(file, &batch(&records), false))?;
        } else if !new.is_empty() {
            disk::append(&self.path, &batch(new))?;
        }
        Ok(new.len() as u64)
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

/// A key in half the room. Of two that fold alike, the earlier is lost, as any record may be.
fn folded(key: u128) -> u64 {
    FxBuildHasher.hash_one(key)
}

struct Record<'a> {
    key: u128,
    day: u32,
    value: &'a [u8],
}

impl<'a> Record<'a> {
    /// The first record in `bytes`.
    fn at(bytes: &'a [u8]) -> Option<Self> {
        let (key, rest) = bytes.split_first_chunk()?;
        let (day, rest) = rest.split_first_chunk()?;
        let (size, rest) = rest.split_first_chunk()?;
        let value = rest.get(..u32::from_le_bytes(*size) as usize)?;
        Some(Self { key: u128::from_le_bytes(*key), day: u32::from_le_bytes(*day), value })
    }

    fn size(&self) -> usize {
        RECORD_HEAD + self.value.len()
    }
}
