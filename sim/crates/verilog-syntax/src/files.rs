//! Where source text comes from, and how its bytes become text.

use std::io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
use std::io::{self, Read};
use std::path::Path;

/// Reads source files. Every file tried, found or not, is asked for here, so that a build can depend on it.
pub trait Files {
    /// The file's content, or `None` if there is no such file.
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>>;

    /// The names in a folder, and none if it is no folder. Only a project that names its folders needs this.
    fn list(&self, _folder: &Path) -> io::Result<Vec<String>> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// The file system.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        // A device such as /dev/zero has no end.
        let limit = crate::preprocess::MAX_TEXT as u64 + 1;
        let read = std::fs::File::open(path).and_then(|file| {
            let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize + 1);
            file.take(limit).read_to_end(&mut bytes).map(|_| bytes)
        });
        match read {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory | IsADirectory) => Ok(None),
            read => read.map(Some),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        match std::fs::read_dir(Path::new(".").join(folder)) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(Vec::new()),
            entries => entries?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect(),
        }
    }
}

/// A byte that is not UTF-8 becomes this private-use character plus its value, so that a string
/// literal can get it back.
const RAW_BYTES: u32 = 0xF700;

/// The text of a file in UTF-8 or UTF-16, without its byte order mark, and with newlines to end its lines.
pub fn decode(bytes: Vec<u8>) -> String {
    let text = match bytes.as_slice() {
        [0xEF, 0xBB, 0xBF, rest @ ..] => decode_utf8(rest.to_vec()),
        [0xFF, 0xFE, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        [1..=127, 0, 1..=127, 0, ..] => decode_utf16(&bytes, u16::from_le_bytes),
        [0, 1..=127, 0, 1..=127, ..] => decode_utf16(&bytes, u16::from_be_bytes),
        _ => decode_utf8(bytes),
    };
    if text.contains('\n') { text } else { text.replace('\r', "\n") }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units = bytes.as_chunks().0.iter().map(|&pair| unit(pair));
    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

fn decode_utf8(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let mut text = String::new();
        for chunk in error.as_bytes().utf8_chunks() {
            text.push_str(chunk.valid());
            let raw = chunk.invalid().iter().filter_map(|&byte| char::from_u32(RAW_BYTES + u32::from(byte)));
            text.extend(raw);
        }
        text
    })
}

/// Appends the bytes that `c` was in its file.
pub(crate) fn encode(c: char, bytes: &mut Vec<u8>) {
    match u32::from(c).wrapping_sub(RAW_BYTES) {
        byte @ 0x80..=0xFF => bytes.push(byte as u8),
        _ => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
    }
}
