//! The saved form of a design: a line with the version, a digest, a length, and in postcard the design and then
//! the forms of its signals, if any has one.

use std::sync::Arc;

use fud3_sim_ir::{Design, Form};

use crate::{Error, Result};

pub(crate) const MAGIC: &[u8] = b"fud3 design ";
/// Postcard names nothing, so this holds only while the IR's types keep their fields, and gain variants at the end.
const VERSION: &[u8] = b"0.1.0\n";
const DIGEST_AT: usize = MAGIC.len() + VERSION.len();
const BODY_AT: usize = DIGEST_AT + blake3::OUT_LEN + size_of::<u64>();

pub(crate) fn save(design: &Design) -> (Vec<u8>, blake3::Hash) {
    let mut bytes = [MAGIC, VERSION].concat();
    bytes.resize(BODY_AT, 0);
    let mut bytes = postcard::to_extend(design, bytes).expect("every design has a saved form");
    let signals = design.scopes.iter().flat_map(|scope| &scope.signals);
    let forms: Vec<_> = signals.enumerate().filter_map(|(n, signal)| Some((n, signal.form.as_ref()?))).collect();
    if !forms.is_empty() {
        bytes = postcard::to_extend(&forms, bytes).expect("every form can be saved");
    }
    let (header, body) = bytes.split_at_mut(BODY_AT);
    let digest = blake3::hash(body);
    header[DIGEST_AT..].copy_from_slice(&[digest.as_slice(), &(body.len() as u64).to_le_bytes()].concat());
    (bytes, digest)
}

pub(crate) fn load(bytes: &[u8]) -> Result<(Design, blake3::Hash)> {
    let (digest, body) = header(bytes)?;
    if blake3::hash(body) != digest {
        return Err(damaged());
    }
    let (mut design, rest): (Design, _) = postcard::take_from_bytes(body).map_err(|_| damaged())?;
    if !rest.is_empty() {
        let mut signals: Vec<_> = design.scopes.iter_mut().flat_map(|scope| &mut scope.signals).collect();
        for (n, form) in postcard::from_bytes::<Vec<(usize, Arc<Form>)>>(rest).map_err(|_| damaged())? {
            signals.get_mut(n).ok_or_else(damaged)?.form = Some(form);
        }
    }
    Ok((design, digest))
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
