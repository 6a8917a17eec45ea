//! BLAKE3 hashes, of values and of files of any size.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Above this size, a file is hashed on all cores and never held in memory whole.
pub(crate) const LARGE: u64 = 1 << 20;

/// How much of a large file is in memory at a time.
const WINDOW: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Digest(pub [u8; 32]);

/// As one run of bytes, which is much quicker to decode than 32 numbers.
impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer)?.try_into().map(Self).map_err(serde::de::Error::custom)
    }
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    pub fn of_value(value: &impl Serialize) -> Self {
        Self::of(&encode(value))
    }

    /// Hashes a file of the user's, and counts its bytes. It is read and not mapped, because a
    /// mapped file that shrinks kills the process.
    pub fn of_stream(mut file: impl Read, expected_size: u64) -> io::Result<(Self, u64)> {
        let mut hasher = blake3::Hasher::new();
        let mut window = Vec::with_capacity(expected_size.min(WINDOW) as usize + 1);
        loop {
            window.clear();
            let size = file.by_ref().take(WINDOW).read_to_end(&mut window)? as u64;
            if size > LARGE {
                hasher.update_rayon(&window);
            } else {
                hasher.update(&window);
            }
            if size < WINDOW {
                return Ok((Self(hasher.finalize().into()), hasher.count()));
            }
        }
    }

    /// Hashes a file that only the executor writes to.
    #[expect(unsafe_code, reason = "a memory map")]
    pub fn of_private(file: &File) -> io::Result<(Self, u64)> {
        let size = file.metadata()?.len();
        if size <= LARGE {
            return Self::of_stream(file, size);
        }
        let mut hasher = blake3::Hasher::new();
        for offset in (0..size).step_by(WINDOW as usize) {
            let mut window = memmap2::MmapOptions::new();
            window.offset(offset).len(WINDOW.min(size - offset) as usize).populate();
            // SAFETY: whatever wrote the file has ended, and the store replaces files by renaming.
            hasher.update_rayon(&unsafe { window.map(file) }?);
        }
        Ok((Self(hasher.finalize().into()), size))
    }

    /// Enough of the hash to tell entries of a table apart.
    pub fn short(&self) -> u128 {
        u128::from_le_bytes(*self.0.first_chunk().expect("32 bytes"))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from(self.0).to_hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The one binary form of whatever is hashed, stored or sent to a helper.
pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("paths are encoded as bytes, so nothing can fail")
}

/// Encodes a path as its bytes. Serde's own way refuses one that is not UTF-8.
pub(crate) mod path_bytes {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        path.as_os_str().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        OsString::deserialize(deserializer).map(PathBuf::from)
    }
}
