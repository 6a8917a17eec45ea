//! The store: results and the files that they name, shared by every build of one user.
//!
//! ```text
//! v1/results/KEY    what an action gave, with its small files inline
//! v1/blobs/HASH     a larger file, or a trace
//! v1/memos/HASH     bytes that a native wants kept
//! v1/ledgers/HASH   one project's notes
//! v1/work/NAME/     the scratch folder of a running build
//! v1/growth         a running total of bytes, to know when to clean
//! ```
//!
//! A file is written whole and then renamed, and is checked whenever it is read, so builds need
//! no locks and no `fsync`. A file's modification time is its last use. Only its owner can enter `v1`.

mod cache;
mod ledger;
mod memo;
mod scratch;

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

pub use cache::{Cache, Usage};
pub(crate) use ledger::{Ledger, Topic};
pub use memo::Memo;
use scratch::Scratch;
use serde::{Deserialize, Serialize};

use crate::digest::{Digest, encode};
use crate::look::Found;
use crate::node::{Blob, Children, MAX_DEPTH, Node};
use crate::{Error, disk, lock};

/// Raise this with any change to the layout, to blobs or to ledgers. Results may change their form along with
/// their keys, since an old one is then never looked up.
pub(crate) const FORMAT: &str = "v1";

const RESULTS: &str = "results";
const BLOBS: &str = "blobs";
const MEMOS: &str = "memos";
const LEDGERS: &str = "ledgers";
const WORK: &str = "work";

/// Files up to this size live inside their result.
const INLINE: usize = 512;

/// How many results one key holds, for differing dependencies found by running.
const VARIANTS: usize = 8;

/// What an action gave. A large build holds one for each action, so the rare parts are boxed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub outputs: Vec<Node>,
    pub log: Option<Box<Blob>>,
    pub found: Found,
    /// What its commands saw outside their folder.
    pub trace: Option<Blob>,
    /// What they [browsed](crate::look::Browsed). The key covers that, so it is read only before a delivery there.
    pub browsed: Option<Box<Blob>>,
    /// Set if some of the trace changed while they ran, so that the result is good for this build only.
    #[serde(skip)]
    pub is_fleeting: bool,
}

impl Entry {
    pub fn all_blobs(&self, mut test: impl FnMut(&Blob) -> bool) -> bool {
        [self.log.as_deref(), self.trace.as_ref(), self.browsed.as_deref()].into_iter().flatten().all(&mut test)
            && self.outputs.iter().all(|node| node.all_blobs(&mut test))
    }
}

pub(crate) struct Store {
    pub cache: Cache,
    scratch: Mutex<Option<Scratch>>,
    /// Where this build writes instead, if the store cannot be written to, and why that is.
    stand_in: OnceLock<(Cache, Error)>,
    growth: AtomicU64,
}

impl Store {
    /// Touches nothing on disk.
    pub fn new(folder: &Path) -> Self {
        Self {
            cache: Cache::at(folder),
            scratch: Mutex::default(),
            stand_in: OnceLock::new(),
            growth: AtomicU64::default(),
        }
    }

    pub fn ledger(&self, project: &Path) -> Ledger {
        let name = Digest::of(project.as_os_str().as_encoded_bytes());
        Ledger::open(self.cache.path(LEDGERS, name))
    }

    /// A path at which to make a temporary file or folder. From the first call until the store
    /// is dropped, cleaning spares whatever this build uses.
    pub fn scratch_path(&self) -> Result<PathBuf, Error> {
        let mut scratch = lock(&self.scratch);
        let scratch = match &mut *scratch {
            Some(scratch) => scratch,
            none => none.insert(self.make_scratch()?),
        };
        Ok(scratch.next_path())
    }

    fn make_scratch(&self) -> Result<Scratch, Error> {
        let scratch = self.cache.create().and_then(|()| Scratch::new(&self.cache.area(WORK)));
        scratch.or_else(|refusal| {
            let scratch = Scratch::new_elsewhere()?;
            let _ = self.stand_in.set((Cache::at(scratch.folder()), refusal));
            Ok(scratch)
        })
    }

    /// The path under which to store a new file. There must be a scratch folder.
    fn new_path(&self, area: &str, name: Digest) -> PathBuf {
        self.stand_in.get().map_or(&self.cache, |(cache, _)| cache).path(area, name)
    }

    /// The results under a key, newest first.
    pub fn results(&self, key: Digest) -> Vec<Entry> {
        let file = disk::read(&self.cache.path(RESULTS, key)).ok();
        let decode = |file: Vec<u8>| postcard::from_bytes(unseal(key, &file)?).ok();
        file.and_then(decode).unwrap_or_default()
    }

    /// Marks a result as used, and says whether its files are all there.
    pub fn touch(&self, key: Digest, entry: &Entry) -> bool {
        disk::touch(&self.cache.path(RESULTS, key));
        entry.all_blobs(|blob| blob.inline.is_some() || disk::touch(&self.blob_path(blob)))
    }

    pub fn put_result(&self, key: Digest, entry: &Entry) -> Result<(), Error> {
        let mut older = if entry.found.is_empty() && entry.trace.is_none() { Vec::new() } else { self.results(key) };
        older.retain(|other| other.found != entry.found || other.trace != entry.trace);
        let entries: Vec<_> = [entry].into_iter().chain(&older).take(VARIANTS).collect();
        self.put(RESULTS, key, &seal(key, &encode(&entries)))
    }

    fn put(&self, area: &str, name: Digest, bytes: &[u8]) -> Result<(), Error> {
        let temporary = self.scratch_path()?;
        disk::write_new(&temporary, bytes, false)?;
        self.grew(bytes.len() as u64);
        disk::rename(&temporary, &self.new_path(area, name))
    }

    pub fn blob_path(&self, blob: &Blob) -> PathBuf {
        let made_here = self.stand_in.get().map(|(cache, _)| cache.path(BLOBS, blob.digest));
        made_here.filter(|path| path.exists()).unwrap_or_else(|| self.cache.path(BLOBS, blob.digest))
    }

    /// Stores bytes in a file of their own, however few they are.
    pub fn put_blob(&self, blob: &Blob, bytes: &[u8]) -> Result<(), Error> {
        self.put(BLOBS, blob.digest, bytes)
    }

    pub fn put_bytes(&self, bytes: &[u8]) -> Result<Blob, Error> {
        if bytes.len() <= INLINE {
            return Ok(Blob::inline(bytes));
        }
        let blob = Blob::on_disk((Digest::of(bytes), bytes.len() as u64));
        self.put_blob(&blob, bytes)?;
        Ok(blob)
    }

    /// A blob's bytes, unless they are lost or damaged.
    pub fn bytes(&self, blob: &Blob) -> Option<Vec<u8>> {
        match &blob.inline {
            Some(bytes) => Some(bytes.to_vec()),
            None => disk::read(&self.blob_path(blob)).ok().filter(|bytes| Digest::of(bytes) == blob.digest),
        }
    }

    /// Checks a blob, and shields it from cleaning for the rest of the build.
    pub fn hold(&self, blob: &Blob) -> bool {
        if blob.inline.is_some() {
            return true;
        }
        // Without a scratch folder the blob is not shielded, but is still of use.
        let _ = self.scratch_path();
        let path = self.blob_path(blob);
        disk::touch(&path) && hashes_to(&path, blob.digest)
    }

    /// Takes in a file that should hold a blob, and says whether it did.
    pub fn adopt(&self, path: &Path, blob: &Blob) -> Result<bool, Error> {
        let is_right = hashes_to(path, blob.digest);
        if is_right {
            self.grew(blob.size);
            disk::rename(path, &self.new_path(BLOBS, blob.digest))?;
        }
        Ok(is_right)
    }

    /// Moves what an action made into the store.
    pub fn absorb(&self, path: &Path, kind: std::fs::FileType, depth: usize) -> Result<Node, Error> {
        if kind.is_symlink() {
            return Ok(Node::Link(disk::attempt("read", path, || path.read_link())?.into()));
        }
        if kind.is_file() {
            return self.absorb_file(path, true);
        }
        if depth == MAX_DEPTH {
            return Err(disk::too_deep(path));
        }
        let mut children = Children::new();
        for (name, kind) in disk::list(path)? {
            if kind.is_file() || kind.is_dir() || kind.is_symlink() {
                let node = self.absorb(&path.join(&name), kind, depth + 1)?;
                children.insert(name, node);
            }
        }
        Ok(Node::Folder(Arc::new(children)))
    }

    pub fn absorb_file(&self, path: &Path, may_move: bool) -> Result<Node, Error> {
        let mut file = disk::open(path)?;
        let metadata = disk::attempt("read", path, || file.metadata())?;
        let executable = metadata.mode() & 0o100 != 0;
        if metadata.len() <= INLINE as u64 {
            let mut bytes = vec![0; metadata.len() as usize];
            disk::attempt("read", path, || io::Read::read_exact(&mut file, &mut bytes))?;
            return Ok(Node::File { blob: Blob::inline(bytes), executable });
        }
        let blob = Blob::on_disk(disk::attempt("read", path, || Digest::of_private(&file))?);
        let stored = self.new_path(BLOBS, blob.digest);
        disk::touch(path);
        // A file with another name could be changed through that name later.
        match (may_move && metadata.nlink() == 1).then(|| disk::rename(path, &stored)) {
            Some(Ok(())) => {}
            Some(Err(error))
                if !error.is_io(ErrorKind::CrossesDevices) && !error.is_io(ErrorKind::PermissionDenied) =>
            {
                return Err(error);
            }
            _ => {
                let copy = self.scratch_path()?;
                let mut to = disk::create(&copy, false)?;
                disk::attempt("write", &copy, || io::copy(&mut File::open(path)?, &mut to))?;
                disk::rename(&copy, &stored)?;
            }
        }
        self.grew(blob.size);
        Ok(Node::File { blob, executable })
    }

    pub fn grew(&self, bytes: u64) {
        self.growth.fetch_add(cache::on_disk(bytes), Ordering::Relaxed);
    }

    /// Saves the ledger, adds this build's writes to the total, and cleans if that is past the limit.
    pub fn settle(&self, ledger: &Ledger, limit: u64) -> Result<(), String> {
        let unwritable =
            |error: &Error| format!("nothing more is cached, since the cache cannot be written to: {error}");
        if let Some((_, refusal)) = self.stand_in.get() {
            return Err(unwritable(refusal));
        }
        if ledger.has_news() {
            self.grew(self.cache.create().and_then(|()| ledger.save()).map_err(|error| unwritable(&error))?);
        }
        match self.growth.swap(0, Ordering::Relaxed) {
            0 => Ok(()),
            growth => self.cache.keep_under(limit, growth).map_err(|error| error.to_string()),
        }
    }
}

fn hashes_to(path: &Path, digest: Digest) -> bool {
    let hash = disk::attempt("read", path, || Digest::of_private(&File::open(path)?));
    hash.is_ok_and(|(found, _)| found == digest)
}

/// Puts a checksum first. It covers the name too, so a file under the wrong name is damaged.
fn seal(name: Digest, payload: &[u8]) -> Vec<u8> {
    [blake3::keyed_hash(&name.0, payload).as_bytes(), payload].concat()
}

fn unseal(name: Digest, file: &[u8]) -> Option<&[u8]> {
    let (checksum, payload) = file.split_first_chunk::<32>()?;
    (blake3::keyed_hash(&name.0, payload) == *checksum).then_some(payload)
}
