//! From a file's bytes to its text.

use encoding_rs::{Encoding, UTF_8};

/// A byte that is not UTF-8 becomes this private-use character plus its value.
const RAW_BYTES: u32 = 0xF700;

/// The text in the encoding that a byte-order mark names, or else in UTF-8.
pub fn decode(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.into_owned()
}

/// As [`decode`], for a language whose strings are bytes: [`push_exact`] gets back each byte of a file without a mark.
pub fn decode_exact(bytes: Vec<u8>) -> String {
    if Encoding::for_bom(&bytes).is_some() {
        return decode(&bytes);
    }
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let mut text = String::new();
        for chunk in error.as_bytes().utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(RAW_BYTES + u32::from(byte))));
        }
        text
    })
}

/// Appends the bytes that a character of [`decode_exact`] was in its file.
pub fn push_exact(character: char, bytes: &mut Vec<u8>) {
    match u32::from(character).wrapping_sub(RAW_BYTES) {
        byte @ 0x80..=0xFF => bytes.push(byte as u8),
        _ => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
    }
}
