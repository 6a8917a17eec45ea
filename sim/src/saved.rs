//! The saved form of a design: a line with the version, a digest, a length, and the design in postcard.

use fud3_sim_ir::Design;

use crate::{Error, Result};

pub(crate) const MAGIC: &[u8] = b"fud3 design ";
/// Postcard names nothing, so the number after the `+` grows with each change to the IR's types between releases.
const VERSION: &[u8] = concat!(env!("CARGO_PKG_VERSION"), "+6\n").as_bytes();
const DIGEST_AT: usize = MAGIC.len() + VERSION.len();
const BODY_AT: usize = DIGEST_AT + blake3::OUT_LEN + size_of::<u64>();

/// A design as bytes that are known to be whole.
pub(crate) struct Saved {
    pub bytes: Vec<u8>,
    pub digest: blake3::Hash,
}

impl Saved {
    pub fn of(design: &Design) -> Self {
        let mut bytes = [MAGIC, VERSION].concat();
        bytes.resize(BODY_AT, 0);
        let mut bytes = postcard::to_extend(design, bytes).expect("every design has a saved form");
        let (header, body) = bytes.split_at_mut(BODY_AT);
        let digest = blake3::hash(body);
        header[DIGEST_AT..].copy_from_slice(&[digest.as_slice(), &(body.len() as u64).to_le_bytes()].concat());
        Self { bytes, digest }
    }

    /// Ignores whatever follows the design.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let (digest, body) = header(bytes)?;
        if blake3::hash(body) != digest {
            return Err(damaged());
        }
        Ok(Self { bytes: bytes[..BODY_AT + body.len()].to_vec(), digest })
    }

    pub fn design(&self) -> Result<Design> {
        postcard::from_bytes(&self.bytes[BODY_AT..]).map_err(|_| damaged())
    }
}

/// The digest that the header claims, and the body.
pub(crate) fn header(bytes: &[u8]) -> Result<(blake3::Hash, &[u8])> {
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| Error::new("this is not a compiled design"))?;
    let Some(rest) = rest.strip_prefix(VERSION) else {
        let version = rest.iter().take(20).position(|&byte| byte == b'\n').ok_or_else(damaged)?;
        let version = rest[..version].escape_ascii();
        return Err(Error::new(format!("this design was compiled by version {version}; compile it again")));
    };
    let parts = || {
        let (digest, rest) = rest.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        Some((blake3::Hash::from_bytes(*digest), rest.get(..u64::from_le_bytes(*length).try_into().ok()?)?))
    };
    parts().ok_or_else(damaged)
}

fn damaged() -> Error {
    Error::new("this compiled design is damaged; compile it again")
}
