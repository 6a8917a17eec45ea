//! Knows a package by its files. Locks hold these hashes, so the way they are made must never change.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result};
use blake3::Hasher;
use walkdir::WalkDir;

/// The hash of each file's path, kind and content. Times, owners and empty folders do not count.
pub(crate) fn hash(folder: &Path) -> Result<String> {
    digest(folder, |path, metadata, hasher| {
        if metadata.is_symlink() {
            hasher.update(b"l").update(blake3::hash(path.read_link()?.as_os_str().as_encoded_bytes()).as_bytes());
        } else if metadata.is_file() {
            let content = Hasher::new().update_reader(std::fs::File::open(path)?)?.finalize();
            hasher.update(if metadata.mode() & 0o100 == 0 { b"f" } else { b"x" }).update(content.as_bytes());
        }
        Ok(())
    })
}

/// A hash that changes whenever [`hash`] does, and that takes no reading of files.
pub(crate) fn stamp(folder: &Path) -> Result<String> {
    digest(folder, |_, file, hasher| {
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        hasher.update(times.map(i64::to_le_bytes).as_flattened()).update(&file.len().to_le_bytes());
        Ok(())
    })
}

fn digest(folder: &Path, add: impl Fn(&Path, &Metadata, &mut Hasher) -> std::io::Result<()>) -> Result<String> {
    let mut hasher = Hasher::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            let path = entry.path();
            hasher.update(path.strip_prefix(folder)?.as_os_str().as_encoded_bytes()).update(b"\0");
            add(path, &entry.metadata()?, &mut hasher).with_context(|| format!("cannot read {}", path.display()))?;
        }
    }
    Ok(hasher.finalize().to_string())
}
