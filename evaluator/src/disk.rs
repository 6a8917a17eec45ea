//! Reads the disk. Nothing else in this crate does.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

/// The largest description, or file for `readFile`, in bytes.
pub(crate) const MAX_TEXT: usize = 1 << 28;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    Absent,
    Folder,
    Because(String),
}

impl Unreadable {
    pub(crate) fn reason(&self) -> &str {
        match self {
            Unreadable::Absent => "there is no such file",
            Unreadable::Folder => "it is a folder",
            Unreadable::Because(reason) => reason,
        }
    }
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Unreadable::Absent,
            io::ErrorKind::IsADirectory => Unreadable::Folder,
            kind => Unreadable::Because(kind.to_string()),
        }
    }
}

pub(crate) type Contents = Result<Arc<str>, Unreadable>;

pub(crate) fn read(path: &Path) -> Contents {
    let file = fs::File::open(path)?;
    let size = file.metadata()?.len().min(MAX_TEXT as u64);
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(MAX_TEXT as u64 + 1).read_to_end(&mut bytes)?;
    decode(bytes)
}

/// The text, with `\n` for each line end.
pub(crate) fn decode(bytes: Vec<u8>) -> Contents {
    if bytes.len() > MAX_TEXT {
        return Err(Unreadable::Because(format!("it is larger than {} MiB", MAX_TEXT >> 20)));
    }
    match fud3_executor::decode_text(bytes) {
        text if text.contains('\0') => {
            Err(Unreadable::Because("it is not text, or is UTF-16 without a byte-order mark".into()))
        }
        text => Ok(text.into()),
    }
}

/// Whether reading uses the contents up, as with a pipe.
pub(crate) fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    pub(crate) name: OsString,
    /// True also for a link to a folder.
    pub(crate) is_folder: bool,
    pub(crate) is_link: bool,
}

/// A folder's entries, sorted by name.
pub(crate) fn list(path: &Path) -> Result<Vec<Entry>, Unreadable> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        entries.push(Entry {
            name: entry.file_name(),
            is_folder: kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()),
            is_link: kind.is_symlink(),
        });
    }
    entries.sort_unstable();
    Ok(entries)
}
