//! Where source text comes from.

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
