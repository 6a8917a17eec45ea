//! The hash functions by which servers name files.

use std::io::{self, Read};

use fud3_executor::remote::{Handle, ServerError};
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::{Result, api};

/// Each has its number in the protocol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HashFunction {
    Sha256 = 1,
    Sha384 = 5,
    Sha512 = 6,
    Blake3 = 9,
}

impl HashFunction {
    /// In order of preference.
    pub const ALL: [Self; 4] = [Self::Sha256, Self::Blake3, Self::Sha384, Self::Sha512];

    pub fn start(self) -> Hasher {
        let state = match self {
            Self::Sha256 => State::Sha256(Sha256::new()),
            Self::Sha384 => State::Sha384(Sha384::new()),
            Self::Sha512 => State::Sha512(Sha512::new()),
            Self::Blake3 => State::Blake3(Box::default()),
        };
        Hasher { state, size: 0 }
    }

    pub fn of(self, bytes: &[u8]) -> Handle {
        let mut hasher = self.start();
        hasher.add(bytes);
        hasher.finish()
    }

    pub fn of_stream(self, content: &mut dyn Read) -> io::Result<Handle> {
        let mut hasher = self.start();
        let mut buffer = vec![0; 64 << 10];
        loop {
            match content.read(&mut buffer)? {
                0 => return Ok(hasher.finish()),
                size => hasher.add(&buffer[..size]),
            }
        }
    }

    /// The name under which the ByteStream service knows a file. The length of a hash tells the older functions apart.
    pub fn resource(self, file: &Handle) -> String {
        let function = if self == Self::Blake3 { "blake3/" } else { "" };
        format!("blobs/{function}{}/{}", file.hash, file.size)
    }
}

pub(crate) struct Hasher {
    state: State,
    pub size: u64,
}

enum State {
    Sha256(Sha256),
    Sha384(Sha384),
    Sha512(Sha512),
    Blake3(Box<blake3::Hasher>),
}

impl Hasher {
    pub fn add(&mut self, bytes: &[u8]) {
        match &mut self.state {
            State::Sha256(state) => state.update(bytes),
            State::Sha384(state) => state.update(bytes),
            State::Sha512(state) => state.update(bytes),
            State::Blake3(state) => _ = state.update(bytes),
        }
        self.size += bytes.len() as u64;
    }

    pub fn finish(self) -> Handle {
        let bytes = match self.state {
            State::Sha256(state) => state.finalize().to_vec(),
            State::Sha384(state) => state.finalize().to_vec(),
            State::Sha512(state) => state.finalize().to_vec(),
            State::Blake3(state) => state.finalize().as_bytes().to_vec(),
        };
        Handle { hash: bytes.iter().map(|byte| format!("{byte:02x}")).collect(), size: self.size }
    }
}

pub(crate) fn to_digest(handle: &Handle) -> api::Digest {
    api::Digest { hash: handle.hash.clone(), size_bytes: handle.size as i64 }
}

pub(crate) fn to_handle(digest: Option<api::Digest>) -> Result<Handle> {
    let is_sound =
        |digest: &api::Digest| digest.size_bytes >= 0 && digest.hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    let digest = digest.filter(is_sound).ok_or_else(|| ServerError::Refused("it sent a malformed digest".into()))?;
    Ok(Handle { hash: digest.hash, size: digest.size_bytes as u64 })
}
