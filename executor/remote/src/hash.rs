//! SHA-256, which is the one hash function that every server offers.

use std::io::{self, Read};

use fud3_executor::remote::{Handle, ServerError};
use sha2::{Digest, Sha256};

use crate::{Result, api};

#[derive(Default)]
pub(crate) struct Hasher {
    state: Sha256,
    pub size: u64,
}

impl Hasher {
    pub fn add(&mut self, bytes: &[u8]) {
        self.state.update(bytes);
        self.size += bytes.len() as u64;
    }

    pub fn finish(self) -> Handle {
        Handle { hash: self.state.finalize().iter().map(|byte| format!("{byte:02x}")).collect(), size: self.size }
    }
}

pub(crate) fn of(bytes: &[u8]) -> Handle {
    let mut hasher = Hasher::default();
    hasher.add(bytes);
    hasher.finish()
}

pub(crate) fn of_stream(content: &mut dyn Read) -> io::Result<Handle> {
    let (mut hasher, mut buffer) = (Hasher::default(), vec![0; 64 << 10]);
    loop {
        match content.read(&mut buffer)? {
            0 => return Ok(hasher.finish()),
            size => hasher.add(&buffer[..size]),
        }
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
