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
    Because(String),
}

impl Unreadable {
    pub(crate) fn reason(&self) -> &str {
        match self {
            Unreadable::Absent => "there is no such file",
            Unreadable::Because(reason) => reason,
        }
    }
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Unreadable::Absent,
            io::ErrorKind::IsADirectory => Unreadable::Because("it is a folder".into()),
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
    decode(&bytes)
}

/// UTF-8, or UTF-16 after its byte-order mark. The mark is dropped.
pub(crate) fn decode(bytes: &[u8]) -> Contents {
    if bytes.len() > MAX_TEXT {
        let reason = format!("it is larger than {} MiB", MAX_TEXT >> 20);
        return Err(Unreadable::Because(reason));
    }
    let (encoding, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let bytes = &bytes[mark..];
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    text.map(Arc::from).ok_or_else(|| {
        let (lossy, _) = encoding.decode_without_bom_handling(bytes);
        let good = lossy.split('\u{fffd}').next().unwrap_or_default();
        let line = good.matches('\n').count() + 1;
        Unreadable::Because(format!("line {line} is not {} text", encoding.name()))
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_as_editors_save_it() {
        assert_eq!(&*decode(b"\xef\xbb\xbfa").unwrap(), "a");
        assert_eq!(&*decode(b"\xff\xfea\0\xe9\0").unwrap(), "aé");
        assert_eq!(&*decode(b"\xfe\xff\0a\0\xe9").unwrap(), "aé");
        let refused = decode(b"a\n\xe9\n").unwrap_err();
        assert_eq!(refused.reason(), "line 2 is not UTF-8 text");
    }
}
