//! A place in the store for what natives work out along the way.

use super::{Cache, MEMOS, seal, unseal};
use crate::digest::Digest;
use crate::disk;

/// Bytes that are worth keeping between runs but may be lost at any time, such as machine code.
///
/// Entries are private to this build of the program, and are checked when they are read. A memo
/// may outlive its native and be used from any thread.
#[derive(Clone)]
pub struct Memo {
    pub(crate) cache: Cache,
    pub(crate) program: Digest,
    pub(crate) limit: u64,
    /// False in a forced rebuild.
    pub(crate) readable: bool,
}

impl Memo {
    pub fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        let name = self.readable.then(|| self.name(key))?;
        let path = self.cache.path(MEMOS, name);
        let mut file = disk::read(&path).ok()?;
        let checksum = file.len() - unseal(name, &file)?.len();
        file.drain(..checksum);
        disk::touch(&path);
        Some(file)
    }

    pub fn put(&self, key: &[u8], bytes: &[u8]) {
        let name = self.name(key);
        let write = |new: &_| disk::write_new(new, &seal(name, bytes), false);
        if self.cache.create().and_then(|()| disk::replace(&self.cache.path(MEMOS, name), write)).is_ok() {
            let _ = self.cache.keep_under(self.limit, super::cache::on_disk(bytes.len() as u64));
        }
    }

    fn name(&self, key: &[u8]) -> Digest {
        Digest(blake3::keyed_hash(&self.program.0, key).into())
    }
}
